# settle run
# checksum 540a2e6b of target.csv
game:
  params: {target: {file: /project/target.csv}}
  players:
  - {name: a, actions: {x: [0, 10]}, reward: "-(x - total(target))^2"}
  type: formula
start: centre
feedback:
  noise: 1
  kind: full
  loss: 0
  delay: 0
learner:
  type: rogd
  step: adaptive
  projection: lazy
rounds: 300000
replicates: 1
seed: 1
record: sampled
