# Leduc poker: six cards and two betting rounds, the usual benchmark of imperfect information
#
# Each player has 468 infosets, and the first loses 0.0856 a hand.
#   settle solve leduc
#   settle run leduc --loss 0.5 --delay 5
#   settle run leduc --learner mccfr
game: {type: extensive, builtin: leduc}
