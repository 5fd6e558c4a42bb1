# Six fleets each pick one route a day, and learn which suits the day's road capacities
#
# Each of four kinds of day multiplies every road's capacity by a number of its own. A fleet is shown
# the day, and afterwards its own travel time and the loads on its roads. Compare late_congestion with:
#   settle run commuters --learner gpmw
#   settle run commuters --set game.routes=1      all on their shortest routes
game:
  type: routing
  atomic: true
  routes: 4
  contexts: {count: 4, low: 0.4, high: 1.4}
  network: |
    ~ from  to  capacity  length  time  B     power
      1     4   500       0       4     0.15  4
      1     5   500       0       6     0.15  4
      2     4   500       0       5     0.15  4
      2     5   500       0       4     0.15  4
      2     6   500       0       5     0.15  4
      3     5   500       0       6     0.15  4
      3     6   500       0       4     0.15  4
      4     7   600       0       5     0.15  4
      4     8   400       0       8     0.15  4
      5     7   600       0       5     0.15  4
      5     8   600       0       5     0.15  4
      6     7   400       0       8     0.15  4
      6     8   600       0       5     0.15  4
      4     5   400       0       2     0.15  4
      6     5   400       0       2     0.15  4
  trips: |
    Origin 1
      7 : 450;  8 : 350;
    Origin 2
      7 : 400;  8 : 500;
    Origin 3
      7 : 300;  8 : 450;
feedback:
  kind: payoff-and-actions
  noise: 0.1
learner: contextual-gpmw
rounds: 200
replicates: 10
