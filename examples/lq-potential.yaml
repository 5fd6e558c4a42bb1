# Three vehicles keep formation, each seeing only itself: a potential linear-quadratic game
#
# Each pays for its own distance from the lane and for its distances from its neighbours. Neighbours
# weigh those alike, so there is a potential, and policy gradient converges whatever is lost.
game:
  type: lq
  A: [[1.1, 0, 0], [0, 0.9, 0], [0, 0, 1.2]]
  B: [[1, 0, 0], [0, 0.5, 0], [0, 0, 1]]
  Q:
    - [[3, -2, 0], [-2, 2, 0], [0, 0, 0]]
    - [[2, -2, 0], [-2, 3.5, -1], [0, -1, 1]]
    - [[0, 0, 0], [0, 1, -1], [0, -1, 1.2]]
  R: [1, 2, 4]
  sees: [[0], [1], [2]]
  start_covariance: [[1, 0.8, 0.5], [0.8, 1, 0.8], [0.5, 0.8, 1]]
feedback: {loss: 0.3}
learner: policy-gradient
until: 1e-12
