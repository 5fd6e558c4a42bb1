# settle run
game:
  players:
  - {name: a, actions: {p1: [0, 10]}, reward: "(p1 - 2) * (10 - p1) * where(p1 < p2, 1, where(p1 == p2, 0.5, 0))"}
  - {name: b, actions: {p2: [0, 10]}, reward: "(p2 - 2) * (10 - p2) * where(p2 < p1, 1, where(p1 == p2, 0.5, 0))"}
  type: formula
start: centre
feedback:
  kind: full
  loss: 0
  delay: 0
  noise: 0
rounds: 20
replicates: 1
record: sampled
sweep:
  seed: [1, 2]
