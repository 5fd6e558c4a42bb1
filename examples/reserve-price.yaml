# A second-price auction whose seller chooses a reserve price: the best is near 1/2, and raises revenue from 1/3 to 5/12
#
#   settle design reserve-price
#   settle run reserve-price --set game.params.reserve=0.5
game:
  params: {reserve: 0}
  players:
    - name: bidder
      count: 2
      private: {v: {law: uniform, low: 0, high: 1, points: 64}}
      actions: {b: {range: [0, 1], points: 64}}
      reward: wins(b) * (b >= reserve) * (v - max(max_others(b), reserve))
rounds: 500
design:
  choose: {game.params.reserve: [0, 1]}
  maximise: revenue
