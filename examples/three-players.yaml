# The slides' three-player game, learned from payoffs alone: variationally stable, but not monotone
game:
  type: formula
  players:
    - {name: first, actions: {a: [-1, 2]}, cost: a*b*c + a^2}
    - {name: second, actions: {b: [-1, 2]}, cost: a*b*c + b^2}
    - {name: third, actions: {c: [-1, 2]}, cost: a*b*c + c^2}
start: 1
reference: 0
feedback:
  kind: payoff
  loss: 0.3
learner: one-point
rounds: 200000
