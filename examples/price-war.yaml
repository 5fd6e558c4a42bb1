# A price war among firms that see only their own profit: prices fall towards cost
#
# The cheapest firms share the bargain hunters, and each firm keeps a few loyal customers.
#
#   settle run price-war
#   settle run price-war --set game.params.loyal=0.5    loyalty keeps prices up
game:
  type: formula
  params: {unit_cost: 2, loyal: 0}
  players:
    - name: firm
      count: 4
      actions: {price: {range: [2, 10], points: 9}}
      reward: (price - unit_cost) * (12 - price) * (loyal + wins(-price))
feedback: {kind: payoff, loss: 0.2}
rounds: 100000
