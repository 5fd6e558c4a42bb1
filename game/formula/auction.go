package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// RevenueMetric is the expected sum of the payments in an auction.
const RevenueMetric = "revenue"

// allocationTolerance covers the rounding of an allocation, which is a difference of two rewards.
const allocationTolerance = 1e-9

// An auction is a [Bayesian] game in which each reward is allocation × value − payment. The allocation and the payment
// depend on the actions alone, the value does not depend on them, and the players compete for the allocations.
type auction struct {
	values []*symbolic.Node // by group
	// allocations lists those of all the players, at profiles in which each takes its first or its last choice.
	allocations [][]float64
	hasPayments bool // at one of those profiles
}

// detectAuction returns the auction in which each group's players receive the entry of payoffs, or nil if there is none.
func (g *Bayesian) detectAuction(payoffs []*symbolic.Node) *auction {
	a := &auction{}
	for _, payoff := range payoffs {
		if a.values = append(a.values, findValueNode(payoff)); slices.Contains(a.values, nil) {
			return nil
		}
	}
	if g.sampleAllocations(a, payoffs); !isCompetitive(a.allocations) {
		return nil
	}
	return a
}

// defineAuction adds the revenue and the welfare of an auction to the metrics, unless the spec gives them.
func (c *bayesianCompiler) defineAuction() {
	var rewards []*symbolic.Node
	for _, p := range c.formulas.groups {
		rewards = append(rewards, p.reward.payoff)
	}
	if a := c.detectAuction(rewards); a != nil {
		c.addAuctionMetrics(a)
	}
	// Where the rewards are not linear in money, a stated welfare may still be the value of the allocation.
	if index := c.formulas.findWelfareMetric(); index >= 0 && len(rewards) == 1 && c.formulas.metrics[index].Op == symbolic.SumOverPlayers {
		if a := c.detectAuction(c.formulas.metrics[index].Args); a != nil && !a.hasPayments {
			c.auction = a
		}
	}
}

func (c *bayesianCompiler) addAuctionMetrics(a *auction) {
	revenue, welfare := interim.Metric{Name: RevenueMetric}, interim.Metric{Name: WelfareMetric}
	for i, p := range c.formulas.groups {
		negatedPayment, err := c.model.NewPlan(i, p.reward.payoff, interim.Options{Replacements: map[*symbolic.Node]float64{a.values[i]: 0}})
		if err != nil {
			return
		}
		revenue.Plans, revenue.Weights = append(revenue.Plans, negatedPayment), append(revenue.Weights, -1)
		welfare.Plans, welfare.Weights = append(welfare.Plans, c.interim.Rewards[i], negatedPayment), append(welfare.Weights, 1, -1)
	}
	if !slices.ContainsFunc(c.interim.Metrics, func(m interim.Metric) bool { return m.Name == RevenueMetric }) {
		c.interim.Metrics = append(c.interim.Metrics, revenue)
	}
	if !c.formulas.HasWelfareMetric() {
		c.auction, c.interim.Metrics = a, append(c.interim.Metrics, welfare)
	}
}

// findValueNode returns the one largest part of reward that is random and free of actions, if reward is affine in it.
func findValueNode(reward *symbolic.Node) (value *symbolic.Node) {
	const nonlinear = 2
	degrees := map[*symbolic.Node]int{}
	for _, n := range slices.Backward(symbolic.CollectNodes(reward, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnActions) })) {
		if n.DependsOn(symbolic.OnDraws) && !n.DependsOn(symbolic.OnActions) {
			if value != nil {
				return nil
			}
			value, degrees[n] = n, 1
			continue
		}
		for i, arg := range n.Args {
			switch {
			case n.Op == symbolic.Mul:
				degrees[n] = min(degrees[n]+degrees[arg], nonlinear)
			case n.Op == symbolic.Add, n.Op == symbolic.Sub, n.Op == symbolic.Div && i == 0, n.Op == symbolic.Where && i > 0:
				degrees[n] = max(degrees[n], degrees[arg])
			case degrees[arg] > 0:
				degrees[n] = nonlinear
			}
		}
	}
	if degrees[reward] != 1 {
		return nil
	}
	return value
}

// sampleAllocations sets the slopes of payoffs in the auction's values, at profiles in which some players take their last
// choices and the rest their first. The first entries are for each player alone, and the last is for all together.
func (g *Bayesian) sampleAllocations(result *auction, payoffs []*symbolic.Node) {
	const maxSubsetPlayers = 8 // up to which every subset of players is tried
	playerCount, _ := game.CountPlayersAndEntries(g.groups)
	profileCount := playerCount + 1
	if playerCount <= maxSubsetPlayers {
		profileCount = playerCount + 1<<playerCount
	}
	b := tape.NewBatch(tape.Options{Seed: g.formulas.seed, Replicates: 1})
	defer b.Close()
	a := g.newArena(b)
	program := b.Record(func() {
		state, choices := &drawnState{scenario: b.Number(0)}, game.Profile{}
		for i, crowd := range a.formulas.crowds {
			state.hidden, state.types = append(state.hidden, b.Number(0)), append(state.types, b.Number(float64(len(g.groups[i].Types)-1)))
			choices = append(choices, b.Apply(nil, []tape.Shape{crowd.Shape(1)}, func(round int, _, out []tape.Array) error {
				for member := range crowd.PlayerCount() {
					player, subset := crowd.FirstPlayer()+member, round-1-playerCount
					if out[0].Data[member] = 0; round-1 == player || round == profileCount || subset >= 0 && subset>>player&1 == 1 {
						out[0].Data[member] = float64(len(g.groups[i].TypeChoices) - 1)
					}
				}
				return nil
			})[0])
		}
		var slopes, intercepts []*tape.Value
		for i, payoff := range payoffs {
			atZero, atOne := a.bindVariables(state, choices), a.bindVariables(state, choices)
			atZero.values[result.values[i]], atOne.values[result.values[i]] = b.Number(0), b.Number(1)
			intercepts = append(intercepts, a.formulas.crowds[i].Broadcast(atZero.recordNode(payoff), 1))
			slopes = append(slopes, atOne.recordNode(payoff).Sub(intercepts[i]))
		}
		b.Apply(slices.Concat(slopes, intercepts), nil, func(_ int, in, _ []tape.Array) error {
			entries := slices.Concat(tape.CopyRows(in, 0)...)
			result.allocations = append(result.allocations, entries[:playerCount])
			result.hasPayments = result.hasPayments || slices.ContainsFunc(entries[playerCount:], func(x float64) bool { return x != 0 })
			return nil
		})
	})
	_ = program.Run(1, profileCount) // no call fails
}

// isCompetitive reports whether allocations are from 0 to 1, and the players get less together than each does alone.
func isCompetitive(allocations [][]float64) bool {
	together, sumAlone := allocations[len(allocations)-1], 0.0
	for player := range together {
		sumAlone += allocations[player][player]
	}
	isInvalid := func(x float64) bool { return !(x >= -allocationTolerance && x <= 1+allocationTolerance) }
	hasInvalid := slices.ContainsFunc(allocations, func(allocation []float64) bool { return slices.ContainsFunc(allocation, isInvalid) })
	return !hasInvalid && (len(together) == 1 || floats.Sum(together) < sumAlone-allocationTolerance)
}

// sellsOneItem reports whether any player can get an allocation of 1, and the allocations never add up to more.
func (a *auction) sellsOneItem() bool {
	for i, allocation := range a.allocations {
		if floats.Sum(allocation) > 1+allocationTolerance || i < len(allocation) && allocation[i] < 1-allocationTolerance {
			return false
		}
	}
	return true
}

// ComputeOptimalWelfare returns the expected value of the best allocation of an auction, for a planner who knows every
// value. The kind is empty if the game is no auction, or states a welfare other than the value of its allocation.
func (g *Bayesian) ComputeOptimalWelfare() (float64, game.Kind) { return g.optimalWelfare() }

func (g *Bayesian) computeOptimalWelfare() (float64, game.Kind) {
	if g.auction == nil {
		return math.NaN(), ""
	}
	if !g.auction.sellsOneItem() {
		return g.averageBestAllocation()
	}
	plan, err := g.model.NewMaximumPlan(g.auction.values)
	if err != nil {
		return g.averageBestAllocation()
	}
	var strategies []interim.Matrix // any will do, since values do not depend on them
	for i, group := range g.groups {
		playerCount := 1
		if g.interim.Groups[i].IsAsymmetric {
			playerCount = group.Players
		}
		strategies = append(strategies, interim.NewMatrix(len(group.TypeChoices), playerCount, len(group.Types)))
		floats.AddConst(1, strategies[i].Data[:strategies[i].Stride])
	}
	return g.interim.NewMeter().ComputeTotal(plan, strategies) / float64(g.groups[0].Players), game.Exact
}

// averageBestAllocation averages the value of the best of the listed allocations, over all states or else a sample.
func (g *Bayesian) averageBestAllocation() (float64, game.Kind) {
	const maxStates = 1 << 17
	b := tape.NewBatch(tape.Options{Seed: g.formulas.seed, Replicates: 1})
	defer b.Close()
	a, stateCount, kind := g.newArena(b), float64(len(g.scenarios.Values)), game.Exact
	for _, group := range g.interim.Groups {
		stateCount *= math.Pow(float64(group.Extents[interim.HiddenAxis]*group.Extents[interim.TypeAxis]), float64(group.Extents[interim.PlayerAxis]))
	}
	total, probability := 0.0, 1.0/maxStates
	state := a.enumerateStates(&probability)
	if stateCount > maxStates {
		state, stateCount, kind = a.drawState(), maxStates, game.Estimate
	} else if !g.auction.sellsOneItem() { // other profiles may have other allocations
		kind = game.Estimate
	}
	allocations := slices.CompactFunc(slices.SortedFunc(slices.Values(g.auction.allocations), slices.Compare), slices.Equal)
	program := b.Record(func() {
		s := a.bindVariables(state, slices.Repeat(game.Profile{b.Number(0)}, len(g.groups)))
		var values []*tape.Value
		for i, n := range g.auction.values {
			values = append(values, s.crowds[i].Broadcast(s.recordNode(n), 1))
		}
		var playerValues []float64
		b.Apply(values, nil, func(_ int, in, _ []tape.Array) error {
			playerValues = playerValues[:0]
			for _, array := range in {
				playerValues = append(playerValues, array.Data[:array.Players]...)
			}
			best := 0.0
			for _, allocation := range allocations {
				best = max(best, floats.Dot(allocation, playerValues))
			}
			total += float64(probability * best)
			return nil
		})
	})
	_ = program.Run(1, int(stateCount)) // no call fails
	return total, kind
}

// enumerateStates records the state whose number is the round's, and stores its probability.
func (a *bayesianArena) enumerateStates(probability *float64) *drawnState {
	return a.recordState(nil, func(round int, _, out []tape.Array) error {
		remaining, scenarioCount := round-1, len(a.game.scenarios.Values)
		index := interim.Index{interim.ScenarioAxis: remaining % scenarioCount}
		out[0].Data[0], *probability, remaining = float64(index[interim.ScenarioAxis]), a.game.scenarios.At(index), remaining/scenarioCount
		for i, conditional := range a.game.conditionals {
			for index[interim.PlayerAxis] = range a.game.groups[i].Players {
				for output, axis := range []int{interim.HiddenAxis, interim.TypeAxis} {
					index[axis], remaining = remaining%conditional.Extents[axis], remaining/conditional.Extents[axis]
					out[1+2*i+output].Data[index[interim.PlayerAxis]] = float64(index[axis])
				}
				*probability *= conditional.At(index)
			}
		}
		return nil
	})
}
