# Marginal-cost tolls steer selfish drivers to the least total travel time
#
# The network of Braess's paradox, where each driver pays for the delay that it causes the others.
# Compare the total cost with no tolls, and with a fixed toll on the shortcut:
#   settle run tolls --set game.tolls=none
#   settle run tolls --set 'game.tolls=[{from: 2, to: 3, toll: 20}]'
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
      4 : 4000;
  tolls: marginal
feedback:
  loss: 0.5
until: 1e-8
