# A game that is pseudo-monotone but not monotone: each player's loss levels off far from its target
#
# Both gradients are a monotone field times the same positive factor, which keeps their directions.
game:
  type: formula
  players:
    - name: first
      actions: {x: [-3, 3]}
      cost: log(1 + x^2 + x*y + y^2)
    - name: second
      actions: {y: [-3, 3]}
      cost: log(1 + x^2 + x*y + y^2)
start: [2.5, -1]
reference: [0, 0]
feedback:
  loss: [0.3, 0.7]
rounds: 10000
