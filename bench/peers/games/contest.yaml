# A Tullock contest of 12 players. Extragradient, with two queries a round.
game:
  players:
    - name: contestant
      count: 12
      params: {prize: {from: 9, to: 10}}
      actions: {effort: [0.01, 3]}
      reward: prize * effort / sum(effort) - effort
start: 1
learner: {type: extragradient, step: 0.1}
