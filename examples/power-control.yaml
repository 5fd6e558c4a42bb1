# Wireless power control: five links trade their data rate against the price of power
game:
  type: formula
  params: {noise: 0.05, price: 1}
  players:
    - name: link
      count: 5
      network:
        diagonal: gain               # each link's gain at its own receiver
        matrix:                      # row i is what receiver i hears from each sender
          - [1.00, 0.10, 0.05, 0.02, 0.08]
          - [0.12, 0.90, 0.10, 0.04, 0.03]
          - [0.04, 0.09, 1.20, 0.15, 0.05]
          - [0.02, 0.05, 0.13, 0.70, 0.10]
          - [0.07, 0.02, 0.06, 0.11, 1.10]
      actions: {power: [0, 2]}
      reward: log(1 + gain * power / (noise + neighbours(power))) - price * power
feedback:
  loss: 0.6 * exp(-power)            # a weak sender hears back less often
learner: rogd
rounds: 10000
