package engine

import (
	"math"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/diagnosis"
)

// findStableRound returns the round in which the replicate ends unless one of its greedy actions changes first.
func (m *monitor) findStableRound(t *diagnosis.Tracker) int {
	if m.setup.StableRounds == 0 {
		return math.MaxInt
	}
	return m.batch.recording.state.FindLastChange(t.Lane) + m.setup.StableRounds
}

// isStable reports whether no greedy action of the replicate has changed in the last StableRounds rounds.
func (m *monitor) isStable(t *diagnosis.Tracker) bool { return m.findStableRound(t) <= m.batch.round }

// findFirstStableRound returns the earliest round in which a running replicate may become stable. Play pauses there, so
// that each replicate ends in its own round at no cost to the rounds before.
func (m *monitor) findFirstStableRound() int {
	round := math.MaxInt
	if m.setup.StableRounds > 0 {
		for _, t := range m.running {
			round = min(round, m.findStableRound(t))
		}
	}
	return round
}

// markIfStable gives a replicate that ended stable, with a gap that is not negligible, the status that says so.
func (m *monitor) markIfStable(t *diagnosis.Tracker) {
	if m.isStable(t) && t.Trend.Status != certify.Converged && t.Failure == "" {
		t.Trend.Status, t.Trend.Basis = certify.Stalled, certify.BasisStability
	}
}

// selectLanes lets the calls of the next programs skip all replicates but those of trackers.
func (m *monitor) selectLanes(trackers []*diagnosis.Tracker) {
	if selection := m.batch.recording.state.Selection; selection != nil {
		selection.Lanes = selection.Lanes[:0]
		for _, t := range trackers {
			selection.Lanes = append(selection.Lanes, t.Lane)
		}
	}
}
