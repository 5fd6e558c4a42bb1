# A game with two equilibria, each stable only nearby: where play ends depends on where it starts
#
# Both players like to be near -1 or 1, and near each other. The origin is a stationary point and
# no equilibrium.
#   settle run two-wells --set start=-0.5
#   settle solve two-wells --all
game:
  type: formula
  players:
    - {name: first, actions: {x: [-2, 2]}, cost: (x^2 - 1)^2 + (x - y)^2}
    - {name: second, actions: {y: [-2, 2]}, cost: (y^2 - 1)^2 + (x - y)^2}
start: [0.8, 0.3]
feedback:
  loss: 0.3
learner: {type: rogd, step: 0.02}
rounds: 5000
