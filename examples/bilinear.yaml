# The bilinear game: merely monotone, so plain gradient play cycles around it and optimistic play does not
#
#   settle run bilinear                  Settle selects a learner that converges
#   settle run bilinear --learner ogd    cycling
game:
  type: formula
  players:
    - {name: row, actions: {x: [-1, 1]}, cost: x*y}
    - {name: column, actions: {y: [-1, 1]}, reward: x*y}
start: 0.5
reference: 0
feedback:
  loss: 0.5
rounds: 10000
