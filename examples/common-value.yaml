# A second-price auction of one unknown value: bidders with noisy signals s learn to bid 2 s / (2 + s), below their estimates
#
#   settle run common-value
#   settle solve common-value
game:
  params: {value: {law: uniform, low: 0, high: 1, points: 32}}
  players:
    - name: bidder
      count: 3
      private: {s: {law: uniform, low: 0, high: 2 * value, points: 32}}
      actions: {b: {range: [0, 1], points: 32}}
      reward: wins(b) * (value - max_others(b))
