# Pricing algorithms learn to collude: Q-learners in a repeated logit oligopoly
#
# The baseline of Calvano, Calzolari, Denicolò and Pastorello (2020), whose mean profit gain is 0.85. Compare with:
#   settle run collusion --replicates 400 --loss 0.9
#   settle run collusion --replicates 50 --set 'sweep={feedback.delay: [0, 100], feedback.noise: [0, 0.3]}'
#   settle run collusion --set game.params.firms=3 --set game.params.prices=5
#   settle run collusion --set game.params.prices=5 --set game.memory=2
game:
  type: markov
  discount: 0.95
  memory: 1
  continuing: true
  params:
    firms: 2
    prices: 15
    quality: 2
    cost: 1
    mu: 0.25                        # how much the products differ
    # At a markup of mu * m, each firm's demand is 1 / (firms + exp(m - value)).
    value: (quality - cost) / mu
    # The static Nash and the monopoly m, by iterating their first-order conditions.
    nash: >-
      let a = 1 + 1 / (firms - 1 + exp(2 - value));
      let b = 1 + 1 / (firms - 1 + exp(a - value));
      let c = 1 + 1 / (firms - 1 + exp(b - value));
      let d = 1 + 1 / (firms - 1 + exp(c - value));
      let e = 1 + 1 / (firms - 1 + exp(d - value));
      1 + 1 / (firms - 1 + exp(e - value))
    monopoly: >-
      let k = value + log(firms);
      let a = k / 2;
      let b = a * (k - log(a)) / (1 + a);
      let c = b * (k - log(b)) / (1 + b);
      1 + c * (k - log(c)) / (1 + c)
    margin: 0.1 * (monopoly - nash)
  players:
    - name: firm
      count: firms
      actions:
        p: {range: [cost + mu * (nash - margin), cost + mu * (monopoly + margin)], points: prices}
      reward: (p - cost) * exp((quality - p) / mu) / (1 + sum(exp((quality - p) / mu)))
  benchmarks:
    competitive: mu * nash / (firms + exp(nash - value))
    collusive: mu * monopoly / (firms + exp(monopoly - value))
learner:
  type: q-learning
  step: 0.15
  explore: exp(-4e-6 * t)
  initial: uniform-opponents
stable_rounds: 100000
