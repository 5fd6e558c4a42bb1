# A coercive game: the gradient towards the equilibrium oscillates, but dominates far from it
#
# The costs are not convex, so the game is not monotone. It is still variationally stable.
game:
  type: formula
  players:
    - name: first
      actions: {x: [-20, 20]}
      cost: x^2 + 1.5 * sin(x)^2 + x*y
    - name: second
      actions: {y: [-20, 20]}
      cost: y^2 + 1.5 * sin(y)^2 - x*y
start: [15, -10]
reference: [0, 0]
feedback:
  loss: 0.5
  noise: {law: student-t, sd: 0.2}
learner: rogd
rounds: 100000
replicates: 16
