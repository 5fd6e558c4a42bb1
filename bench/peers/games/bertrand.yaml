# Prices of 5 differentiated goods. Two-point estimates from payoffs, of which 30% are lost.
game:
  players:
    - name: firm
      count: 5
      params: {c: {from: 0.2, to: 0.6}}
      actions: {p: [0, 3]}
      reward: (p - c) * (2 - 1.5 * p + 0.5 * mean(p))
start: 1
feedback: {kind: payoff, loss: 0.3}
learner: {type: two-point, width: 0.05, step: {initial: 0.2, decay: 0.6}}
