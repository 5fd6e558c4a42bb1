# Von Neumann's ratio game: one state, and the choices set the probability that play stops
#
# The column player gets x'Ry / x'Sy, which is not concave, and the row player pays it. The value is
# -0.605823. Policy gradient cycles if both players take the same step, and optimistic play converges:
#   settle run ratio --set 'learner={type: policy-gradient, step: 0.1}' --rounds 10000
game:
  type: markov
  discount: 1
  file: |
    state, a_row,  a_column, u_row, u_column, to_state
    on,    top,    left,     0.6,   -0.6,     on: 0.1
    on,    top,    right,    0.3,   -0.3,     on: 0.5
    on,    bottom, left,     -0.6,  0.6,      on: 0.2
    on,    bottom, right,    0.3,   -0.3,     on: 0.6
learner: optimistic
until: 1e-9
