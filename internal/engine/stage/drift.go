package stage

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// drift measures how closely play follows a game whose rewards change with the round.
type drift struct {
	noOpStage
	totals    *Totals
	regretSum *tape.Var // over the players and the counted rounds; nil if the game measures regret by context
}

func newDriftStage(state *State) Stage {
	c, traits := state.Capabilities, state.Traits
	if !traits.TimeVarying || traits.Markov || state.IsBlackBox || c.ColumnGenerator != nil || c.RegretAccumulator != nil {
		return nil
	}
	return &drift{noOpStage: noOpStage{state}}
}

// AccumulateRegret adds what each player's best response in the counted round would have gained. It leaves the static regret to
// the stages that follow.
func (s *drift) AccumulateRegret(totals *Totals, count Count) func() {
	if s.HasPolicyGap {
		return nil
	}
	s.totals, s.regretSum = totals, s.Batch.Var(1, s.Batch.Number(0))
	for i, g := range s.GroupStates {
		var gain *tape.Value
		if arena := s.isolateDeviations(i, count.Actions); arena != nil {
			gain = recordAscentGain(arena, g.Set, i, count.Actions)
		} else {
			gain = g.Set.MaxLinearGain(count.Replies[i].Gradient, count.Actions[i])
		}
		s.regretSum.Add(g.Set.Crowd.SumOverPlayers(gain).Mul(totals.Weight))
	}
	return nil
}

// isolateDeviations returns an arena in which each player of group deviates alone. It returns nil if the gain is measured along
// the tangent instead: where that is exact, under the prices of shared constraints, or if there is no such arena.
func (s *drift) isolateDeviations(group int, actions game.Profile) game.Arena {
	if s.Capabilities.Deviator == nil || s.Groups[group].Curvature == game.Linear || s.Prices != nil {
		return nil
	}
	return s.Capabilities.Deviator.IsolateDeviations(group, actions)
}

// recordAscentGain records what each player of group gains by a few steps of projected ascent from its action, whose lengths
// come from the secants of the gradient. That is exact for a quadratic reward of one number, and otherwise a lower bound.
func recordAscentGain(arena game.Arena, set *space.Set, group int, actions game.Profile) *tape.Value {
	const probeFraction = 1e-3 // of the width; the first step only measures the curvature
	const scalarStepCount, vectorStepCount = 5, 9
	b, stepCount := set.Crowd.Batch(), vectorStepCount
	if set.Size() == 1 {
		stepCount = scalarStepCount
	}
	var sample *tape.Value // of the expected game if it is known exactly, and otherwise the round's own draws
	if sampler, ok := arena.(game.ExpectationSampler); ok && sampler.SampleCount() == 1 {
		sample = b.Number(0)
	}
	evaluate := func(action *tape.Value) (payoff, gradient *tape.Value) {
		deviated := slices.Clone(actions)
		deviated[group] = action
		reply := game.RecordExpectedReplies(arena, deviated, sample)[group]
		return reply.Payoff, set.ProjectTangent(reply.Gradient.Repeat(set.Size()))
	}
	width := set.Width().MaxScalar(space.MinDivisor)
	computeUnitStep := func(gradient *tape.Value) *tape.Value {
		return gradient.Abs().Mul(width).SumComponents().MaxScalar(space.MinDivisor).Reciprocal()
	}
	point, gain := actions[group], b.Number(0)
	payoff, gradient := evaluate(point)
	step := computeUnitStep(gradient).Times(probeFraction)
	for range stepCount {
		next := set.Nearest(point.Add(gradient.Mul(step).Mul(width.Square())))
		nextPayoff, nextGradient := evaluate(next)
		move, nextGain := next.Sub(point), nextPayoff.Sub(payoff)
		gain = tape.Where(gain.Less(nextGain), nextGain, gain) // which ignores a NaN
		curvature := gradient.Sub(nextGradient).Dot(move)
		step = tape.Where(curvature.Positive(), move.Div(width).Square().SumComponents().Div(curvature), computeUnitStep(nextGradient))
		point, gradient = next, nextGradient
	}
	return gain
}

// AddMetrics adds the tracking error, if the equilibrium of each round is known, and the dynamic regret. A metric of the game's own
// that has one of their names replaces it.
func (s *drift) AddMetrics(m *Measurement) {
	isTaken := map[string]bool{}
	if source := s.Capabilities.ProfileMetricSource; source != nil {
		for _, metric := range source.ProfileMetrics(m.Profile) {
			isTaken[metric.Name] = true
		}
	}
	if s.MovingEquilibrium != nil && !isTaken[game.TrackingErrorMetric] {
		m.Metrics = append(m.Metrics, game.Metric{Name: game.TrackingErrorMetric, Value: s.Batch.Apply(m.Profile, []tape.Shape{{Size: 1}}, s.computeTrackingErrors)[0]})
	}
	if s.regretSum != nil && !isTaken[game.DynamicRegretMetric] {
		m.Metrics = append(m.Metrics, game.Metric{Name: game.DynamicRegretMetric, Value: s.regretSum.Get().Div(s.totals.TotalWeight.Get().Times(float64(s.PlayerCount)))})
	}
}

// computeTrackingErrors sets each lane of out[0] to the distance of profile from the equilibrium of round, or to NaN if that was
// not found or is not needed.
func (s *drift) computeTrackingErrors(round int, profile, out []tape.Array) error {
	var equilibrium [][]float64
	if s.MayTraceMeasurement {
		equilibrium = s.MovingEquilibrium.FindProfile(round)
	}
	for lane := range s.Options.Replicates {
		sumOfSquares, actions := 0.0, equilibrium
		if equilibrium == nil {
			out[0].Data[lane] = math.NaN()
			continue
		}
		for _, a := range profile {
			for player, action := range actions[:a.Players] {
				for k, x := range action {
					difference := a.At(player, k, lane) - x
					sumOfSquares += float64(difference * difference)
				}
			}
			actions = actions[a.Players:]
		}
		out[0].Data[lane] = math.Sqrt(sumOfSquares)
	}
	return nil
}
