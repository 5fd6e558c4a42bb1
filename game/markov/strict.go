package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// IsStrictEquilibrium reports whether every player has a unique best choice in every state of equilibrium. Policy gradient
// converges locally to such an equilibrium (Giannou and others, 2022).
func (e *Evaluator) IsStrictEquilibrium(equilibrium [][]float64) bool {
	// Both margins are well above the error of a solver's equilibrium.
	const (
		minProbability = 1 - 1e-6 // of a choice that counts as pure
		minAdvantage   = 1e-7     // over the other choices, as a fraction of the reward range
	)
	rewardRange, _ := e.ComputeRewardAndValueScales()
	for player, values := range e.ComputeValues(equilibrium) {
		actionValues := make([]float64, e.PolicySize(player))
		e.computeActionValues(equilibrium, player, values, actionValues)
		for state := range values {
			stateActionValues, strategy := e.SliceState(actionValues, player, state), e.SliceState(equilibrium[player], player, state)
			choice := floats.MaxIdx(strategy)
			if stateActionValues[choice] -= minAdvantage * rewardRange; strategy[choice] < minProbability || floats.Count(func(w float64) bool { return w >= stateActionValues[choice] }, stateActionValues) > 1 {
				return false
			}
		}
	}
	return true
}

// FindNeutralDeviation returns a nearby non-equilibrium profile that differs from equilibrium only in the mixed
// strategy of player in state. That player's payoff is the same at both, so its gradient does not restore the
// equilibrium. perturbed is nil if none is found.
func (e *Evaluator) FindNeutralDeviation(equilibrium [][]float64) (perturbed [][]float64, player, state int) {
	const (
		shift       = 1e-3 // probability moved to the most probable choice
		maxAttempts = 16   // each costs a full evaluation
		// The perturbed gap must clearly exceed both the equilibrium's own gap and the solver's default target.
		gapFactor, minRelativeGap = 100, 1e-9
	)
	rewardRange, _ := e.ComputeRewardAndValueScales()
	gapThreshold, attempts := gapFactor*e.Evaluate(equilibrium).Gap+minRelativeGap*rewardRange, 0
	for player, policy := range equilibrium {
		for state := 0; state < e.StateCount() && attempts < maxAttempts; state++ {
			strategy := e.SliceState(policy, player, state)
			mode := floats.MaxIdx(strategy)
			if strategy[mode] > 1-shift {
				continue
			}
			perturbed, attempts = slices.Clone(equilibrium), attempts+1
			perturbed[player] = slices.Clone(policy)
			perturbedStrategy := e.SliceState(perturbed[player], player, state)
			floats.Scale(1-shift, perturbedStrategy)
			if perturbedStrategy[mode] += shift; e.Evaluate(perturbed).Gap > gapThreshold {
				return perturbed, player, state
			}
		}
	}
	return nil, 0, 0
}
