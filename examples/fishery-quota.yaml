# Two fleets share a stock of fish, under a quota on their discounted mean catch
#
# The quota binds, and any division of it may be an equilibrium. `settle solve fishery-quota` finds the one at which both
# fleets pay the same price for a unit of catch.
game:
  type: markov
  discount: 0.9
  params: {growth: 0.8}
  state:
    stock: {range: [0, 1], points: 11, start: 0.8, next: "stock + growth * stock * (1 - stock) - stock * sum(effort)"}
  players:
    - name: fleet
      count: 2
      params: {cost: [0.1, 0.2]}
      actions: {effort: {range: [0, 0.4], points: 5}}
      reward: stock * effort - cost * effort^2
  constraints: ["stock * sum(effort) <= 0.15"]
feedback: {loss: 0.3}
until: 1e-9
rounds: 2000
