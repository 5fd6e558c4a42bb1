# An all-pay auction with private values: losers pay too, and each bidder learns to bid (N - 1) v^N / N
#
#   settle run all-pay
#   settle run all-pay --set game.params.N=3
game:
  params: {N: 2, points: 64}
  players:
    - name: bidder
      count: N
      private: {v: {law: uniform, low: 0, high: 1, points: points}}
      actions: {b: {range: [0, 1], points: points}}
      reward: wins(b) * v - b
