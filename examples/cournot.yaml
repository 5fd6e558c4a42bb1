# Ten firms choose how much to make, and most of their feedback is lost
#
# The price falls with the firms' average output. Try a million of them:
#   settle run cournot --set game.params.N=1000000 --rounds 200
game:
  type: formula
  params: {N: 10}
  players:
    - name: firm
      count: N
      params:
        c: {from: 0, to: 0.2 / N}    # cost of a unit
      actions: {q: [0, 2]}
      reward: q * (1 - c - sum(q) / N)
start: 0.5
feedback:
  loss: {from: 0.8, to: 0.3}
rounds: 10000
