package engine

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// maxPathEntries limits the entries of a profile that a path holds.
const maxPathEntries = 8

// hasDensePath reports whether the batch samples the path in many more of the early rounds, which it
// does only if the path holds the complete profile.
func hasDensePath(state *stage.State) bool {
	return state.ClosePath && state.HasFirstReplicate() && state.EntryCount <= maxPathEntries
}

// findNextPathRound returns the round after round that a dense path or an orbit needs, or 0. Such rounds are near
// enough to each other for a line through them to follow a cycle.
func findNextPathRound(round int) int {
	const lastDenseRound, spacingDivisor = 2000, 100
	if round >= lastDenseRound {
		return 0
	}
	return round + max(round/spacingDivisor, 1)
}

// updateFirstReplicateAnswer extends the path of the experiment's first replicate, and completes answer if hasEnded.
func updateFirstReplicateAnswer(answer *stage.Answer, r *recording, round int, hasEnded bool) error {
	strategies, err := r.meters.readProfile(round)
	if err != nil {
		return err
	}
	appendPathRow(&answer.Path, r.state.FindLastRound(0, round), r.state.Groups, strategies, r.meters.lastPlayArrays)
	if !hasEnded {
		return nil
	}
	answer.Metrics = r.meters.metricNames()
	answer.Gap = r.meters.main.LabelGap(r.meters.main.AppendMetrics(nil, 0)[0])
	if source := r.state.Capabilities.TableSource; source != nil {
		answer.Tables = source.BuildResultTables(strategies)
	}
	if answer.ProfileIs = "last"; isAnswerAverage(r.state) || hasAveragedStrategy(r.state) {
		answer.ProfileIs = "average"
	}
	if slices.ContainsFunc(answer.Tables, func(t game.Table) bool { return t.IsAnswer }) {
		answer.Path = rundata.Path{}
	} else {
		answer.Profile = tape.CopyRows(strategies, 0)
	}
	answer.Widths = measureSetWidths(r.state)
	for _, s := range r.stages { // last, since a stage may run a program, which invalidates strategies
		if err := s.AddToFinalAnswer(answer, round); err != nil {
			return err
		}
	}
	return nil
}

// updateMeanCells gives each of ended its cells of the game's table of means, if there is one.
func updateMeanCells(r *recording, round int, ended []*diagnosis.Tracker) error {
	source := r.state.Capabilities.MeanTableSource
	if source == nil {
		return nil
	}
	strategies, err := r.meters.readProfile(round)
	if err != nil {
		return err
	}
	for _, t := range ended {
		t.MeanCells = source.ComputeMeanCells(strategies, t.Lane)
	}
	return nil
}

// measureSetWidths returns the Widths of a [stage.Answer].
func measureSetWidths(state *stage.State) [][]float64 {
	widths := make([][]float64, len(state.GroupStates))
	for i, g := range state.GroupStates {
		if !g.Set.IsContinuous() || !g.Set.Width().IsConstant() {
			continue
		}
		a := g.Set.Width().Array()
		widths[i] = make([]float64, g.Set.Size())
		for k := range widths[i] {
			for p := range a.Players {
				widths[i][k] = max(widths[i][k], a.At(p, k, 0))
			}
		}
	}
	return widths
}

// hasAveragedStrategy reports whether some learner's own strategy is an average.
func hasAveragedStrategy(state *stage.State) bool {
	return slices.ContainsFunc(state.GroupStates, func(g *stage.GroupState) bool {
		averager := g.Capabilities.IterateAverager
		return averager != nil && averager.IsAveraged()
	})
}

// appendPathRow adds a row to path, unless it has one for round. lastPlay may be empty.
func appendPathRow(path *rundata.Path, round int, groups []game.Group, profile, lastPlay []tape.Array) {
	if len(path.Rounds) > 0 && path.Rounds[len(path.Rounds)-1] == round {
		return
	}
	rowStart := len(path.Values)
	appendEntries := func(strategies []tape.Array, suffix string) {
		entryCount := 0
		for i, g := range groups[:len(strategies)] {
			for player := 0; player < g.Players && entryCount < maxPathEntries; player++ {
				for k := 0; k < g.ComponentCount() && entryCount < maxPathEntries; k++ {
					if entryCount++; path.Rounds == nil {
						path.Names = append(path.Names, g.ComponentLabel(player, k)+suffix)
					}
					path.Values = append(path.Values, strategies[i].At(player, k, 0))
				}
			}
		}
	}
	appendEntries(profile, "")
	appendEntries(lastPlay, rundata.LastPlaySuffix)
	path.Rounds, path.Values = append(path.Rounds, round), path.Values[:rowStart+len(path.Names)] // an action set may have grown
}
