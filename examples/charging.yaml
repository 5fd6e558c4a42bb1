# Six cars spread their charging over 24 hours, at a price that rises with load: a potential game
game:
  type: formula
  params:
    base: [32, 28, 26, 25, 26, 30, 42, 55, 60, 58, 56, 55,
           54, 53, 54, 58, 66, 76, 80, 76, 68, 58, 46, 38]    # other load, kW
  players:
    - name: car
      table: |
        need,rate
        18,3.7
        24,3.7
        30,7.4
        36,7.4
        45,11
        60,11
      actions:
        x: {size: 24, range: [0, rate], total: need}
      cost: total(x * (0.1 + 0.002 * (base + sum(x))))
feedback:
  loss: 0.5
rounds: 10000
