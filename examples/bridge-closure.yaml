# A bridge closes for good, and drivers with an app adapt faster than those who go by habit
#
# The town of `roads` starts at its equilibrium, and the old bridge closes on day 20. Drivers with the app see the cost of
# all their routes each day. The others see only their own trip's. To study the recovery against the share with the app:
#   settle run bridge-closure --replicates 20 --set 'sweep={game.classes.0.share: [0, 0.25, 0.5, 0.75, 1]}'
game:
  type: routing
  network: |
    <FIRST THRU NODE> 11
    ~ from  to  capacity  length  time  B     power
    ~ zones join the roads
      1     11  9000      0.4     1     0.15  4
      11    1   9000      0.4     1     0.15  4
      2     12  9000      0.4     1     0.15  4
      12    2   9000      0.4     1     0.15  4
      3     14  9000      0.4     1     0.15  4
      14    3   9000      0.4     1     0.15  4
      4     22  9000      0.3     1     0.15  4
      22    4   9000      0.3     1     0.15  4
      5     24  9000      0.5     1     0.15  4
      24    5   9000      0.5     1     0.15  4
    ~ the west bank
      11    12  1400      2.4     4     0.15  4
      12    11  1400      2.4     4     0.15  4
      11    13  900       1.8     3     0.15  4
      13    11  900       1.8     3     0.15  4
      12    13  900       1.5     3     0.15  4
      13    12  900       1.5     3     0.15  4
      12    14  1400      2.6     4     0.15  4
      14    12  1400      2.6     4     0.15  4
      13    14  700       2.0     4     0.15  4
      14    13  700       2.0     4     0.15  4
    ~ the north bridge, the old bridge and the south bridge
      11    21  1500      3.0     4     0.15  4
      21    11  1500      3.0     4     0.15  4
      13    22  800       1.0     2     0.15  4
      22    13  800       1.0     2     0.15  4
      14    23  1200      3.4     5     0.15  4
      23    14  1200      3.4     5     0.15  4
    ~ the east bank
      21    22  900       1.6     3     0.15  4
      22    21  900       1.6     3     0.15  4
      22    23  900       1.7     3     0.15  4
      23    22  900       1.7     3     0.15  4
      21    24  1600      4.0     4     0.15  4
      24    21  1600      4.0     4     0.15  4
      23    24  1100      2.2     3     0.15  4
      24    23  1100      2.2     3     0.15  4
      22    24  600       2.5     5     0.15  4
      24    22  600       2.5     5     0.15  4
  trips: |
    Origin 1
      2 : 120;  3 : 80;   4 : 900;  5 : 500;
    Origin 2
      1 : 100;  3 : 150;  4 : 1100; 5 : 650;
    Origin 3
      1 : 60;   2 : 140;  4 : 700;  5 : 600;
    Origin 4
      1 : 250;  2 : 400;  3 : 300;  5 : 450;
    Origin 5
      1 : 150;  2 : 200;  3 : 180;  4 : 500;
  classes:
    - {name: app, share: 0.3}
    - {name: habit}
  events:
    - {from: 20, link: [[13, 22], [22, 13]], capacity_factor: 0}
  recovery_gap: 0.005
start: equilibrium
feedback: {kind: [full, payoff]}
rounds: 1000
