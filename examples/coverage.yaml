# Drones share out their time over three districts, and lose little by deciding alone
#
# Welfare is the value of the incidents that some drone sees. Each drone is paid its share of each
# district's, which makes a valid-utility game: the summary has the efficiency that this guarantees.
game:
  type: formula
  params: {worth: [6, 4, 3], keen: 0.3}
  players:
    - name: drone
      count: 4
      actions:
        x: {size: 3, range: [0, 1], total: [0, 1]}
      reward: total(worth * (1 - exp(-keen * sum(x))) * x / (sum(x) + 1e-12))
  welfare: total(worth * (1 - exp(-keen * sum(x))))
feedback:
  loss: 0.5
learner: rogd
rounds: 5000
