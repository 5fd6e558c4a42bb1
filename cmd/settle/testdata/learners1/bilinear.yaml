game:
  params: {M: [[0, -1, 2], [1, 0, -3], [-2, 3, 0]]}
  players:
    - {name: row, actions: {x: {size: 3, total: 1}}, reward: "total(x * dot(M, y))"}
    - {name: column, actions: {y: {size: 3, total: 1}}, cost: "total(x * dot(M, y))"}
feedback: {kind: payoff}
rounds: 20
