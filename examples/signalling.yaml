# Beer and quiche: a signalling game with two pooling equilibria, of which learners find the intuitive one
#
# The sender is strong with probability 0.9. The receiver sees only the breakfast, and wants to duel with the weak type.
#   settle solve signalling --all
#   settle run signalling --set game.prior=0.2
game: {type: extensive, builtin: signalling, prior: 0.9}
