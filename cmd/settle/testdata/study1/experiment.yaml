# settle run
game: {type: finite, payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}
start: centre
feedback:
  kind: full
  loss: 0
  delay: 0
  noise: 0
rounds: 3
replicates: 2
seed: 1
record: sampled
sweep:
  learner: [hedge, regret-matching]
