game:
  params: {target: {file: target.csv}}
  players:
    - {name: a, actions: {x: [0, 10]}, reward: "-(x - total(target))^2"}
replicates: 2
rounds: 100
