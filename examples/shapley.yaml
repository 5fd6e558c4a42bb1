# Shapley's cycle: no regret, and yet neither the last nor the average play is a Nash equilibrium
#
# Each player wins by being one step ahead of the other, and a loss pays the same as a tie. Play cycles
# through six of the nine profiles, and stays longer at each.
#
#   settle run shapley                                         a coarse correlated equilibrium only
#   settle run shapley --learner swap-regret --rounds 300000   a correlated equilibrium
#   settle solve shapley                                       the one Nash equilibrium is uniform
game:
  type: finite
  players: [row, column]
  actions: [rock, paper, scissors]
  payoffs:
    - [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    - [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
start: [[0.6, 0.3, 0.1], [0.2, 0.1, 0.7]]
learner: fictitious-play
rounds: 100000
