# Why a bandit divides each loss by its probability: without that weight, regret never falls
#
# One player chooses between losses of 0.2 and 0.8. Unweighted, an arm is penalised in proportion to
# how often it is pulled, so the probabilities converge to (0.8, 0.2) and the regret at 0.12 a round.
#
#   settle run importance-weight                                 without the weight
#   settle run importance-weight --set learner.weighted=true     with it
game:
  type: formula
  players:
    - name: gambler
      actions: {loss: {points: [0.2, 0.8]}}
      cost: loss
feedback: payoff
learner: {type: exp3, step: 0.02, baseline: 0, explore: 0, weighted: false}
rounds: 20000
