# A feud with a way out: a general-sum Markov game in which policy gradient converges only locally
#
# Talking and then keeping the peace is a strict equilibrium, so it attracts play that starts near it.
# Whoever talks alone is hurt, so from uniform policies both give up talking, and cycle in the feud for ever:
#   settle run truce --set start=null
game:
  type: markov
  discount: 0.8
  file: |
    state, a_raider, a_guard, u_raider, u_guard, to_state
    feud,  north,    north,   -1,       1,       feud
    feud,  north,    south,   2,        -1,      feud
    feud,  north,    talk,    0,        -6,      feud
    feud,  south,    north,   1,        -1,      feud
    feud,  south,    south,   -1,       1,       feud
    feud,  south,    talk,    0,        -6,      feud
    feud,  talk,     north,   -6,       0,       feud
    feud,  talk,     south,   -6,       0,       feud
    feud,  talk,     talk,    0,        0,       peace
    peace, keep,     keep,    1,        1,       peace
    peace, keep,     break,   -1,       1.5,     feud
    peace, break,    keep,    1.5,      -1,      feud
    peace, break,    break,   0,        0,       feud
start: [[0.1, 0.1, 0.8, 0.8, 0.2], [0.1, 0.1, 0.8, 0.8, 0.2]]
learner: {type: policy-gradient, step: 0.02}
rounds: 10000
until: 1e-9
