# A coarse correlated equilibrium with all its weight on strictly dominated actions
#
# Two friends get 1 each if they meet. Bringing a gift costs 1/4 and is worth 1 to the other, so it
# is strictly dominated. Yet a coin that sends both, with gifts, to the same place pays each 7/4, and
# any fixed choice against it pays at most 3/2.
#
#   settle solve dominated --concept cce    the best one always brings gifts
#   settle solve dominated --concept ce     a correlated equilibrium never does
#   settle run dominated                    and Hedge drops them
game:
  type: finite
  players: [first, second]
  actions: [cafe, park, cafe with gift, park with gift]
  payoffs:
    - [[1, 0, 2, 1], [0, 1, 1, 2], [3/4, -1/4, 7/4, 3/4], [-1/4, 3/4, 3/4, 7/4]]
    - [[1, 0, 3/4, -1/4], [0, 1, -1/4, 3/4], [2, 1, 7/4, 3/4], [1, 2, 3/4, 7/4]]
start: [[0.3, 0.2, 0.3, 0.2], [0.25, 0.25, 0.25, 0.25]]
learner: hedge
