# A learner written as formulas: replicator dynamics (Taylor and Jonker, 1978) in a stag hunt
#
# A choice grows at the rate by which it beats the mean payoff. Both end at stag if they start above 3/4 on it:
#   settle run replicator --set 'start=[[0.7, 0.3], [0.7, 0.3]]'     both end at hare
game:
  type: finite
  players: [row, column]
  actions: [stag, hare]
  payoffs:
    - [[4, 0], [3, 3]]
    - [[4, 3], [0, 3]]
start: [[0.8, 0.2], [0.8, 0.2]]
learner:
  type: formula
  name: replicator
  params: {dt: 0.05}
  state: {x: start}
  decide: {action: x}
  update:
    x: x + dt * x * (gradient - dot(x, gradient))      # a step of Euler's method
rounds: 1000
