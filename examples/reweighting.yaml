# When reweighting matters: loss that depends on play biases OGD, and ROGD converges
#
#   settle run reweighting                                   ROGD converges
#   settle run reweighting --learner ogd                     OGD ends far away
#   settle run reweighting --learner ogd --loss '[0.1, 0.9]' under constant loss OGD converges too
game:
  type: formula
  params: {eps: 0.1}
  players:
    - name: row
      actions: {x: [-1, 1]}
      cost: x*y + eps/2 * x^2
    - name: column
      actions: {y: [-1, 1]}
      cost: -x*y + eps/2 * y^2
start: 0.5
reference: [0, 0]
feedback:
  loss:
    - 0.5 + 0.4 * tanh(50*x*y)
    - 0.5 - 0.4 * tanh(50*x*y)
learner:
  type: rogd
  step: {initial: 0.5, decay: 0.6}
rounds: 200000
replicates: 21
