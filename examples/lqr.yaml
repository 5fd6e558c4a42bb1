# One controller learns to steer a cart, and reaches the solution of the Riccati equation
#
# The state is position and speed, and the input is a force. The cost is not convex in the gain, yet
# policy gradient finds the best one. Try --learner natural-policy-gradient, or --feedback payoff.
game:
  type: lq
  A: [[1, 0.5], [0, 1]]
  B: [[[0.125], [0.5]]]
  Q: [[[1, 0], [0, 0.1]]]
  R: [0.5]
learner: policy-gradient
until: 1e-12
