# A constrained game of one state, in which plain primal-dual play never settles
#
# Both players earn 3 if both play low, 4 if both play high, and 2 otherwise, and both may play high at most half of the
# time. With p and q for the probabilities of high, the equilibria are (0, 0), (1/3, 1/3) and the curve pq = 1/2. The best
# pays 4.5 - √2 a step. No price supports it, since the Lagrangian dual is 3.5.
# With --set 'learner={type: feasible-response}', play converges.
game:
  type: markov
  discount: 0.9
  file: |
    state, a_ann, a_bo, u_ann, u_bo, c_both, to_state
    only,  low,   low,  3,     3,    0,      only
    only,  low,   high, 2,     2,    0,      only
    only,  high,  low,  2,     2,    0,      only
    only,  high,  high, 4,     4,    1,      only
  constraints: ["both <= 0.5"]
learner: {type: primal-dual, primal: policy-gradient, step: 0.002, price_step: 1}
rounds: 10000
