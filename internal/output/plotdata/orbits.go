package plotdata

import (
	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
)

// The tables of a run from random starts. Both have the columns replicate, round and cluster, and then one for each entry of the profile.
const (
	// OrbitTable has the last play of the first replicates, round by round.
	OrbitTable = "orbits"
	// BasinTable has the starts of many replicates, in round 0. A run without clusters has none.
	BasinTable = "basins"
	// FirstEntryColumn is the index of the column of the profile's first entry.
	FirstEntryColumn = 3
)

// maxBasinRows is about as many points as a panel can show apart.
const maxBasinRows = 4000

// BuildRunTables returns the tables of [BuildTables] for a run, and its orbits and basins.
func BuildRunTables(e settle.Experiment, result *settle.Result) []game.Table {
	path := result.Path
	if result.Replicates[0].Orbit.Rounds != nil { // the vector field surrounds all the orbits
		path = rundata.Path{}
		for _, replicate := range result.Replicates {
			path.Rounds, path.Values = append(path.Rounds, replicate.Orbit.Rounds...), append(path.Values, replicate.Orbit.Values...)
		}
	}
	return append(BuildTables(e.Game, e.Seed, path), buildOrbitTables(e.Game, result)...)
}

// buildOrbitTables returns the orbits and the basins of a run, if it recorded orbits.
func buildOrbitTables(g game.Game, result *settle.Result) []game.Table {
	if result.Replicates[0].Orbit.Rounds == nil {
		return nil
	}
	columns := []string{"replicate", "round", "cluster"}
	for _, group := range g.Groups() {
		for entry := range group.Players * group.ComponentCount() {
			columns = append(columns, group.ComponentLabel(entry/group.ComponentCount(), entry%group.ComponentCount()))
		}
	}
	labels := make([]string, len(result.Replicates))
	for _, cluster := range result.Clusters {
		for _, replicate := range cluster.Replicates {
			labels[replicate] = cluster.Label
		}
	}
	appendRow := func(t *game.Table, replicate, round int, entries []float64) {
		row := append(make([]any, 0, len(columns)), replicate, round, labels[replicate])
		for _, x := range entries {
			row = append(row, x)
		}
		t.Rows = append(t.Rows, row)
	}
	orbits, basins := game.Table{Name: OrbitTable, Columns: columns}, game.Table{Name: BasinTable, Columns: columns}
	for i, replicate := range result.Replicates[:min(len(result.Replicates), maxBasinRows)] {
		for row, round := range replicate.Orbit.Rounds {
			appendRow(&orbits, i, round, replicate.Orbit.Row(row))
		}
		appendRow(&basins, i, 0, replicate.Start)
	}
	if result.Clusters == nil {
		return []game.Table{orbits}
	}
	return []game.Table{orbits, basins}
}
