# Three people like company, but a crowd brings in distancing: policy gradient finds a way to share
#
# A place pays its weight (1, 2 or 4) for each person there. If all three meet, everybody pays 20 a step
# until all have spread out. It is a small version of the game in "Global Convergence of Multi-Agent
# Policy Gradient in Markov Potential Games" (Leonardos, Overman, Panageas and Piliouras, 2022).
game:
  type: markov
  discount: 0.99
  file: |
    state,      a_ann, a_bo, a_cy, u_ann, u_bo, u_cy, to_state
    safe,       shop,  shop, shop, 3,     3,    3,    distancing
    safe,       shop,  shop, park, 2,     2,    2,    safe
    safe,       shop,  shop, cafe, 2,     2,    4,    safe
    safe,       shop,  park, shop, 2,     2,    2,    safe
    safe,       shop,  park, park, 1,     4,    4,    safe
    safe,       shop,  park, cafe, 1,     2,    4,    safe
    safe,       shop,  cafe, shop, 2,     4,    2,    safe
    safe,       shop,  cafe, park, 1,     4,    2,    safe
    safe,       shop,  cafe, cafe, 1,     8,    8,    safe
    safe,       park,  shop, shop, 2,     2,    2,    safe
    safe,       park,  shop, park, 4,     1,    4,    safe
    safe,       park,  shop, cafe, 2,     1,    4,    safe
    safe,       park,  park, shop, 4,     4,    1,    safe
    safe,       park,  park, park, 6,     6,    6,    distancing
    safe,       park,  park, cafe, 4,     4,    4,    safe
    safe,       park,  cafe, shop, 2,     4,    1,    safe
    safe,       park,  cafe, park, 4,     4,    4,    safe
    safe,       park,  cafe, cafe, 2,     8,    8,    safe
    safe,       cafe,  shop, shop, 4,     2,    2,    safe
    safe,       cafe,  shop, park, 4,     1,    2,    safe
    safe,       cafe,  shop, cafe, 8,     1,    8,    safe
    safe,       cafe,  park, shop, 4,     2,    1,    safe
    safe,       cafe,  park, park, 4,     4,    4,    safe
    safe,       cafe,  park, cafe, 8,     2,    8,    safe
    safe,       cafe,  cafe, shop, 8,     8,    1,    safe
    safe,       cafe,  cafe, park, 8,     8,    2,    safe
    safe,       cafe,  cafe, cafe, 12,    12,   12,   distancing
    distancing, shop,  shop, shop, -17,   -17,  -17,  distancing
    distancing, shop,  shop, park, -18,   -18,  -18,  distancing
    distancing, shop,  shop, cafe, -18,   -18,  -16,  distancing
    distancing, shop,  park, shop, -18,   -18,  -18,  distancing
    distancing, shop,  park, park, -19,   -16,  -16,  distancing
    distancing, shop,  park, cafe, -19,   -18,  -16,  safe
    distancing, shop,  cafe, shop, -18,   -16,  -18,  distancing
    distancing, shop,  cafe, park, -19,   -16,  -18,  safe
    distancing, shop,  cafe, cafe, -19,   -12,  -12,  distancing
    distancing, park,  shop, shop, -18,   -18,  -18,  distancing
    distancing, park,  shop, park, -16,   -19,  -16,  distancing
    distancing, park,  shop, cafe, -18,   -19,  -16,  safe
    distancing, park,  park, shop, -16,   -16,  -19,  distancing
    distancing, park,  park, park, -14,   -14,  -14,  distancing
    distancing, park,  park, cafe, -16,   -16,  -16,  distancing
    distancing, park,  cafe, shop, -18,   -16,  -19,  safe
    distancing, park,  cafe, park, -16,   -16,  -16,  distancing
    distancing, park,  cafe, cafe, -18,   -12,  -12,  distancing
    distancing, cafe,  shop, shop, -16,   -18,  -18,  distancing
    distancing, cafe,  shop, park, -16,   -19,  -18,  safe
    distancing, cafe,  shop, cafe, -12,   -19,  -12,  distancing
    distancing, cafe,  park, shop, -16,   -18,  -19,  safe
    distancing, cafe,  park, park, -16,   -16,  -16,  distancing
    distancing, cafe,  park, cafe, -12,   -18,  -12,  distancing
    distancing, cafe,  cafe, shop, -12,   -12,  -19,  distancing
    distancing, cafe,  cafe, park, -12,   -12,  -18,  distancing
    distancing, cafe,  cafe, cafe, -8,    -8,   -8,   distancing
feedback: {loss: 0.3}
learner: policy-gradient
until: 1e-9
