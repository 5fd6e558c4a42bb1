# Three firms whose profits come from cournot.py. The equilibrium is 0.3, 0.2 and 0.1.
game:
  type: external
  players:
    - name: firm
      count: 3
      actions: {q: [0, 1]}
rounds: 50000
