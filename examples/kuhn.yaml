# Kuhn poker: three cards and one bet, the smallest game in which it pays to bluff
#
# The first player loses 1/18 a hand. It bets a jack with some probability up to 1/3, and a king three times as often.
#   settle solve kuhn
#   settle run kuhn --feedback payoff
#   settle solve kuhn --set game.players=3
game: {type: extensive, builtin: kuhn}
