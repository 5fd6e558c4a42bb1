package stochastic

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game/markov"
	"example.com/settle.git/solve/internal/barrier"
)

// iterateStageGames solves the stage game of each state given the values of the next states, and uses the values
// of those solutions as the next estimate. Each state stays near its previous equilibrium where possible. States
// are solved in reverse order, so one sweep solves a game of finite horizon. Other games may cycle.
func (s *solver) iterateStageGames(ctx context.Context) {
	const (
		method = "solved each state's stage game in turn, until the values converged"
		// The limit on sweeps without progress is higher in a game too large for the path method to take over.
		maxStalledSweeps, maxStalledSweepsWithoutFallback = 6, 40
	)
	maxStalledSteps, profile := maxStalledSweeps, s.NewUniformProfile()
	if s.entryCount > maxPathEntries {
		maxStalledSteps = maxStalledSweepsWithoutFallback
	}
	values := s.ComputeValues(profile)
	for sweep, lastImprovedSweep := 0, 0; sweep-lastImprovedSweep < maxStalledSteps && !s.isDone(ctx); sweep++ {
		for state := s.StateCount() - 1; state >= 0 && ctx.Err() == nil; state-- {
			table, strategies := s.BuildStageGame(state, values), make([][]float64, s.playerCount)
			for player := range strategies {
				strategies[player] = s.SliceState(profile[player], player, state)
			}
			stage := barrier.NewTableGame(table)
			solved := barrier.RefineEquilibrium(stage, strategies)
			if solved == nil {
				solved = barrier.Solve(ctx, stage, 0, s.key.With(uint64(state)).With(uint64(sweep)))
			}
			for player, strategy := range strategies {
				copy(strategy, solved[player])
			}
			for player, payoffs := range table.Payoffs {
				values[player][state] = floats.Dot(s.ComputeOutcomeProbabilities(profile, state), payoffs)
			}
		}
		previous := s.evaluation.Gap
		v := s.keepIfBest(profile, method)
		if values = s.ComputeValues(profile); v.Gap < progressRatio*previous {
			lastImprovedSweep = sweep
		}
	}
}

// followBarrierPath solves the agent form, in which each player in each state is a separate agent whose payoff is its
// action value under the profile. By the one-shot deviation principle, an equilibrium of the agents is one of the
// game.
func (s *solver) followBarrierPath(ctx context.Context) {
	if s.entryCount <= maxPathEntries {
		s.keepIfBest(s.joinPolicies(barrier.Solve(ctx, s.buildAgentFormGame(), s.target/s.EffectiveHorizon(), s.key)), "followed a logarithmic-barrier path of equilibria")
	}
}

// joinPolicies concatenates the agents' strategies into a policy per player.
func (s *solver) joinPolicies(strategies [][]float64) (profile [][]float64) {
	for own := range slices.Chunk(strategies, s.StateCount()) {
		profile = append(profile, slices.Concat(own...))
	}
	return profile
}

// agentForm evaluates the agent form of the game. Its vectors hold all the policies, concatenated.
type agentForm struct {
	*solver
	offsets [][]int // by player and state
	profile [][]float64
	totals  []float64 // by entry: the sum of its agent's weights
	scale   float64
	// transitions has a row for each entry, with the discounted probability of each next state after that choice.
	transitions *mat.Dense
	// gains has a row for each player, with its advantage in each entry's state if that entry is chosen.
	gains [][]float64
}

func (s *solver) buildAgentFormGame() barrier.Game {
	const (
		overhead = 1 << 14 // of setting up the matrices, which is most of the cost in a tiny game
		minScale = 1e-300  // avoids division by zero if all rewards are equal
	)
	rewardRange, _ := s.ComputeRewardAndValueScales()
	a := &agentForm{solver: s, totals: make([]float64, s.entryCount), scale: max(rewardRange*s.EffectiveHorizon(), minScale), transitions: mat.NewDense(s.entryCount, s.StateCount(), nil)}
	g, entry := barrier.Game{Evaluate: a.evaluateProfile, Cost: s.OutcomeCount()*s.playerCount*(s.playerCount+s.StateCount())*8 + overhead}, 0
	a.profile, a.offsets = s.NewUniformProfile(), make([][]int, s.playerCount)
	for player, group := range s.Groups() {
		for _, state := range group.Actions {
			a.offsets[player], entry = append(a.offsets[player], entry), entry+state.Size
			g.Sizes, g.Scales, g.MaxScaledLosses = append(g.Sizes, state.Size), append(g.Scales, a.scale), append(g.MaxScaledLosses, 1)
		}
		a.gains = append(a.gains, make([]float64, s.entryCount))
	}
	return g
}

// evaluateProfile evaluates the profile proportional to weights. An action value depends on the other players'
// choices in its own state, and on every choice through the values of the next states.
func (a *agentForm) evaluateProfile(weights, actionValues []float64, jacobian [][]float64) {
	for player, policy := range a.profile {
		for state, first := range a.offsets[player] {
			strategy := a.SliceState(policy, player, state)
			total := floats.Sum(weights[first:][:len(strategy)])
			for k := range strategy {
				strategy[k], a.totals[first+k] = weights[first+k]/total, total
			}
		}
	}
	values := a.ComputeValues(a.profile)
	a.transitions.Zero()
	for _, row := range slices.Concat(jacobian, a.gains) {
		clear(row)
	}
	for state := range a.StateCount() {
		a.accumulateState(state, values, jacobian)
	}
	for player, policy := range a.profile {
		start := a.offsets[player][0]
		occupancies := a.computeOccupancy(player)
		for state, first := range a.offsets[player] {
			for entry := first; entry < first+len(a.SliceState(policy, player, state)); entry++ {
				actionValues[entry] = a.gains[player][entry] / a.scale
				a.completeJacobianRow(player, state, entry, jacobian[entry], func(otherState int) float64 { return occupancies.At(entry-start, otherState) })
			}
		}
	}
}

// completeJacobianRow converts jacobian, the gains of entry jointly with each other choice, into the entry's
// derivatives. occupancy gives the discounted occupancy of each state after the entry.
func (a *agentForm) completeJacobianRow(player, state, entry int, jacobian []float64, occupancy func(state int) float64) {
	gains := a.gains[player]
	for other, offsets := range a.offsets {
		for otherState, from := range offsets {
			for k := from; k < from+len(a.SliceState(a.profile[other], other, otherState)); k++ {
				if otherState == state && other != player {
					jacobian[k] -= gains[entry]
				}
				jacobian[k] = (jacobian[k] + occupancy(otherState)*gains[k]) / (a.totals[k] * a.scale)
			}
		}
	}
}

// accumulateState adds the outcomes of state to a.gains and a.transitions, and the gain of each pair of choices to
// jacobian.
func (a *agentForm) accumulateState(state int, values, jacobian [][]float64) {
	table := a.BuildStageGame(state, values)
	sizes, strides := table.ActionCounts(), table.Strides()
	entries, probability, after := make([]int, a.playerCount), make([]float64, a.playerCount), make([]float64, a.playerCount+1)
	for outcome := range table.Payoffs[0] {
		after[a.playerCount] = 1
		for i := a.playerCount - 1; i >= 0; i-- {
			choice := outcome / strides[i] % sizes[i]
			entries[i], probability[i] = a.offsets[i][state]+choice, a.SliceState(a.profile[i], i, state)[choice]
			after[i] = after[i+1] * probability[i]
		}
		gain := func(i int) float64 { return table.Payoffs[i][outcome] - values[i][state] }
		for i, previous := 0, 1.0; i < a.playerCount; i, previous = i+1, previous*probability[i] {
			others, next := previous*after[i+1], a.transitions.RawRowView(entries[i])
			a.ForEachTransition(state, outcome, func(m markov.Transition) { next[m.State] += a.Discount(i) * others * m.Probability })
			for j := range a.playerCount {
				a.gains[j][entries[i]] += others * gain(j)
			}
			for j, between := i+1, previous; j < a.playerCount; j, between = j+1, between*probability[j] {
				jacobian[entries[i]][entries[j]] += between * after[j+1] * gain(i)
				jacobian[entries[j]][entries[i]] += between * after[j+1] * gain(j)
			}
		}
	}
}

// computeOccupancy returns the discounted occupancy of each state after each choice of player.
func (a *agentForm) computeOccupancy(player int) mat.Matrix {
	start := a.offsets[player][0]
	system := mat.NewDense(a.StateCount(), a.StateCount(), nil)
	for state, first := range a.offsets[player] {
		system.Set(state, state, 1)
		for k, probability := range a.SliceState(a.profile[player], player, state) {
			floats.AddScaled(system.RawRowView(state), -probability, a.transitions.RawRowView(first+k))
		}
	}
	occupancies := mat.NewDense(a.StateCount(), a.PolicySize(player), nil)
	_ = occupancies.Solve(system.T(), a.transitions.Slice(start, start+a.PolicySize(player), 0, a.StateCount()).T()) // a singular system makes Newton's method fail, which is handled
	return occupancies.T()
}
