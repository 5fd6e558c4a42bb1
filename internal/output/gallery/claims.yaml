# The claims of the two papers, and the commands that try them. gallery.go says what each key means.
# An expectation is what the claim implies, and not what Settle is known to measure.
- title: Learning in Games with Lossy Feedback
  authors: Zhou, Mertikopoulos, Athey, Bambos, Glynn and Ye
  claims:
    - name: any-loss
      where: Theorem 4.3
      says: In a variationally stable game, reweighted gradient play (ROGD) ends at a Nash equilibrium almost surely, however rarely feedback arrives.
      setting: Ten Cournot firms, with the paper's decaying step. They start more than 1 from the equilibrium.
      command: 'run cournot --replicates 32 --rounds 1000000 --set "learner.step={initial: 0.5, decay: 0.6}" --loss'
      measure: &worst last distance, in the worst replicate @ worst distance
      expect: &near < 0.01
      figure: distance
      trials:
        - {label: no loss, with: "0"}
        - {label: 50% lost, with: "0.5"}
        - {label: 90% lost, with: "0.9"}
        - {label: 99% lost, with: "0.99"}

    - name: correlated-loss
      where: Sections 2.2 and 3.1
      says: The players' losses may be correlated in any way. Each needs to know only its own probability.
      setting: The Cournot firms lose 70% of their feedback.
      note: Outages that last are outside the theorem, which has losses independent from round to round.
      command: 'run cournot --replicates 32 --rounds 200000 --set "learner.step={initial: 0.5, decay: 0.6}" --loss'
      measure: *worst
      expect: *near
      figure: distance
      trials:
        - {label: independent, with: "0.7"}
        - {label: half in common, with: '"{rate: 0.7, shared: 0.5}"'}
        - {label: all at once, with: '"{rate: 0.7, shared: 1}"'}
        - {label: outages of 50 rounds, with: '"{rate: 0.7, burst: 50}"', expect: any}

    - name: stable-games
      where: Sections 1.2 and 2.3
      says: The guarantee covers potential, pseudo-monotone and coercive games, influence networks, routing and auctions of resources.
      setting: ROGD in a game of each kind, with half of the feedback lost and Settle's own step.
      command: run --learner rogd --loss 0.5 --noise 0 --replicates 8 --rounds 20000
      measure: &gap last gap, in the worst replicate @ worst gap
      expect: < 1e-6
      figure: gap
      trials:
        - {label: potential, with: charging}
        - {label: pseudo-monotone, with: pseudo-monotone}
        - {label: coercive, with: coercive}
        - {label: influence network, with: influence}
        - {label: routing, with: roads}
        - {label: Kelly auction, with: kelly}

    - name: monotone-games
      where: Remark 1
      says: Every monotone game is variationally stable, so ROGD converges in it.
      setting: The bilinear game, where one player pays xy to the other. It is monotone.
      note: >-
        The paper's definition asks that the gradient point strictly inwards, away from the equilibria. Here it is at right
        angles everywhere, so the game is monotone and not variationally stable. Strictly monotone games are.
      command: 'run bilinear --replicates 16 --rounds 100000'
      measure: &median last distance, in the median replicate @ metrics.distance.median
      expect: *near
      figure: trajectory of ROGD with no loss
      trials:
        - {label: ROGD with no loss, with: '--loss 0 --set "learner={type: rogd, step: {initial: 0.15, decay: 0.51}}"'}
        - {label: ROGD with 50% lost, with: '--set "learner={type: rogd, step: {initial: 0.15, decay: 0.51}}"'}
        - {label: optimistic play with 50% lost, with: --learner optimistic, expect: any}

    - name: plain-descent-fails
      where: Section 2.3
      says: Without reweighting, gradient play (OGD) may fail when players lose feedback at different rates, even in a potential game.
      setting: OGD with constant and very unequal probabilities of loss, as in the paper's model.
      note: >-
        No example settles a "may", but there is a reason here. Under constant probabilities ROGD is OGD with each step scaled by a
        constant, so the paper's own proof covers OGD once each player's energy is divided by its probability of reception.
      command: run --replicates 16 --rounds 1000000
      measure: *worst
      expect: "> 0.01"
      figure: distance
      trials:
        - {label: "a spiralling game, 10% and 90% lost", with: 'reweighting --learner ogd --loss "[0.1, 0.9]"'}
        - {label: "a potential game, 10% to 90% lost", with: 'cournot --set "learner={type: ogd, step: {initial: 1, decay: 0.51}}" --loss "{from: 0.1, to: 0.9}"'}

    - name: reweighting
      where: Section 3.1
      says: Dividing each gradient by its probability of arrival removes the bias that loss gives to gradient play.
      setting: Two players spiral towards an equilibrium. Their probabilities of loss are 10% and 90%, or swing between those with the actions played.
      note: Reweighting only speeds play up under the paper's constant loss. It decides the outcome when loss depends on play, which the paper leaves out.
      command: run reweighting
      measure: *median
      figure: distance
      panels: true
      trials:
        - {label: "constant loss: ROGD", with: '--loss "[0.1, 0.9]"', expect: *near}
        - {label: "constant loss: OGD", with: '--loss "[0.1, 0.9]" --learner ogd'}
        - {label: "loss that depends on play: ROGD", expect: *near}
        - {label: "loss that depends on play: OGD", with: --learner ogd}

    - name: equal-loss
      where: Corollaries 4.4 and 4.5
      says: Plain OGD converges if all players lose feedback equally often, or never.
      setting: OGD in the spiralling game.
      command: run reweighting --learner ogd --rounds 1000000 --loss
      measure: *worst
      expect: *near
      figure: distance
      trials:
        - {label: no loss, with: "0"}
        - {label: 50% lost by both, with: "0.5"}
        - {label: 70% lost by both, with: "0.7"}

    - name: energy
      where: Lemmas 3.2, 4.1 and 4.2
      says: An energy of the players' scores tracks their progress. It is driven to zero, and the actions then reach the equilibrium.
      setting: ROGD in the spiralling game, with half of the feedback lost.
      command: run reweighting --loss 0.5
      figure: energy
      trials:
        - {label: energy, measure: "last value, in the worst replicate @ worst energy", expect: < 1e-4}
        - {label: distance, measure: "last value, in the worst replicate @ worst distance", expect: *near}

    - name: staying-put
      where: Remark 4
      says: Play that is at an equilibrium stays there, whatever is lost, whether it lies inside the action set or on its edge.
      setting: ROGD starts at an equilibrium of the spiralling game. The second trial cuts the ranges short, so that gradients point out of them.
      command: run reweighting --loss 0.5 --rounds 10000
      measure: *worst
      expect: = 0
      trials:
        - {label: inside, with: --set start=0}
        - {label: on the edge, with: '--set "game.players[0].actions.x=[0.5, 1]" --set "game.players[1].actions.y=[0.5, 1]" --set "start=[0.5, 1]" --set "reference=[0.5, 1]"'}

    - name: own-steps
      where: Remark 5
      says: Players may each have their own steps, as long as the ratios between them stay bounded.
      setting: >-
        The spiralling game with no loss, where a factor on a player's cost scales its step. The ratio of the steps is 4 for
        good, or swaps between 4 and ¼ with each quarter turn of play.
      note: A constant ratio only reshapes the spiral. A swapping one pumps it, as a child does a swing.
      command: >-
        run reweighting --loss 0 --replicates 1 --set "learner.step={initial: 0.5, decay: 0.51}"
        --set "game.players[0].cost=w * (x*y + eps/2 * x^2)" --set "game.players[1].cost=(1.25 - w) * (-x*y + eps/2 * y^2)"
      measure: last distance @ metrics.distance.median
      expect: *near
      figure: distance
      trials:
        - {label: constant ratio, with: --set game.params.w=1}
        - {label: swapping ratio, with: '--set "game.params.w=0.25 + 0.75 * (sin(0.5 / 0.49 * t^0.49) > 0)"'}

    - name: unknown-loss
      where: Theorem 5.1 and Remark 6
      says: Players who do not know their probabilities of loss can use the share of feedback that has arrived so far (EROGD).
      setting: The spiralling game, with 10% and 90% lost.
      command: 'run reweighting --loss "[0.1, 0.9]" --learner'
      measure: *worst
      figure: distance
      trials:
        - {label: estimated probabilities, with: erogd, expect: *near}
        - {label: known probabilities, with: rogd}

    - name: noise
      where: Section 1.2, on Theorems E.4 and E.6
      says: ROGD still converges with unbiased noise, almost surely if it is bounded and in probability if its variance is finite. Random rewards are the same case.
      setting: Half of the feedback is lost, and what arrives has noise of standard deviation 0.1, or comes from a random demand.
      command: 'run --loss 0.5 --replicates 32 --rounds 1000000 --set "learner={type: rogd, step: {initial: 1, decay: 0.75}}"'
      measure: *median
      expect: *near
      figure: distance
      trials:
        - {label: bounded noise, with: 'three-players --feedback full --noise "{law: uniform, sd: 0.1}"', measure: *worst}
        - {label: heavy-tailed noise, with: 'three-players --feedback full --noise "{law: student-t, sd: 0.1}"'}
        - {label: random rewards, with: 'three-players --feedback full --set "game.params.z={law: uniform, low: -0.17, high: 0.17}" --set "game.players[0].cost=a*b*c + a^2 + z*a"'}

    - name: no-regret-descent
      where: Sections 1 and 2.1
      says: OGD has no regret, and yet no regret alone does not bring play to a Nash equilibrium.
      setting: OGD with no loss in the bilinear game.
      command: 'run bilinear --loss 0 --rounds 100000 --set record=exact --set "learner={type: ogd, step: {initial: 0.5, decay: 0.5}}"'
      trials:
        - {label: regret a round, measure: at the end @ players.0.regret, expect: < 0.01}
        - {label: distance, measure: at the end @ metrics.distance.median, expect: "> 0.1"}

    - name: late-feedback
      where: Section 1.2
      says: Mirror descent converges under delay. The paper cites this, and leaves open what loss does to it.
      setting: Mirror descent, reweighted, among the Cournot firms.
      command: run cournot --learner mirror-descent --replicates 16 --rounds 100000
      measure: *worst
      figure: distance
      trials:
        - {label: 20 rounds late, with: '--loss 0 --delay "{law: geometric, mean: 20}"', expect: *near}
        - {label: late and 50% lost, with: '--loss 0.5 --delay "{law: geometric, mean: 20}"'}

- title: Learning Equilibria with Bandit Feedback
  authors: Kamgarpour (slides, 2024)
  claims:
    - name: variational-inequality
      where: Nash equilibrium as a desirable outcome
      says: In a convex game, the Nash equilibria are the profiles that solve the variational inequality of the stacked gradients.
      setting: The solver finds such a profile, and a certificate then bounds what any player could gain by leaving it.
      command: solve
      measure: Nash gap @ gap.value
      expect: < 1e-8
      trials:
        - {label: Cournot, with: cournot}
        - {label: Kelly auction, with: kelly}
        - {label: power control, with: power-control}

    - name: three-players
      where: Sufficient conditions for convergence
      says: The game with costs abc + a², abc + b² and abc + c² on [−1, 2]³ has a strongly variationally stable equilibrium.
      setting: Settle searches for a profile that breaks each property. The game is stable without being monotone.
      command: check three-players
      trials:
        - {label: variationally stable, measure: verdict @ properties.variationally_stable.verdict, expect: "!= refuted"}
        - {label: strictly so near the equilibrium, measure: verdict @ properties.locally_stable.verdict, expect: = proved}
        - {label: monotone, measure: verdict @ properties.monotone.verdict}

    - name: payoffs-alone
      where: The theorem on payoff-based learning
      says: Players who see one payoff a round can estimate their gradients by shaking their actions, and so reach a strongly stable equilibrium.
      setting: The three-player game, with the slides' raw estimate, step 1/t and width t^−¼, or with Settle's defaults.
      command: run three-players --replicates 32 --loss 0
      measure: *worst
      expect: *near
      figure: distance
      trials:
        - {label: as in the slides, with: '--set "learner={type: one-point, sampling: gaussian, baseline: false, feasible: false, step: {initial: 1, decay: 1}, width: {initial: 0.5, decay: 0.25}}"'}
        - {label: Settle's defaults}

    - name: fixed-width
      where: The theorem on payoff-based learning
      says: It is enough that the steps sum to infinity and their squares over the widths' squares do not.
      setting: One player with the cost eᵃ − 2a, which is minimal at ln 2 = 0.693. Both trials meet the two conditions.
      note: >-
        The slide leaves out that the width must shrink. A fixed width σ finds the best of the smoothed cost, at ln 2 − σ²/2 = 0.568.
        That is the estimate's bias, which an earlier slide bounds by the order of σ.
      command: >-
        run three-players --loss 0 --rounds 1000000 --replicates 16 --set reference=0.693147
        --set "game.players=[{actions: {a: [-2, 2]}, cost: exp(a) - 2*a}]"
        --set "learner={type: one-point, sampling: gaussian, feasible: false, step: {initial: 1, decay: 1}}"
      measure: *median
      expect: *near
      figure: distance
      trials:
        - {label: fixed width 0.5, with: --set learner.width=0.5}
        - {label: shrinking width, with: '--set "learner.width={initial: 0.5, decay: 0.25}"'}

    - name: variance-of-the-estimate
      where: Independent estimation of local gradients
      says: The one-payoff estimate grows noisier as the width shrinks, with a variance of the order of 1/σ².
      setting: The three-player game with 1 added to a cost. Its estimate has no bias, so what distance remains is noise.
      command: >-
        run three-players --loss 0 --replicates 32 --set "game.players[0].cost=a*b*c + a^2 + 1"
        --set "learner={type: one-point, sampling: gaussian, baseline: false, feasible: false, step: {initial: 1, decay: 1}}"
      measure: *median
      figure: distance
      trials:
        - {label: width 0.3, with: --set learner.width=0.3}
        - {label: width 0.03, with: --set learner.width=0.03, expect: "> width 0.3"}

    - name: rates
      where: Recent progress
      says: Payoff-based play has rates. The work cited gives a mean squared distance of t^−½ from one payoff a round, and 1/t from two.
      setting: Three Cournot firms with Settle's defaults and exact payoffs. A slope of −1 is 1/t; 0.1 is allowed for the fit.
      command: run cournot --set game.params.N=3 --feedback payoff --loss 0 --replicates 64 --rounds 200000 --learner
      measure: slope of the mean squared distance @ square-slope distance
      figure: distance
      trials:
        - {label: one payoff, with: one-point, expect: < -0.4}
        - {label: two payoffs, with: two-point, expect: < -0.9}

    - name: mere-monotonicity
      where: The game pseudo-gradient, and Recent progress
      says: Gradient play fails in the bilinear game. Extragradient, optimism and Tikhonov's penalty each mend that.
      setting: The bilinear game with no loss.
      command: run bilinear --loss 0 --rounds 100000 --learner
      measure: last distance @ metrics.distance.median
      expect: *near
      figure: trajectory of optimistic
      trials:
        - {label: gradient play, with: ogd, expect: "> 0.1"}
        - {label: extragradient, with: extragradient}
        - {label: optimistic, with: optimistic --set learner.step=0.2}
        - {label: Tikhonov, with: tikhonov}

    - name: local-stability
      where: Recent progress
      says: An equilibrium that is stable only nearby attracts the play that starts near it.
      setting: A game with two such equilibria, at (1, 1) and (−1, −1).
      command: run two-wells
      measure: first player's last action @ profile.0.0
      figure: trajectory of from (1.9, -0.4)
      trials:
        - {label: "from (1.9, -0.4)", with: '--set "start=[1.9, -0.4]"', expect: "~ 1"}
        - {label: "from (-0.5, -0.5)", with: --set start=-0.5, expect: "~ -1"}

    - name: one-controller
      where: Challenging even in the linear-quadratic setting
      says: A single player's policy gradient finds the best controller, although its cost is not convex.
      setting: A cart, steered by a linear gain. The gap is measured against the Riccati equation's solution.
      command: run lqr --learner
      measure: *gap
      expect: < 1e-9
      figure: gap
      trials:
        - {label: policy gradient, with: policy-gradient}
        - {label: natural policy gradient, with: natural-policy-gradient}

    - name: repelling-equilibrium
      where: Challenging even in the linear-quadratic setting
      says: With several players, policy gradient need not converge even when it starts beside an equilibrium.
      setting: The second game of Mazumdar, Ratliff, Jordan and Sastry, from 0.02 away.
      note: The example rests on a nearly singular spread of first states. With an even spread the same equilibrium attracts.
      command: run lq-repelled
      measure: how the run ended @ status
      figure: gap
      trials:
        - {label: as published, expect: "!= converged"}
        - {label: even first states, with: '--set "game.start_covariance=[[1, 0], [0, 1]]"'}

    - name: linear-quadratic-structure
      where: Multiagent policy gradient convergence
      says: Some linear-quadratic games have a potential, and the number of equilibria can be characterised. The work cited allows a scalar game three.
      setting: Three vehicles that each see only themselves, and two players who steady one number.
      figure: gap
      trials:
        - {label: vehicles, with: check lq-potential, measure: a potential @ properties.potential.verdict, expect: = proved}
        - {label: vehicles learning, with: run lq-potential, measure: *gap, expect: < 1e-6}
        - {label: one number, with: solve lq-three --all, measure: equilibria @ equilibria, expect: < 4}

    - name: zero-sum-markov
      where: Multiagent policy gradient convergence
      says: In Markov games plain policy gradient does not converge in general, but zero-sum games have methods that do, also from payoffs alone.
      setting: Von Neumann's ratio game, and a pursuit on a grid.
      command: run
      measure: *gap
      figure: gap
      trials:
        - {label: "ratio, policy gradient", with: 'ratio --set "learner={type: policy-gradient, step: 0.1}" --rounds 10000', expect: "> 0.001"}
        - {label: "ratio, optimistic", with: ratio, expect: < 1e-6}
        - {label: "pursuit, exact feedback", with: pursuit, expect: < 1e-5}
        - {label: "pursuit, payoffs alone", with: pursuit --feedback payoff --until 0.01, expect: < 0.02}

    - name: potential-markov
      where: Multiagent policy gradient convergence
      says: Policy gradient converges in potential Markov games, and elsewhere near a stable equilibrium.
      setting: A game of crowding after Leonardos and others, and a feud with a strict equilibrium of peace.
      command: run
      measure: *gap
      expect: < 1e-6
      figure: gap
      trials:
        - {label: crowding, with: distancing}
        - {label: "feud, from near the peace", with: truce}
        - {label: "feud, from even probabilities", with: truce --set start=null, expect: any}

    - name: coarse-equilibrium
      where: No-regret learning and equilibria
      says: If nobody has regret, the joint play nears a coarse correlated equilibrium, though perhaps no Nash equilibrium.
      setting: Shapley's game, whose payoffs range over 1.
      command: run shapley
      measure: CCE gap of the joint play @ metrics.cce_gap.median
      expect: < 0.01
      figure: simplex of Hedge
      trials:
        - {label: Hedge, with: '--set "learner={type: hedge, step: {initial: 1, decay: 0.5}}"'}
        - {label: regret matching, with: --learner regret-matching}
        - {label: Tsallis-INF from payoffs alone, with: --learner tsallis-inf --feedback payoff --rounds 1000000}
        - {label: Hedge's last play, with: '--set "learner={type: hedge, step: {initial: 1, decay: 0.5}}"', measure: Nash gap @ metrics.last_gap.median, expect: any}

    - name: dominated-actions
      where: No-regret learning and equilibria
      says: A coarse correlated equilibrium can pay more than any Nash equilibrium, and can put weight on strictly dominated actions.
      setting: Two friends try to meet. Bringing a gift is strictly dominated.
      command: solve dominated --concept
      measure: summed payoffs @ metrics.welfare
      figure: joint of best coarse correlated
      trials:
        - {label: best coarse correlated, with: cce, expect: "> best correlated"}
        - {label: best correlated, with: ce}
        - {label: in the best coarse correlated, with: cce, measure: commonest choice @ joint.0.choices.0, expect: = cafe with gift}

    - name: bandit-weights
      where: Multiplicative weight algorithms
      says: Under bandit feedback, it is enough for no regret to shrink the weight of the action played by the exponential of its cost.
      setting: One player chooses between costs of 0.2 and 0.8.
      note: >-
        As written, the rule lacks the division of the cost by the action's probability. The probabilities then settle at 0.8 and 0.2,
        and the regret at 0.12. The algorithm that the slide cites has the division.
      command: run importance-weight --replicates 16
      measure: regret a round @ players.0.regret
      figure: cce_gap
      trials:
        - {label: as written, expect: < 0.02}
        - {label: with the division, with: --set learner.weighted=true}

    - name: regret-and-choices
      where: Multiplicative weight algorithms
      says: Regret grows as √T, with a factor of √(log n) for n actions under full feedback, and of √n under bandit feedback.
      setting: One player whose n choices cost from 0 to 1, evenly spaced, with noise, for T = 100,000 rounds. With their known constants, the bounds on the regret a round are √(ln n / T) for Hedge and 4 √(n / T) for Tsallis-INF.
      command: >-
        run importance-weight --replicates 8 --rounds 100000 --noise 0.3 --set game.params.n=10
        --set "game.players=[{actions: {x: {range: [0, 1], points: n}}, cost: x}]"
      measure: regret a round @ players.0.regret
      figure: cce_gap
      panels: true
      trials:
        - {label: "full feedback: 10 actions", with: '--feedback full --set "learner={type: hedge}"', expect: < 0.0048}
        - {label: "full feedback: 300 actions", with: '--feedback full --set "learner={type: hedge}" --set game.params.n=300', expect: < 0.0076}
        - {label: "bandit feedback: 10 actions", with: '--set "learner={type: tsallis-inf}"', expect: < 0.04}
        - {label: "bandit feedback: 300 actions", with: '--set "learner={type: tsallis-inf}" --set game.params.n=300', expect: < 0.22}

    - name: confidence-bounds
      where: Confidence bounds on the estimated cost
      says: A Gaussian process learns the payoff from past play, and its optimistic bound is seldom worse than the truth.
      setting: A smooth 30 × 30 game, after 200 noisy payoffs.
      command: run smooth --replicates 1
      measure: share of the choices under the 95% band's top, over 20 seeds @ coverage
      figure: posterior-1 of known kernel
      trials:
        - {label: known kernel, seeds: 20, with: '--set "learner.0={type: gpmw, kernel: {length: 6, variance: 1}, noise: 1, mean: 0}"', expect: "> 0.9"}
        - {label: fitted kernel, seeds: 20}

    - name: mimic-full-feedback
      where: GPMW regret rates
      says: A player who sees the others' actions and models its payoff (GP-MW) has regret between that of full feedback and that of a bandit.
      setting: The smooth game against uniform play, for 200 rounds. Settle fits the kernel itself. Full feedback here is exact, and against the mixed strategy.
      command: run smooth
      measure: regret a round @ players.0.regret
      trials:
        - {label: GP-MW, expect: < Tsallis-INF}
        - {label: Hedge with full feedback, with: '--set "learner=[hedge, uniform]" --feedback full --noise 0', expect: < GP-MW}
        - {label: Tsallis-INF, with: '--set "learner=[tsallis-inf, uniform]"'}
        - {label: Exp3.P, with: '--set "learner=[exp3-p, uniform]"', expect: "> GP-MW"}

    - name: contexts
      where: Extensions of GP multi-agent learning
      says: Drivers who learn a route for each state of the roads reduce congestion.
      setting: Six fleets on roads whose capacities change from day to day.
      command: run commuters
      measure: congestion in the late rounds @ metrics.late_congestion.median
      figure: mean_congestion
      trials:
        - {label: contextual GP-MW, expect: < GP-MW}
        - {label: GP-MW, with: --learner gpmw}
        - {label: shortest routes, with: --set game.routes=1, expect: "> contextual GP-MW"}

    - name: unknown-constraints
      where: Extensions of GP multi-agent learning
      says: In energy management, players can learn constraints that they do not know along with their payoffs.
      setting: Buildings share a heating supply, and must stay warm enough.
      command: run heating
      measure: mean violation @ metrics.mean_violation.median
      figure: mean_violation
      trials:
        - {label: constrained GP-MW, expect: < contextual GP-MW}
        - {label: contextual GP-MW, with: --learner contextual-gpmw}

    - name: bikes
      where: Extensions of GP multi-agent learning
      says: Rewards can be designed so that trucks, each learning for itself, place bikes well. The work cited promises half of the best fixed placement.
      setting: Three trucks in a made-up town.
      command: run bikes --set
      measure: share of the best fixed placement's trips @ metrics.share_of_best_fixed.median
      expect: "> 0.5"
      figure: share_of_best_fixed
      trials:
        - {label: marginal rewards, with: game.reward=marginal}
        - {label: equal shares, with: game.reward=equal-share}
        - {label: random stations, with: "learner=uniform", expect: < marginal rewards}

    - name: electricity-auctions
      where: Extensions of GP multi-agent learning
      says: Bidders in an electricity auction can learn to bid without regret from what the auction tells them.
      setting: Firms on a congested grid choose their markups, and see only their own profit.
      command: run electricity --feedback payoff --rounds 100000 --replicates 8
      measure: slope of the largest regret a round @ slope cce_gap
      expect: < -0.4
      figure: cce_gap
      trials:
        - {label: profit alone}
        - {label: with what rejected bids reveal, with: --set game.reveal=true}

    - name: learning-to-drive
      where: Regret of the MARL algorithm, and Learning to coordinate
      says: Cars that plan optimistically in a learned model (H-MARL) learn to overtake, with falling regret. Both the optimism and the model help.
      setting: Two cars and a human driver, for 30 episodes, in Settle's own simulator and with its own planner. So only the order of the results can be compared.
      note: Nearly all the regret falls in the first two episodes, and the 95% intervals of the two models overlap. This scenario needs little exploring.
      command: run driving-overtake --rounds 30 --replicates 8
      measure: estimated dynamic regret, summed over the episodes @ metrics.dynamic_regret_estimate.mean
      figure: dynamic_regret_estimate
      trials:
        - {label: optimistic model}
        - {label: mean model, with: --set learner.model=mean, expect: "> optimistic model"}
        - {label: no model, with: --set learner.model=none, expect: "> optimistic model"}
        - {label: optimistic model's growth, measure: "slope of that sum, where 1 is no learning @ slope dynamic_regret_estimate", expect: < 0.9}
        - {label: optimistic model's crashes, measure: share of late episodes with a collision @ metrics.collision_rate.mean, expect: < 0.1}

    - name: value-of-optimism
      where: Learning to coordinate
      says: Planning optimistically earns more than planning in the model's mean.
      setting: A car behind a slow human driver, who speeds up only if followed closely, for 20 episodes. The scenario was designed on another seed.
      note: The scenario was built so that cautious play never provokes the reaction. Optimism does not find it in every replicate.
      command: run driving-follow --seed 2027 --replicates 8
      measure: last reward @ metrics.reward.mean
      figure: reward
      trials:
        - {label: optimistic model}
        - {label: mean model, with: --set learner.model=mean, expect: "< optimistic model"}
