# A hunter chases its prey on a grid of 3 by 2 squares: a zero-sum Markov game
#
# The state a1c1 has the hunter on a1 and the prey on c1. Both move at once, and the game ends when they
# meet. Neither can afford to be predictable.
#   settle solve pursuit
#   settle run pursuit --feedback payoff --until 0.01   from sampled episodes alone
#   settle run pursuit --learner q-learning             which never mixes, and so never converges
game:
  type: markov
  discount: 0.9
  file: |
    state, a_hunter, a_prey, u_hunter, u_prey, to_state
    a1c1,  right,    left,   1,        -1,     end
    a1c1,  right,    up,     0,        0,      b1c2
    a1c1,  up,       left,   0,        0,      a2b1
    a1c1,  up,       up,     0,        0,      a2c2
    a1b2,  right,    left,   0,        0,      b1a2
    a1b2,  right,    right,  0,        0,      b1c2
    a1b2,  right,    down,   1,        -1,     end
    a1b2,  up,       left,   1,        -1,     end
    a1b2,  up,       right,  0,        0,      a2c2
    a1b2,  up,       down,   0,        0,      a2b1
    b1a2,  left,     right,  0,        0,      a1b2
    b1a2,  left,     down,   1,        -1,     end
    b1a2,  right,    right,  0,        0,      c1b2
    b1a2,  right,    down,   0,        0,      c1a1
    b1a2,  up,       right,  1,        -1,     end
    b1a2,  up,       down,   0,        0,      b2a1
    b1c2,  left,     left,   0,        0,      a1b2
    b1c2,  left,     down,   0,        0,      a1c1
    b1c2,  right,    left,   0,        0,      c1b2
    b1c2,  right,    down,   1,        -1,     end
    b1c2,  up,       left,   1,        -1,     end
    b1c2,  up,       down,   0,        0,      b2c1
    c1a1,  left,     right,  1,        -1,     end
    c1a1,  left,     up,     0,        0,      b1a2
    c1a1,  up,       right,  0,        0,      c2b1
    c1a1,  up,       up,     0,        0,      c2a2
    c1b2,  left,     left,   0,        0,      b1a2
    c1b2,  left,     right,  0,        0,      b1c2
    c1b2,  left,     down,   1,        -1,     end
    c1b2,  up,       left,   0,        0,      c2a2
    c1b2,  up,       right,  1,        -1,     end
    c1b2,  up,       down,   0,        0,      c2b1
    a2b1,  right,    left,   0,        0,      b2a1
    a2b1,  right,    right,  0,        0,      b2c1
    a2b1,  right,    up,     1,        -1,     end
    a2b1,  down,     left,   1,        -1,     end
    a2b1,  down,     right,  0,        0,      a1c1
    a2b1,  down,     up,     0,        0,      a1b2
    a2c2,  right,    left,   1,        -1,     end
    a2c2,  right,    down,   0,        0,      b2c1
    a2c2,  down,     left,   0,        0,      a1b2
    a2c2,  down,     down,   0,        0,      a1c1
    b2a1,  left,     right,  0,        0,      a2b1
    b2a1,  left,     up,     1,        -1,     end
    b2a1,  right,    right,  0,        0,      c2b1
    b2a1,  right,    up,     0,        0,      c2a2
    b2a1,  down,     right,  1,        -1,     end
    b2a1,  down,     up,     0,        0,      b1a2
    b2c1,  left,     left,   0,        0,      a2b1
    b2c1,  left,     up,     0,        0,      a2c2
    b2c1,  right,    left,   0,        0,      c2b1
    b2c1,  right,    up,     1,        -1,     end
    b2c1,  down,     left,   1,        -1,     end
    b2c1,  down,     up,     0,        0,      b1c2
    c2b1,  left,     left,   0,        0,      b2a1
    c2b1,  left,     right,  0,        0,      b2c1
    c2b1,  left,     up,     1,        -1,     end
    c2b1,  down,     left,   0,        0,      c1a1
    c2b1,  down,     right,  1,        -1,     end
    c2b1,  down,     up,     0,        0,      c1b2
    c2a2,  left,     right,  1,        -1,     end
    c2a2,  left,     down,   0,        0,      b2a1
    c2a2,  down,     right,  0,        0,      c1b2
    c2a2,  down,     down,   0,        0,      c1a1
feedback: {loss: 0.3}
until: 1e-6
