# Three players with 6 choices each. Optimistic Hedge on the payoff of every choice.
game:
  players:
    - {name: a, actions: {x: {range: [0, 1], points: 6}}, reward: x * y * z - (x - y)^2}
    - {name: b, actions: {y: {range: [0, 1], points: 6}}, reward: x * y * z - (y - z)^2}
    - {name: c, actions: {z: {range: [0, 1], points: 6}}, reward: (z - x)^2 - x * y * z}
learner: {type: optimistic-hedge, step: 0.1}
