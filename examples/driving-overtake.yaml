# Two cars learn to overtake a human driver, who speeds up when pressed
game:
  type: driving
  scenario:                 # in metres and seconds; a pair is a range, drawn from in each episode
    lanes: 2                # lane 1 is on the right
    goal: 160
    seconds: 10
    cars:
      - {name: behind, lane: 1, at: [0, 6], speed: [11, 13]}
      - {name: beside, lane: 2, at: [-2, 4], speed: [11, 13]}
    human: {lane: 1, at: [22, 28], speed: [9, 11], wants: 7, hurry: 4}
feedback: {kind: payoff-and-actions}
learner: {type: hmarl, model: optimistic}   # or mean, thompson, known, none
rounds: 50
