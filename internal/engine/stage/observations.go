package stage

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// maxIndividuallyObserved is the size up to which the players of a group are observed one by one. Of a
// larger group, a player observes the mean and the standard deviation of the others' actions.
const maxIndividuallyObserved = 8

// observations shows the others' actions to the learners of a finite game that model their payoffs
// from them, and reports on those models.
type observations struct {
	noOpStage
	specs  []*learn.ObservationSpec // by group; nil for one that does not observe
	models []payoffModel
}

func newObservationStage(state *State) Stage {
	if !state.AnyGroupObservesActions() {
		return nil
	}
	return &observations{noOpStage: noOpStage{state}, specs: make([]*learn.ObservationSpec, len(state.Groups))}
}

// ConfigureLearner tells a group that observes what it will see.
func (s *observations) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	if s.ObservesActions(group) {
		s.specs[group] = s.buildSpec(group)
		seat.Observation = s.specs[group]
	}
	return rule
}

func (s *observations) buildSpec(group int) *learn.ObservationSpec {
	spec := &learn.ObservationSpec{
		ActionFeatures:  game.RecordActionFeatures(s.Arena, s.Groups, group),
		Context:         game.RecordContext(s.Arena),
		ConstraintCount: len(game.RecordPrivateConstraintExcess(s.Arena, group)),
	}
	if congestion := s.Capabilities.CongestionGame; congestion != nil {
		spec.SharesResources, spec.OtherActionsSize, spec.Context = true, len(spec.ActionFeatures), congestion.ResourceCapacities(group)
		return spec
	}
	for other := range s.Groups {
		spec.OtherActionsSize += len(game.RecordActionFeatures(s.Arena, s.Groups, other)) * s.countObservedValues(group, other)
	}
	return spec
}

// countObservedValues returns how many values a player of group observes of each feature of other.
func (s *observations) countObservedValues(group, other int) int {
	switch playerCount := s.Groups[other].Players; {
	case playerCount > maxIndividuallyObserved:
		return 2
	case other == group:
		return playerCount - 1
	default:
		return playerCount
	}
}

// AddObservations adds the others' actions, and the excess of the private constraints.
func (s *observations) AddObservations(q *Query) {
	const excessQueryIndex = 2 // makes its noise independent of that of the two payoffs
	for i, spec := range s.specs {
		if spec == nil {
			continue
		}
		g := s.GroupStates[i]
		if spec.SharesResources {
			g.Outcome.OtherActions = s.Capabilities.CongestionGame.ResourceLoads(q.Choices)[i]
		} else if spec.OtherActionsSize > 0 {
			g.Outcome.OtherActions = s.recordOtherActions(i, q.Actions)
		}
		var excesses []*tape.Value
		for _, excess := range game.RecordPrivateConstraintExcess(s.Arena, i) {
			excesses = append(excesses, excess.Dot(q.Actions[i]))
		}
		if excesses != nil {
			g.Outcome.ConstraintExcess = g.Channel.AddNoise(tape.Concat(excesses...), len(excesses), excessQueryIndex)
		}
	}
}

// recordOtherActions records the features of the others' choices, as each player of group observes them.
func (s *observations) recordOtherActions(group int, actions game.Profile) *tape.Value {
	crowd := s.GroupStates[group].Set.Crowd
	var observed []*tape.Value
	for i, g := range s.GroupStates {
		for _, feature := range game.RecordActionFeatures(s.Arena, s.Groups, i) {
			if s.countObservedValues(group, i) == 0 {
				break
			}
			x := g.Set.Crowd.Broadcast(feature.Dot(actions[i]), 1)
			if g.Players > maxIndividuallyObserved {
				observed = append(observed, recordMoments(g.Set.Crowd, x, i == group)...)
				continue
			}
			members := g.Set.Crowd.SplitByPlayer(x)
			if i != group {
				observed = append(observed, members...)
				continue
			}
			for j := range g.Players - 1 { // each player skips itself
				isAfter := crowd.Table(1, func(p, _ int) float64 { return math.Min(math.Max(float64(p-j), 0), 1) })
				observed = append(observed, tape.Where(isAfter, members[j], members[j+1]))
			}
		}
	}
	return tape.Concat(observed...)
}

// recordMoments records the mean and the standard deviation of x over crowd, without each player's own
// value if excludesSelf.
func recordMoments(crowd *tape.Crowd, x *tape.Value, excludesSelf bool) []*tape.Value {
	n := float64(crowd.PlayerCount())
	mean := crowd.SumOverPlayers(x).Times(1 / n)
	deviation := x.Sub(mean)
	squares := crowd.SumOverPlayers(deviation.Square())
	if excludesSelf {
		mean, squares, n = mean.Sub(deviation.Times(1/(n-1))), squares.Sub(deviation.Square().Times(n/(n-1))), n-1
	}
	return []*tape.Value{mean, squares.MaxScalar(0).Times(1 / n).Sqrt()}
}
