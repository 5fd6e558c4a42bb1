# Two local bidders want one item each and a global bidder wants both: the locals shade their bids to ride on each other
#
# The locals pay the point of the core that is nearest to their Vickrey prices. Their equilibrium bid is then
# max(v - 3 + 2 sqrt(2), 0), and the global bidder bids its value, or anything that always wins.
#
#   settle run local-local-global
game:
  players:
    - name: local
      count: 2
      private: {v: {law: uniform, low: 0, high: 1, points: 33}}
      actions: {b: {range: [0, 1], points: 33}}
      reward: >
        let vickrey = max(global.b - (sum(b) - b), 0);
        let other_vickrey = max(global.b - b, 0);
        let won = (sum(b) > global.b) + (sum(b) == global.b) / 2;
        won * (v - (global.b + vickrey - other_vickrey) / 2)
    - name: global
      private: {v: {law: uniform, low: 0, high: 2, points: 65}}
      actions: {b: {range: [0, 2], points: 65}}
      reward: ((b > sum(local.b)) + (b == sum(local.b)) / 2) * (v - sum(local.b))
