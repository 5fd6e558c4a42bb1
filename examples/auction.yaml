# A sealed-bid auction on a grid of bids: the price settles near the second highest value
#
#   settle run auction                                  the winner pays its own bid
#   settle run auction --set game.params.second=1       it pays the highest of the other bids
#   settle run auction --feedback payoff --rounds 100000   bidders see only what they earned
#   settle run auction --set game.params.N=50           21^50 profiles, and no table of them
game:
  type: formula
  params: {N: 3, second: 0}
  players:
    - name: bidder
      count: N
      params: {value: {from: 0.6, to: 1}}
      actions: {bid: {range: [0, 1], points: 21}}
      reward: wins(bid) * (value - where(second, rival(bid), bid))
