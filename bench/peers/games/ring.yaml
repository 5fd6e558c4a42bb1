# Local public goods on a ring of 24 players with chords. Gradients are lost in bursts.
game:
  players:
    - name: node
      count: 24
      network: {edges: ring.csv, first: 0, undirected: true}
      params: {a: {from: 1, to: 2}}
      actions: {x: [0, 2]}
      reward: x * (a - neighbours(x)) - x^2 / 2
start: 0.5
feedback:
  loss: {rate: 0.3, burst: 10}
learner: {type: ogd, step: {initial: 0.2, decay: 0.6}}
