# Contributions to a public good. Optimistic gradients that arrive 3 rounds late.
game:
  players:
    - name: donor
      count: 8
      params: {v: {from: 1, to: 3}}
      actions: {x: [0, 2]}
      reward: v * log(1 + sum(x)) - x^2 / 2
start: 1
feedback: {delay: 3}
learner: {type: optimistic, step: 0.05}
