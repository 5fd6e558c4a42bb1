package rollout

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// PolicySearch improves one player's reward by antithetic random perturbations of some policies, with common
// random numbers. It needs no derivatives, so rewards may be discontinuous, as at a collision.
type PolicySearch struct {
	*Simulator
	player          int
	searchedPlayers []int
	noise           []*tape.Var // for each of searchedPlayers
	noiseProgram    *tape.Program
	gains           []float64
}

// NewPolicySearch returns a search for player's reward, over the policies of player and auxiliaries.
func NewPolicySearch(w *Environment, player int, auxiliaries ...int) *PolicySearch {
	s := &PolicySearch{Simulator: NewSimulator(w), player: player, searchedPlayers: append([]int{player}, auxiliaries...), gains: make([]float64, Lanes)}
	s.noiseProgram = s.batch.Record(func() {
		for _, i := range s.searchedPlayers {
			size := w.Players[i].Size()
			noise := s.batch.Var(size, s.batch.Number(0))
			noise.Set(s.batch.Draws(fmt.Sprint("search ", i), size).Normal().Times(w.Players[i].weightUnit()))
			s.noise = append(s.noise, noise)
		}
	})
	return s
}

// SearchScale holds the perturbation width and the step size of a search, in units of [Policy.Unit].
type SearchScale struct{ Width, Step float64 }

// evaluatePerturbations sets s.gains to each lane's return with its perturbation minus that with the opposite one.
func (s *PolicySearch) evaluatePerturbations(from JointPolicy, width float64, key random.Key) {
	s.loadPolicies(from)
	runProgram(s.noiseProgram, key, 0, 1)
	clear(s.gains)
	for _, side := range []struct{ move, sign float64 }{{width, 1}, {-2 * width, -1}} {
		for m, i := range s.searchedPlayers {
			for k, weights := range s.networks[i].lanes {
				floats.AddScaled(weights, side.move, s.getPerturbation(m, k))
			}
		}
		s.runEpisodes(key)
		floats.AddScaled(s.gains, side.sign, getLanes(s.returns[s.player]))
	}
}

func (s *PolicySearch) getPerturbation(index, weight int) []float64 {
	return s.noise[index].Array().Data[weight*Lanes:][:Lanes]
}

// addWeightedPerturbations adds to the searched policies in dst the mean of perturbation × gain × factor over the
// lanes.
func (s *PolicySearch) addWeightedPerturbations(dst JointPolicy, factor float64) {
	for m, i := range s.searchedPlayers {
		for k := range dst[i] {
			dst[i][k] += factor / Lanes * floats.Dot(s.gains, s.getPerturbation(m, k))
		}
	}
}

// EstimateGradient estimates the gradient of the player's reward in its own weights, smoothed over a width.
func (s *PolicySearch) EstimateGradient(at JointPolicy, width float64, key random.Key) []float64 {
	gradient := make(JointPolicy, len(at))
	gradient[s.player] = make([]float64, len(at[s.player]))
	s.evaluatePerturbations(at, width, key)
	s.addWeightedPerturbations(gradient, 1/(2*width*math.Pow(s.Players[s.player].weightUnit(), 2)))
	return gradient[s.player]
}

// AscendGradient adds to the searched policies in dst a step along the gradient at from. The step is divided by
// the root mean square of the gains, so it is independent of the rewards' units.
func (s *PolicySearch) AscendGradient(dst, from JointPolicy, scale SearchScale, key random.Key) {
	s.evaluatePerturbations(from, scale.Width, key)
	for l, gain := range s.gains {
		if !tape.IsFinite(gain) { // the state diverged
			s.gains[l] = 0
		}
	}
	if rms := floats.Norm(s.gains, 2) / math.Sqrt(Lanes); rms > 0 {
		s.addWeightedPerturbations(dst, scale.Step/rms)
	}
}

// RegretSteps is the number of search steps that give an adequate estimate of regret.
const RegretSteps = 24

// FindBestResponse optimises the searched policies while the others follow mixture. It returns them in a copy of
// start, and the player's gain on independent episodes, or zero. The search is local to start, so the true regret
// may be larger.
func (s *PolicySearch) FindBestResponse(mixture []JointPolicy, start JointPolicy, steps int, key random.Key) (response JointPolicy, gain float64) {
	const (
		// The width and the step fall linearly, so that early steps cross a discontinuity and late ones refine.
		finalWidth, extraWidth, initialStep = 0.02, 0.06, 0.1
		stepsPerBatch                       = 3 // the evaluation then costs a third as much as the search
	)
	batchCount := max(steps/stepsPerBatch/len(mixture), 1) * len(mixture)
	own, deviations := start.Clone(), make([]JointPolicy, len(mixture))
	for j, joint := range mixture {
		deviations[j] = slices.Clone(joint)
		for _, i := range s.searchedPlayers {
			deviations[j][i] = own[i]
		}
	}
	for step := range steps {
		remaining := 1 - float64(step)/float64(steps)
		s.AscendGradient(own, deviations[step%len(mixture)], SearchScale{Width: finalWidth + extraWidth*remaining, Step: initialStep * remaining}, key.With(uint64(step)))
	}
	evaluationKey := key.For("fresh")
	gain = s.Evaluate(deviations, batchCount, evaluationKey).Rewards[s.player] - s.Evaluate(mixture, batchCount, evaluationKey).Rewards[s.player]
	if !(gain > 0) {
		return own, 0
	}
	return own, gain
}
