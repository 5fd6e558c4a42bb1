# A controller against a disturbance, in the zero-sum linear-quadratic game of robust control
#
# The controller pays x'x + u² - 4 w², and the disturbance w earns that, so each R covers both inputs. The
# equilibrium gain of the controller keeps the H-infinity norm of the system below 2.
game:
  type: lq
  A: [[1, 0.5], [0, 0.9]]
  B: [[0, 1], [0.3, 0.1]]
  Q: [[[1, 0], [0, 1]], [[-1, 0], [0, -1]]]
  R: [[[1, 0], [0, -4]], [[-1, 0], [0, 4]]]
feedback: {loss: 0.3}
until: 1e-11
