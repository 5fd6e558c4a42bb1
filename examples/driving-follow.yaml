# A car is stuck behind a slow human driver, who speeds up only if it is followed closely
#
# Closeness is penalised from a gap of 5 m, and the human reacts from about 4 m. A car that plans in its model's mean has no
# reason to come that near, so it never learns of the reaction. Compare --set learner.model=mean.
game:
  type: driving
  scenario:                 # in metres and seconds; a pair is a range, drawn from in each episode
    lanes: 1
    goal: 85
    seconds: 10
    cars:
      - {name: first, lane: 1, at: [0, 2], speed: [5.5, 6]}
    human: {lane: 1, at: [16, 18], speed: [6, 6.5], wants: 6, hurry: 25, hurry_distance: 8.6}
    penalties: {closeness: 6}
feedback: {kind: payoff-and-actions}
learner: {type: hmarl, model: optimistic}   # or mean, thompson, known, none
rounds: 20
