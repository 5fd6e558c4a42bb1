# A learner written as formulas: heavy-ball momentum (Polyak, 1964), under lost feedback
#
#   settle run momentum --set learner.params.beta=0      plain gradient ascent, which is slower here
#   settle run momentum --set 'sweep={learner.params.beta: [0, 0.5, 0.9]}'
game:
  players:
    - name: firm
      count: 10
      params: {c: {from: 0, to: 0.02}}
      actions: {q: [0, 2]}
      reward: q * (1 - c - mean(q))
start: 0.5
learner:
  type: formula
  name: heavy-ball
  params: {beta: 0.9, eta: 0.1 * t^-0.6}
  state: {x: start, velocity: 0}
  decide: {action: x}
  update:
    velocity: beta * velocity + gradient / reception
    x: project(x + eta * velocity)
feedback: {loss: 0.3}
rounds: 10000
