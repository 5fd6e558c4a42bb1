# A first-price auction with private values: each bidder learns to bid (N - 1) / N of its value
#
#   settle run first-price
#   settle run first-price --set game.params.N=10
#   settle run first-price --loss 0.5 --delay 5
#   settle run first-price --feedback payoff --rounds 1000000   bidders see only what they earned
#   settle solve first-price
game:
  params: {N: 2, points: 64}
  players:
    - name: bidder
      count: N
      private: {v: {law: uniform, low: 0, high: 1, points: points}}
      actions: {b: {range: [0, 1], points: points}}
      reward: wins(b) * (v - b)
