# A learner written as formulas: EXP3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002) in rock, paper, scissors
#
# A player sees only the payoff of the choice that it drew. Play cycles, and its average approaches the equilibrium.
game:
  type: finite
  players: [row, column]
  actions: [rock, paper, scissors]
  payoffs:
    - [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
    - [[0, 1, -1], [-1, 0, 1], [1, -1, 0]]
start: [[0.6, 0.3, 0.1], [0.2, 0.1, 0.7]]
learner:
  type: formula
  name: exp3
  params: {eta: 0.3 / sqrt(t), gamma: 0.5 / sqrt(t), best_payoff: 1}
  state: {score: 0}
  decide:
    action: (1 - gamma) * softmax(log(start) + eta * score) + gamma / size
  update:
    score: score + choice * ((payoff - best_payoff) / (probability * reception))
  answer: average
feedback: {loss: 0.2}
rounds: 100000
