# A learner written as formulas: experience-weighted attraction (Camerer and Ho, 1999) in a battle of the sexes
#
# Attractions decay by phi and experience by rho. A forgone payoff counts delta times as much as one that was
# earned: delta = 0 is reinforcement learning, and delta = 1 with rho = phi is weighted fictitious play. This is
# the deterministic form, in which a choice is taken in proportion to its probability.
game:
  type: finite
  players: [row, column]
  actions: [opera, football]
  payoffs:
    - [[3, 0], [0, 2]]
    - [[2, 0], [0, 3]]
start: [[0.7, 0.3], [0.5, 0.5]]
learner:
  type: formula
  name: ewa
  params: {phi: 0.99, rho: 0.9, delta: 0.5, sensitivity: 4}
  state: {attraction: log(start) / sensitivity, experience: 1}
  decide: {action: softmax(sensitivity * attraction)}
  update:
    reinforcement: (delta + (1 - delta) * action) * gradient
    attraction: (phi * experience * attraction + reinforcement) / (rho * experience + 1)
    experience: rho * experience + 1
rounds: 1000
