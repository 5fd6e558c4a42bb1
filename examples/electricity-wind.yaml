# A windy day: a firm whose power costs nothing has market power too
#
# The wind farms lie behind a line that fills at night. Firms may add to their offer prices, or withhold capacity,
# and demand responds to the price.
#   settle run electricity-wind
#   settle solve electricity-wind --out equilibrium
#   settle solve electricity-wind --set game.commitment=fixed     coal cannot turn down, and more wind is spilled
#   settle solve electricity-wind --set 'game.periods={from: 1, to: 2}'
game:
  type: market
  plants: |
    name,   firm,   bus,   capacity, minimum, cost
    ridge,  Breeze, hills, 300,      0,       0
    moor,   Gale,   hills, 200,      0,       0
    coal,   Hearth, port,  300,      120,     28
    gas,    Flame,  city,  350,      0,       50
    peaker, Hearth, city,  150,      0,       90
  lines: |
    from,  to,   reactance, limit
    hills, city, 0.1,       220
    hills, port, 0.1,       220
    port,  city, 0.1,       400
  regions: |
    bus,   region, share
    hills, inland, 1
    port,  coast,  0.25
    city,  coast,  0.75
  demand: |
    period,    inland, coast
    night,     30,     340
    morning,   50,     560
    afternoon, 45,     520
    evening,   60,     690
  availability: |
    period,    ridge, moor
    night,     280,   190
    morning,   270,   180
    afternoon, 150,   110
    evening,   60,    40
  commitment: relaxed
  elasticity: 0.1
  markups: [1]
  adders: [0, 10, 25, cap]
  withhold: [0, 0.25]
  price_cap: 300
rounds: 4000
