package stage

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// The fractions of the distance to its set's centre by which a profile on a singular bound backs off.
const (
	// playedBackOffFraction leaves a gradient that a given step size can follow.
	playedBackOffFraction = 0.02
	// backOffDecay scales that fraction in each consecutive round on a singular bound. Otherwise an optimum
	// between the bound and the point played would hold a learner on the bound.
	backOffDecay = 0.5
	// answerBackOffFraction changes an answer in its twelfth digit, and so only makes its gap finite.
	answerBackOffFraction = 1e-12
)

// boundaryGuard replaces a profile at which a reward or a gradient is not finite by one that lies
// further inside, if some action is on its bound.
type boundaryGuard struct {
	noOpStage
	// guardsPlay and guardsAnswer say that the game is not finite at some vertex that Initialize tried. The gap
	// of an answer always needs the gradients, and play needs them only under full feedback.
	guardsPlay, guardsAnswer bool
	fraction                 *tape.Var // by which the next round backs off
}

// newBoundaryGuard returns nil unless the actions are continuous, and the rewards not proved regular.
func newBoundaryGuard(state *State) Stage {
	if state.IsBlackBox || state.SimulatesEpisodes() {
		return nil
	}
	for _, set := range state.Arena.Sets() {
		if !set.IsContinuous() {
			return nil
		}
	}
	if state.IsPropertyProved(game.RegularBounds) {
		return nil
	}
	return &boundaryGuard{noOpStage: noOpStage{state}}
}

// Initialize evaluates the game at four vertices.
func (s *boundaryGuard) Initialize() error {
	s.guardsAnswer = s.isSingularAtVertices(true)
	s.guardsPlay = s.guardsAnswer && (s.AnyGroupReceivesGradient() || s.isSingularAtVertices(false))
	s.fraction = s.Batch.Var(1, s.Batch.Number(playedBackOffFraction))
	return nil
}

// isSingularAtVertices reports whether some replicate is not finite at one of four vertices. Bounds may differ by
// replicate, and a guard that is not needed changes nothing.
func (s *boundaryGuard) isSingularAtVertices(checksGradients bool) bool {
	const vertexDistance = 1e6 // in widths from the centre, which projects on a vertex
	b := s.Batch
	factor, offset, result := b.Var(1, b.Number(0)), b.Var(1, b.Number(0)), b.Var(1, b.Number(0))
	var vertex game.Profile
	for _, set := range s.Arena.Sets() {
		direction := set.Crowd.Draws("vertex", set.Size()).FixedPerRun().Uniform().Add(offset.Get()).Mul(factor.Get())
		vertex = append(vertex, set.Nearest(set.Centre().Add(direction.Mul(set.Width()))))
	}
	isSingular := s.detectNonFinite(vertex, checksGradients) // outside the program, which must not change the arena's state
	program := b.Record(func() { result.Set(isSingular) })
	// The lowest and the highest vertex make sums extreme, and two opposite ones try each bound beside others.
	for _, direction := range []struct{ sign, offset float64 }{{-1, 0}, {1, 0}, {1, -0.5}, {-1, -0.5}} {
		factor.Fill(direction.sign * vertexDistance)
		offset.Fill(direction.offset)
		// The batch keeps an error, and the first round returns it.
		if err := program.Run(1, 1); err != nil || slices.Max(result.Array().Data[:s.Options.Replicates]) > 0 {
			return true
		}
	}
	return false
}

// PrepareQuery backs off the profile that is played.
func (s *boundaryGuard) PrepareQuery(q *Query) {
	if !s.guardsPlay {
		return
	}
	isSingular, fraction := s.detectNonFinite(q.Strategies, s.AnyGroupReceivesGradient()), s.fraction.Get()
	q.Strategies = s.moveActionsOffBounds(q.Strategies, isSingular, fraction)
	if q.Actions = q.Strategies; q.isFirstOfRound() {
		s.fraction.Set(tape.Where(isSingular, fraction.Times(backOffDecay).MaxScalar(answerBackOffFraction), s.Batch.Number(playedBackOffFraction)))
	}
}

// AdjustLastProfile backs off the profile that is measured.
func (s *boundaryGuard) AdjustLastProfile(profile game.Profile) game.Profile {
	if !s.guardsAnswer {
		return profile
	}
	return s.moveActionsOffBounds(profile, s.detectNonFinite(profile, true), s.Batch.Number(answerBackOffFraction))
}

// detectNonFinite records 1 where some reply to profile is not finite, and 0 elsewhere.
func (s *boundaryGuard) detectNonFinite(profile game.Profile, checksGradients bool) *tape.Value {
	sum := s.Batch.Number(0)
	for i, reply := range s.Arena.Play(profile) {
		crowd := s.Arena.Sets()[i].Crowd
		if sum = sum.Add(crowd.SumOverPlayers(reply.Payoff)); checksGradients {
			sum = sum.Add(crowd.SumOverPlayers(reply.Gradient).SumComponents())
		}
	}
	return sum.Abs().LessEqual(s.Batch.Number(math.MaxFloat64)).Not()
}

// moveActionsOffBounds records profile, with the actions that are on a bound moved by fraction towards the centre
// where isSingular is 1. What is not finite inside the sets stays so, and ends the run.
func (s *boundaryGuard) moveActionsOffBounds(profile game.Profile, isSingular, fraction *tape.Value) game.Profile {
	result := make(game.Profile, len(profile))
	for i, set := range s.Arena.Sets() {
		// An action is on the boundary if a point just beyond it, as seen from the centre, is outside the set.
		const tolerance = 1e-9
		inwards := set.Centre().Sub(profile[i])
		beyond := profile[i].Sub(inwards.Times(tolerance))
		isOnBoundary := set.SumCoupledComponents(inwards.Abs()).Times(tolerance / 1000).Less(set.SumCoupledComponents(set.Nearest(beyond).Sub(beyond).Abs()))
		result[i] = tape.Where(isSingular.Mul(isOnBoundary), profile[i].Add(inwards.Mul(fraction)), profile[i])
	}
	return result
}
