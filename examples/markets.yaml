# Cournot over three markets: five firms divide their capacity, and demand is random
game:
  type: formula
  params:
    size: [10, 8, 6]                 # the price in each market when nothing is sold
    slope: [1, 0.5, 0.25]
    mood: {law: uniform, low: 0.9, high: 1.1, size: 3, every: round}
  players:
    - name: firm
      table: |
        name,capacity,cost
        north,2,1.0
        east,3,1.2
        south,4,1.5
        west,6,2.0
        harbour,9,2.5
      actions:
        q: {size: 3, range: [0, capacity], total: [0, capacity]}
      reward: total(q * (mood * size - slope * sum(q) - cost))
feedback:
  loss: 0.4
learner: erogd
rounds: 100000
replicates: 16
