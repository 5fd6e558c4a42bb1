# An electricity auction: a congested line gives the firms behind it market power
#
# Cheap power lies in the north and most demand in the city. Each firm learns by how much to mark up
# its costs.
#   settle run electricity                           each plant is paid the price at its bus
#   settle run electricity --set game.rule=vcg       truthful bids are best
#   settle run electricity --feedback payoff --set game.reveal=true --rounds 100000
#   settle solve electricity
# The same on a MATPOWER case:
#   settle run case118.m --feedback payoff --rounds 100000
game:
  type: market
  plants: |
    name,       firm,     bus,   capacity, cost, quadratic
    dam,        Hydro,    north, 500,      12,   0.01
    lignite,    Northern, north, 400,      18,   0.01
    harbour,    Coastal,  coast, 300,      34,   0.02
    old town,   Coastal,  city,  100,      55,   0
    peaker,     Metro,    city,  350,      42,   0.03
  lines: |
    from,  to,    reactance, limit
    north, city,  0.1,       300
    north, coast, 0.1,       400
    coast, city,  0.1,       400
  demand: |
    bus,   demand
    north, 100
    coast, 150
    city,  600
  rule: nodal
  markups: [1, 1.1, 1.25, 1.5, 2]
