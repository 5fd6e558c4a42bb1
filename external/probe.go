package external

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// stepHalvingCount is the number of times that the search halves its step size, which starts as the full range.
const stepHalvingCount = 14

// maxActionsPerExchange bounds the buffer of requests.
const maxActionsPerExchange = 1 << 16

// recordGapSearch records the maximum gain from a unilateral deviation that a best-response search finds.
func (a *arena) recordGapSearch(profile game.Profile) *tape.Value {
	inputs := make([]*tape.Value, len(profile))
	for i, set := range a.sets {
		inputs[i] = set.Crowd.Broadcast(profile[i], set.Size())
	}
	var s *bestResponseSearch
	return a.batch.Call(inputs, []tape.Shape{{Size: 1}}, func(round int, in, out []tape.Array) (err error) {
		if s == nil {
			if s, err = newBestResponseSearch(a); err != nil {
				return err
			}
		}
		for lane := range a.batch.ReplicateCount() {
			s.lane, s.round, s.profile = lane, round, tape.CopyRows(in, lane)
			if gap, isKnown := s.estimateGap(); isKnown { // otherwise the previous estimate remains
				out[0].Data[lane] = gap
			}
		}
		return nil
	})[0]
}

// A bestResponseSearch finds best responses with probe requests, one replicate at a time. It enumerates the
// choices of a finite player, and uses compass search for a continuous one.
type bestResponseSearch struct {
	*arena
	playerSpaces []playerSpace
	lane, round  int
	profile      [][]float64
}

// A playerSpace describes one player's action set.
type playerSpace struct {
	hasMixedStrategy bool
	gridPoints       []tape.Array // nil unless the actions are grid points
	indexInGroup     int
	*setProjector
}

// A setProjector projects points onto the action sets of a group.
type setProjector struct {
	point   *tape.Var
	width   tape.Array
	project *tape.Program
}

// A trial is a unilateral deviation by player. For a finite player, action is the index of a choice, or nil for
// its current mixed strategy.
type trial struct {
	player int
	action []float64
	payoff float64 // NaN if every reply was lost
}

func newBestResponseSearch(a *arena) (*bestResponseSearch, error) {
	// The sets are opened again, since a batch cannot run one program inside another.
	b := tape.NewBatch(tape.Options{Seed: a.batch.Options().Seed, Replicates: 1})
	baseArena, err := a.BaseGame.Open(b)
	if err != nil {
		return nil, err
	}
	s := &bestResponseSearch{arena: a}
	for i, set := range baseArena.Sets() {
		playerSet := playerSpace{hasMixedStrategy: a.hasMixedStrategy(i)}
		if !playerSet.hasMixedStrategy {
			playerSet.setProjector = newSetProjector(set)
		} else if featureSource, onGrid := baseArena.(game.FeatureSource); onGrid && a.getChoices(i) == nil {
			for _, values := range featureSource.ActionFeatures(i) {
				playerSet.gridPoints = append(playerSet.gridPoints, values.Array())
			}
		}
		for playerSet.indexInGroup = range set.Crowd.PlayerCount() {
			s.playerSpaces = append(s.playerSpaces, playerSet)
		}
	}
	return s, nil
}

func newSetProjector(set *space.Set) *setProjector {
	low, high := set.Bounds()
	c := &setProjector{point: set.Var(set.Centre()), width: high.Sub(low).Array()}
	c.project = set.Crowd.Batch().Record(func() { c.point.Set(set.Nearest(c.point.Get())) })
	return c
}

// stepAlongAxis moves from by stepSize times the range of axis, and projects the result onto the player's set.
func (s playerSpace) stepAlongAxis(from []float64, axis int, stepSize float64) []float64 {
	to := slices.Clone(from)
	to[axis] += stepSize * s.width.At(s.indexInGroup, axis, 0)
	s.point.Edit(func(a tape.Array) { a.WritePlayer(to, s.indexInGroup, 0) })
	_ = s.project.Run(1, 1) // only a Go callback can fail, and the program has none
	return s.point.Array().ReadPlayer(to, s.indexInGroup, 0)
}

func (s *bestResponseSearch) estimateGap() (gap float64, isKnown bool) {
	baseline := make([]trial, len(s.playerSpaces))
	for player, playerSet := range s.playerSpaces {
		if baseline[player].player = player; !playerSet.hasMixedStrategy {
			baseline[player].action = s.profile[player]
		}
	}
	best := slices.Clone(s.evaluateTrials(baseline, "search"))
	for level := range stepHalvingCount + 1 {
		for _, t := range s.evaluateTrials(s.listNeighbours(best, level), "search") {
			if t.payoff > best[t.player].payoff || math.IsNaN(best[t.player].payoff) {
				best[t.player] = t
			}
		}
	}
	// The maximum of noisy trials is biased upwards, so it is re-evaluated with independent draws.
	final := s.evaluateTrials(slices.Concat(baseline, best), "check")
	for player := range s.playerSpaces {
		if gain := final[len(s.playerSpaces)+player].payoff - final[player].payoff; !math.IsNaN(gain) {
			gap, isKnown = max(gap, gain), true
		}
	}
	return gap, isKnown
}

func (s *bestResponseSearch) listNeighbours(best []trial, level int) (trials []trial) {
	for player, playerSet := range s.playerSpaces {
		for axis := range s.profile[player] {
			if playerSet.hasMixedStrategy && level == 0 {
				trials = append(trials, trial{player: player, action: []float64{float64(axis)}})
			}
			for _, sign := range []float64{-1, 1} {
				if playerSet.hasMixedStrategy {
					break
				} else if to := playerSet.stepAlongAxis(best[player].action, axis, math.Ldexp(sign, -level)); !slices.Equal(to, best[player].action) {
					trials = append(trials, trial{player: player, action: to})
				}
			}
		}
	}
	return trials
}

// evaluateTrials sets the mean payoff of each trial, with common random numbers keyed by purpose.
func (s *bestResponseSearch) evaluateTrials(trials []trial, purpose string) []trial {
	sums, counts := make([]float64, len(trials)), make([]float64, len(trials))
	for first, total := 0, len(trials)*s.ProbeCount; first < total; {
		end := min(first+max(maxActionsPerExchange/s.playerCount, 1), total)
		for i := first; i < end; i++ {
			s.addProbeRequest(trials[i/s.ProbeCount], s.getRoundKey(s.lane, s.round).For(purpose).With(uint64(i%s.ProbeCount)))
		}
		s.session.exchangeRequests(s.Timeout, func(i int, r *reply) error {
			if r.Rewards == nil {
				return nil
			}
			t, err := (first+i)/s.ProbeCount, checkLength("rewards", r.Rewards, s.playerCount, "player")
			if err == nil && r.Rewards[trials[t].player] != nil {
				sums[t], counts[t] = sums[t]+*r.Rewards[trials[t].player], counts[t]+1
			}
			return err
		})
		first = end
	}
	for t := range trials {
		trials[t].payoff = sums[t] / counts[t]
	}
	return trials
}

func (s *bestResponseSearch) addProbeRequest(t trial, key random.Key) {
	r := s.beginRequest("play", s.lane, s.round, key)
	r.addKey("actions").addList(s.playerCount, func(player int) {
		playerSet, action := s.playerSpaces[player], s.profile[player]
		if player == t.player && t.action != nil {
			action = t.action
		} else if playerSet.hasMixedStrategy {
			action = []float64{float64(key.With(uint64(player)).SampleIndex(action))}
		}
		playerSet.addAction(r, action)
	})
	r.addKey("probe").addRaw("true")
}

// addAction adds an action or the index of a choice to r. An index on a grid becomes the coordinates of its point.
func (s playerSpace) addAction(r *requestBuilder, action []float64) {
	if s.gridPoints == nil {
		r.addNumbers(action)
	} else {
		r.addList(len(s.gridPoints), func(k int) { r.addNumber(s.gridPoints[k].At(s.indexInGroup, int(action[0]), 0)) })
	}
}
