# Rock, paper, scissors: Hedge's average play is the equilibrium, while its last play cycles
#
#   settle run rock-paper-scissors                                         only the average converges
#   settle run rock-paper-scissors --learner optimistic-hedge              the last play converges too
#   settle run rock-paper-scissors --feedback payoff --set learner=tsallis-inf --rounds 100000
game:
  type: finite
  players: [row, column]
  actions: [rock, paper, scissors]
  payoffs:
    - [0, -1, 1]
    - [1, 0, -1]
    - [-1, 1, 0]
start: [[0.6, 0.3, 0.1], [0.2, 0.2, 0.6]]
learner: {type: hedge, step: 0.1}
rounds: 20000
