# 6 transmitters spend at most 1 on 4 channels. Mirror descent on noisy gradients.
game:
  params: {bandwidth: [1, 1.5, 2, 2.5]}
  players:
    - name: transmitter
      count: 6
      params: {c: {from: 0.1, to: 0.6}}
      actions:
        x: {size: 4, total: [0, 1]}
      reward: total(bandwidth * log(0.5 + sum(x)) - c * x - x^2)
start: 0.1
feedback: {noise: 0.2}
learner: {type: mirror-descent, step: {initial: 0.2, decay: 0.6}}
