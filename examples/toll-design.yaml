# Find the lowest toll on the shortcut that removes Braess's paradox
#
# 5,000 drivers take 90 minutes each while the shortcut from 2 to 3 is free, and 71 once nobody uses it.
#   settle design toll-design
game:
  type: routing
  network: |
    ~ from  to  capacity  length  time  B  power
      1     2   100       0       1     1  1
      2     4   100       0       45    0  1
      1     3   100       0       45    0  1
      3     4   100       0       1     1  1
      2     3   100       0       0     0  1
  trips: |
    Origin 1
      4 : 5000;
  tolls: [{from: 2, to: 3, toll: 0}]
feedback:
  loss: 0.5
until: 1e-8
design:
  choose:
    game.tolls.0.toll: [0, 30]
  minimise: total_cost + toll    # of the tolls that do equally well, the lowest
