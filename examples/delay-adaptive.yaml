# A learner written as formulas: a step that shrinks with the age of each gradient
#
# The delays are random, and the learner does not know their distribution. Without the adaptation, the same step oscillates:
#   settle run delay-adaptive --set learner.params.caution=0
game:
  players:
    - name: firm
      count: 5
      params: {c: {from: 0.1, to: 0.2}}
      actions: {q: [0, 1]}
      reward: q * (1 - c - sum(q))
learner:
  type: formula
  name: delay-adaptive
  params: {eta: 0.1, caution: 1}
  state: {x: start}
  decide: {action: x}
  update:
    x: project(x + eta / (1 + caution * delay) * gradient)
feedback:
  delay: {law: uniform, mean: 20}
rounds: 10000
