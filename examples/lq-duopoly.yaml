# The Markov-perfect equilibrium of two firms that pay to adjust their output
#
# The state is (1, q1, q2), and a firm's input is the change in its output. The price is 10 - 2 (q1 + q2), and a change u
# costs 12 u². Q is minus the revenue, so it is indefinite. The model is that of QuantEcon's lecture "Markov Perfect
# Equilibrium", in which the first firm's gain is (-0.668466, 0.295125, 0.075847).
game:
  type: lq
  discount: 0.96
  A: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
  B: [[0, 1, 0], [0, 0, 1]]
  Q:
    - [[0, -5, 0], [-5, 2, 1], [0, 1, 0]]
    - [[0, 0, -5], [0, 0, 1], [-5, 1, 2]]
  R: [12, 12]
feedback: {loss: 0.3}
until: 1e-11
