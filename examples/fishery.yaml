# Two fleets share a stock of fish whose growth they do not know: dynamics and rewards as formulas
game:
  type: dynamic
  params:
    growth: 0.6
    first: {law: uniform, low: 0.4, high: 0.8}
    weather: {law: gaussian, mean: 0, sd: 0.01}    # drawn at every step
    left: stock * (1 - north.effort - south.effort)
  horizon: 20
  state:
    stock:
      range: [0, 1]
      start: first
      next: left + growth * left * (1 - left) + weather
      known: left                                  # the fleets know what they catch, and no more
  players:
    - {name: north, actions: {effort: [0, 0.4]}, reward: sqrt(effort * stock) - 0.5 * effort}
    - {name: south, actions: {effort: [0, 0.4]}, reward: sqrt(effort * stock) - 0.8 * effort}
  outcomes:
    collapse: stock < 0.05
feedback: {kind: payoff-and-actions}
learner: hmarl
rounds: 20
