# Demand that varies over the day is a context: firms learn a markup for each level of it
#
# At night any firm can be done without, and at the peak none can.
#   settle run electricity-day
#   settle run electricity-day --learner hedge --feedback full     they are not shown the demand
game:
  type: market
  plants: |
    name,    capacity, cost, quadratic
    river,   400,      20,   0.005
    valley,  400,      22,   0.005
    harbour, 400,      24,   0.005
  demand: [300, 650, 1050, 650]
  rule: uniform
  markups: [1, 1.1, 1.25, 1.5, 2]
  price_cap: 300
feedback:
  kind: payoff-and-actions
learner: contextual-gpmw
rounds: 800
