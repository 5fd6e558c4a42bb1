# A Kelly auction: four bidders spread their budgets over three resources, shared out in proportion
game:
  type: formula
  params: {reserve: 0.1}             # the seller's own bid on each resource
  players:
    - name: bidder
      count: 4
      params:
        budget: [0.5, 1, 2, 4]
        worth:                       # of the whole of each resource
          - [6, 2, 1]
          - [2, 5, 2]
          - [3, 3, 3]
          - [1, 2, 7]
      actions:
        bid: {size: 3, range: [0, budget], total: [0, budget]}
      reward: total(worth * bid / (reserve + sum(bid)) - bid)
feedback:
  loss: {rate: 0.5, burst: 10}
learner: rogd
rounds: 20000
