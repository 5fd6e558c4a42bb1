# Two players stabilise one unstable scalar state, and share the work in any of three equilibria
#
# `settle solve lq-three --all` lists them. In two, one player does nearly all the work. The fair one
# between them repels gradient play, so the start decides who is left with it.
game:
  type: lq
  A: 5
  B: [1, 1]
  Q: [1, 1]
  R: [1, 2]
start: [2.3, 2.4]
learner: policy-gradient
until: 1e-12
