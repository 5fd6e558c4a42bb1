# Find the tax on a polluting product that is best for society, while the firms learn
#
# Buyers value a total output Q at Q - Q²/2, and each unit costs c to make and does harm. Firms with
# market power already make too little, so the best tax is below the harm: harm - (1 - c - harm) / N = 0.3.
#   settle design emissions-tax
game:
  type: formula
  params: {N: 5, c: 0.1, harm: 0.4, tax: 0}
  players:
    - name: firm
      count: N
      actions: {q: [0, 1]}
      reward: q * (1 - sum(q) - c - tax)
  welfare: let Q = sum(q); Q - Q^2 / 2 - (c + harm) * Q
feedback:
  loss: 0.5
rounds: 2000
design:
  choose:
    game.params.tax: [0, 0.9]
  maximise: social_welfare
