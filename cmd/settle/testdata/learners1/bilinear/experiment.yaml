# settle run
game:
  params: {M: [[0, -1, 2], [1, 0, -3], [-2, 3, 0]]}
  players:
  - {name: row, actions: {x: {size: 3, total: 1}}, reward: "total(x * dot(M, y))"}
  - {name: column, actions: {y: {size: 3, total: 1}}, cost: "total(x * dot(M, y))"}
  type: formula
start: centre
feedback: {kind: payoff, loss: 0, delay: 0, noise: 0}
learner:
  type: one-point
  sampling: sphere
  width: adaptive
  feasible: true
  gradient: rogd
  projection: eager
  step: adaptive
  baseline: true
rounds: 20
replicates: 1
seed: 1
record: sampled
