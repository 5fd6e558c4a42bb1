# Buildings share a heating supply, and learn their own comfort limits as the weather changes
#
# Each hour a building is shown the outdoor temperature and picks its heating in kW. The price rises
# with the total. It knows neither the price nor how warm it will be: it is told its bill, and by how
# many degrees it fell short of its limit. Compare with:
#   settle run heating --learner contextual-gpmw      cheap and cold
#   settle run heating --set game.params.most=6       boilers too small for the coldest hours
game:
  type: formula
  params:
    outdoor: {series: [[-8], [-4], [0], [4], [8]]}
    most: 12
  context: outdoor
  players:
    - name: building
      count: 3
      params:
        leak: [0.25, 0.3, 0.35]     # kW for each degree above the outdoors
        least: [19, 20, 21]         # °C
      actions: {heat: {range: [0, most], points: 13}}
      cost: heat * (0.1 + 0.01 * sum(heat))
      constraints: ["outdoor + heat / leak >= least"]
feedback:
  kind: payoff-and-actions
  noise: 0.1
learner: constrained-gpmw
rounds: 500
