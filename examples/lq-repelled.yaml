# A linear-quadratic game whose equilibrium repels policy gradient, until the system diverges
#
# The game is the second of "Policy-Gradient Algorithms Have No Guarantees of Convergence in Linear
# Quadratic Games" (Mazumdar, Ratliff, Jordan and Sastry, 2020). Play starts 0.02 from the equilibrium.
# With --set 'game.start_covariance=[[1, 0], [0, 1]]' the same equilibrium attracts.
game:
  type: lq
  A: [[0.511, 0.064], [0.533, 0.993]]
  B: [[1, 1], [0, 1]]
  Q: [[[0.01, 0], [0, 1]], [[1, 0], [0, 0.147]]]
  R: [0.01, 0.01]
  start_covariance: [[1, 1.05], [1.05, 1.105]]
start: [[0.48172772, 0.37404739], [0.04712154, 0.61068380]]
learner: {type: policy-gradient, step: 0.05}
