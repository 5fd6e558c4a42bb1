# A learner written as formulas: the one-point rule of Bravo, Leslie and Mertikopoulos (2018)
#
# A player sees only its payoff. It perturbs its pivot x along a random direction, and towards the centre of a ball
# inside its set, so that the action is always feasible. The squared distance falls like t^(-1/3) or faster.
game:
  players:
    - name: firm
      count: 3
      params: {c: [0.1, 0.2, 0.3]}
      actions: {q: [0, 1]}
      reward: q * (1 - c - sum(q))
learner:
  type: formula
  name: feasible-one-point
  params:
    eta: 1 / t
    delta: 0.25 * t^(-1/3)
    centre: (low + high) / 2
    radius: min(high - low) / 2
  state: {x: start}
  decide:
    direction: sphere()
    weight: size / delta * direction       # saved with the decision, for feedback that comes late
    action: x + delta * (direction - (x - centre) / radius)
  update:
    x: project(x + eta * payoff * weight)
  strategy: x
rounds: 100000
replicates: 20
