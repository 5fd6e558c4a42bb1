package markov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The path of play is the long-run distribution of the state under a profile, from a given start. For a pure
// profile of a deterministic game it is uniform on a limit cycle.

// minPathShare is the long-run probability above which a state is on the path. It is well above the error of
// [profileChain.iterateToLongRun].
const minPathShare = 1e-8

// forEachPlayedOutcome calls f with each outcome of state that has a positive probability under profile. If
// deviator is a player, it takes the choice deviation instead.
func (g *Game) forEachPlayedOutcome(profile [][]float64, state, deviator, deviation int, f func(outcome int, probability float64)) {
	first := g.findFirstSharedOutcome(state)
	var visitPlayer func(player, index int, probability float64)
	visitPlayer = func(player, index int, probability float64) {
		if player == len(profile) {
			f(first+index, probability)
			return
		}
		strategy := g.SliceState(profile[player], player, state)
		if player == deviator {
			visitPlayer(player+1, index*len(strategy)+deviation, probability)
			return
		}
		for choice, share := range strategy {
			if share > 0 {
				visitPlayer(player+1, index*len(strategy)+choice, probability*share)
			}
		}
	}
	visitPlayer(0, 0, 1)
}

const noDeviator = -1

// A profileChain is the sparse transition matrix of a profile. A game that ends starts again.
type profileChain struct {
	*Game
	firstEntry []int // by state, with one extra element
	entries    []Transition
}

func (g *Game) buildProfileChain(profile [][]float64) profileChain {
	c := profileChain{Game: g, firstEntry: make([]int, g.StateCount()+1), entries: make([]Transition, 0, g.StateCount())}
	entryOfState := slices.Repeat([]int{-1}, g.StateCount())
	for state := range g.StateCount() {
		g.forEachPlayedOutcome(profile, state, noDeviator, 0, func(outcome int, probability float64) {
			g.ForEachTransition(0, outcome, func(m Transition) {
				if entryOfState[m.State] < c.firstEntry[state] {
					entryOfState[m.State], c.entries = len(c.entries), append(c.entries, Transition{State: m.State})
				}
				c.entries[entryOfState[m.State]].Probability += float64(probability * m.Probability)
			})
		})
		c.firstEntry[state+1] = len(c.entries)
	}
	return c
}

// advance returns the distribution one period after distribution.
func (c profileChain) advance(distribution []float64) []float64 {
	next := make([]float64, len(distribution))
	for state, share := range distribution {
		if share > 0 {
			for _, entry := range c.entries[c.firstEntry[state]:c.firstEntry[state+1]] {
				next[entry.State] += float64(share * entry.Probability)
			}
		}
	}
	return c.restartEndedPlay(next)
}

// restartEndedPlay adds the probability that distribution lacks to the start states, and returns it.
func (g *Game) restartEndedPlay(distribution []float64) []float64 {
	if g.canTerminate || g.hasHorizon {
		floats.AddScaled(distribution, max(1-floats.Sum(distribution), 0), g.start)
	}
	return distribution
}

// hasSingleSuccessors reports whether each state has exactly one next state, which is then entries[state].
func (c profileChain) hasSingleSuccessors() bool {
	return !c.canTerminate && !c.hasHorizon && len(c.entries) == c.StateCount()
}

// computeLongRun returns the limit of the mean distribution over time, from the distribution start.
func (c profileChain) computeLongRun(start []float64) []float64 {
	if !c.hasSingleSuccessors() {
		return c.iterateToLongRun(start)
	}
	// Each state that is reached gets the index of its cycle, plus 1.
	const isBeingFollowed = -1
	cycleOfState, shares := make([]int, len(start)), make([]float64, len(start))
	var cycles [][]int
	for first, share := range start {
		if share == 0 {
			continue
		}
		var followed []int
		state := first
		for ; cycleOfState[state] == 0; state = c.entries[state].State {
			followed, cycleOfState[state] = append(followed, state), isBeingFollowed
		}
		cycle := cycleOfState[state]
		if cycle == isBeingFollowed {
			cycles, cycle = append(cycles, followed[slices.Index(followed, state):]), len(cycles)+1
		}
		for _, member := range followed {
			cycleOfState[member] = cycle
		}
		shares[cycles[cycle-1][0]] += share
	}
	for _, cycle := range cycles {
		share := shares[cycle[0]] / float64(len(cycle))
		for _, member := range cycle {
			shares[member] = share
		}
	}
	return shares
}

// iterateToLongRun runs the lazy chain, which has the same long-run distribution and no period. A chain that mixes
// too slowly for maxWork multiplications gives its distribution at that time.
func (c profileChain) iterateToLongRun(start []float64) []float64 {
	const tolerance, maxWork, minIterations, maxIterations = 1e-12, 1 << 26, 100, 100_000
	distribution := slices.Clone(start)
	for range min(max(maxWork/(len(c.entries)+len(start)), minIterations), maxIterations) {
		change := 0.0
		for state, share := range c.advance(distribution) {
			change, distribution[state] = change+math.Abs(share-distribution[state]), (share+distribution[state])/2
		}
		if change < tolerance {
			break
		}
	}
	return distribution
}

// listPathStates returns the states on the path, in the order of play if each has one successor.
func (c profileChain) listPathStates(longRun []float64) (states []int) {
	isListed := make([]bool, len(longRun))
	for first, share := range longRun {
		for state := first; share > minPathShare && !isListed[state]; state = c.entries[state].State {
			if states, isListed[state] = append(states, state), true; !c.hasSingleSuccessors() {
				break
			}
		}
	}
	return states
}

// computeChoiceValue returns what a player's choice in state is worth against profile: its reward and, unless values
// is nil, the discounted value of the next state.
func (g *Game) computeChoiceValue(profile [][]float64, state, player, choice int, values []float64) (value float64) {
	g.forEachPlayedOutcome(profile, state, player, choice, func(outcome int, probability float64) {
		value += float64(probability * g.rewards[player][outcome])
		if values != nil {
			g.ForEachTransition(0, outcome, func(m Transition) {
				value += float64(probability * m.Probability * g.discounts[player] * values[m.State])
			})
		}
	})
	return value
}

// findStaticBestResponse returns the first choice that maximises a player's reward in state against profile.
func (g *Game) findStaticBestResponse(profile [][]float64, state, player int) int {
	rewards := make([]float64, g.countChoices(player, state))
	for choice := range rewards {
		rewards[choice] = g.computeChoiceValue(profile, state, player, choice, nil)
	}
	return floats.MaxIdx(rewards)
}

// computeMeanReward returns the expected reward in state under profile, averaged over the players.
func (g *Game) computeMeanReward(profile [][]float64, state int) (mean float64) {
	g.forEachPlayedOutcome(profile, state, noDeviator, 0, func(outcome int, probability float64) {
		for _, rewards := range g.rewards {
			mean += float64(probability * rewards[outcome])
		}
	})
	return mean / float64(len(g.rewards))
}

// The metrics of the path of play.
const (
	// PathGapMetric is the gap over the states on the path.
	PathGapMetric = "path_gap"
	// CycleLengthMetric counts those states.
	CycleLengthMetric = "cycle_length"
	// DeterrenceMetric is the share of the players and of the periods on the path in which a one-period deviation to the
	// static best response does not pay.
	DeterrenceMetric = "deterrence"
	// ProfitGainMetric places the mean reward on the path between the [Benchmarks], at 0 and 1.
	ProfitGainMetric = "profit_gain"
)

// listPathMetrics returns the names of the values of computePathMetrics.
func (g *Game) listPathMetrics() []string {
	switch {
	case g.benchmarks != nil:
		return []string{ProfitGainMetric, PathGapMetric, CycleLengthMetric, DeterrenceMetric}
	case g.reportsPath:
		return []string{PathGapMetric, CycleLengthMetric, DeterrenceMetric}
	}
	return nil
}

// computePathMetrics describes the path of profile from the distribution start.
func (g *Game) computePathMetrics(profile [][]float64, evaluation Evaluation, start []float64) []float64 {
	const tieTolerance = 1e-12 // relative to the values, whose rounding error it exceeds
	chain := g.buildProfileChain(profile)
	longRun := chain.computeLongRun(start)
	states := chain.listPathStates(longRun)
	var gap, profitableShare, reward float64
	for player, values := range evaluation.Values {
		tolerance := tieTolerance * computeMaxNorm(values)
		for _, state := range states {
			gap = max(gap, evaluation.BestResponseValues[player][state]-values[state])
			if g.computeChoiceValue(profile, state, player, g.findStaticBestResponse(profile, state, player), values) > values[state]+tolerance {
				profitableShare += longRun[state] / float64(len(profile))
			}
		}
	}
	metrics := []float64{gap, float64(len(states)), max(1-profitableShare, 0)}
	if g.benchmarks == nil {
		return metrics
	}
	for _, state := range states {
		reward += float64(longRun[state] * g.computeMeanReward(profile, state))
	}
	return slices.Insert(metrics, 0, (reward-g.benchmarks.Competitive)/(g.benchmarks.Collusive-g.benchmarks.Competitive))
}
