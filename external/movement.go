package external

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// EvaluateGap implements [game.GapEvaluator].
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	movement := a.recordMovement(profile)
	if a.ProbeCount == 0 {
		return game.Gap{Value: movement, Measure: game.Movement}, nil
	}
	return game.Gap{Value: a.recordGapSearch(profile), Measure: "nash", Kind: game.Estimate}, []game.Metric{{Name: game.Movement, Value: movement}}
}

// A snapshot holds each lane's profile at one round, with every entry normalised to its range.
type snapshot struct {
	round              int
	normalizedProfiles [][]float64
}

// recordMovement records the maximum difference between an entry of profile and its value at about half the
// current round, as a fraction of its range. It is 1 at the first measurement.
func (a *arena) recordMovement(profile game.Profile) *tape.Value {
	const minRoundRatio = 1.1 // between consecutive snapshots, which bounds their number
	normalized := make([]*tape.Value, len(profile))
	for i, set := range a.sets {
		low, high := set.Bounds()
		normalized[i] = set.Crowd.Broadcast(profile[i].Sub(low).Div(high.Sub(low).MaxScalar(space.MinDivisor)), set.Size())
	}
	var snapshots []snapshot
	return a.batch.Call(normalized, []tape.Shape{{Size: 1}}, func(round int, in, out []tape.Array) error {
		for len(snapshots) > 1 && 2*snapshots[1].round <= round {
			snapshots = snapshots[1:]
		}
		current := snapshot{round: round}
		for lane := range a.batch.ReplicateCount() {
			var entries []float64
			for _, row := range tape.CopyRows(in, lane) {
				entries = append(entries, row...)
			}
			current.normalizedProfiles, out[0].Data[lane] = append(current.normalizedProfiles, entries), 1
			if snapshots != nil {
				out[0].Data[lane] = floats.Distance(entries, snapshots[0].normalizedProfiles[lane], math.Inf(1))
			}
		}
		if snapshots == nil || float64(round) >= minRoundRatio*float64(snapshots[len(snapshots)-1].round) {
			snapshots = append(snapshots, current)
		}
		return nil
	})[0]
}
