# Two cars learn to merge beside a human driver, whose reactions they must learn too
game:
  type: driving
  scenario:                 # in metres and seconds; a pair is a range, drawn from in each episode
    lanes: 2                # lane 1 is on the right
    closed: [{lane: 1, from: 80}]
    goal: 110
    seconds: 10
    cars:
      - {name: ramp, lane: 1, at: [0, 6], speed: [11, 13]}
      - {name: through, lane: 2, at: [-2, 4], speed: [11, 13]}
    human: {lane: 2, at: [16, 22], speed: [9, 11], wants: 12, hurry: 3, courtesy: 0.2}
feedback: {kind: payoff-and-actions}
learner: {type: hmarl, model: optimistic}   # or mean, thompson, known, none
rounds: 50
