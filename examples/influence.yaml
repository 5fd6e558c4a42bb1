# An influence network: each person's effort pays more when those they listen to try harder
game:
  type: formula
  params: {pull: 0.3}
  players:
    - name: person
      count: 8
      params:
        drive: {from: 0.5, to: 1.2}
      network: |
        from,to,weight
        1,2,1
        1,3,1
        1,4,1
        2,1,0.5
        3,4,0.5
        4,5,1
        5,6,1
        6,7,1
        7,5,0.5
        7,8,1
        8,1,0.5
      actions: {effort: [0, 5]}
      reward: effort * (drive + pull * neighbours(effort)) - effort^2 / 2
feedback:
  loss: {rate: 0.5, shared: 0.5}
  delay: {law: geometric, mean: 3}
rounds: 10000
