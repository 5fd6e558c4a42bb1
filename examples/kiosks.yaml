# Two kiosks see the weather before they set their prices, and learn a price for each kind of day
#
# A learner that ignores the context can do no better than one price for all days:
#   settle run kiosks --learner gpmw
game:
  type: formula
  params:
    luck: {law: uniform, low: 0, high: 1}
    sun: floor(3 * luck)            # 0, 1 or 2, equally likely
  context: sun
  players:
    - name: kiosk
      count: 2
      actions: {price: {range: [1, 6], points: 11}}
      reward: (price - 1) * max(0, 20 + 25 * sun - 15 * price + 5 * (sum(price) - price))
feedback:
  kind: payoff-and-actions
  noise: 2
  loss: 0.2
learner: contextual-gpmw
rounds: 300
replicates: 10
