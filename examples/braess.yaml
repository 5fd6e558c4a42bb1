# Braess's paradox: a free shortcut makes every trip slower
#
# 5,000 drivers go from 1 to 4. Two of the roads take 45 minutes, and two take a minute for each 100
# drivers, and 1 more. With the shortcut from 2 to 3 every trip takes 90 minutes. Close it with a
# prohibitive toll, and every trip takes 71:
#   settle run braess --set game.toll_factor=100
game:
  type: routing
  network: |
    ~ from  to  capacity  length  time  B  power  speed  toll
      1     2   100       0       1     1  1      0      0
      2     4   100       0       45    0  1      0      0
      1     3   100       0       45    0  1      0      0
      3     4   100       0       1     1  1      0      0
      2     3   100       0       0     0  1      0      1
  trips: |
    Origin 1
      4 : 5000;
feedback:
  loss: 0.5
until: 1e-8
