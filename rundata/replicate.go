// Package rundata defines the plain data that a run produces: the record of each replicate, the path of
// the first one, and progress reports.
//
// Archives store these structs by field name, so a renamed field needs a tag that keeps the stored name.
package rundata

import (
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
)

// MaxProfileEntries limits the numbers in the answers of all the replicates together, if there are several.
const MaxProfileEntries = 1 << 27

// Replicate is one independent run of the experiment.
type Replicate struct {
	Rounds int
	Trend  certify.Trend
	// PayoffStats has an entry for each group.
	PayoffStats []PayoffStats `cbor:"Earnings"`
	Trace       Trace
	// Deviation is set if play stopped at a stationary point that is no equilibrium.
	Deviation *certify.Deviation
	// Failure is set if play ended at a profile that has no finite payoffs, and says why it has none.
	Failure string
	// MeanCells holds its part of the table that has [game.Table.IsMean].
	MeanCells []float64 `cbor:",omitempty"`
	// Profile is the answer, by player and then component. It is nil where the players find their choices as they play,
	// beyond [MaxProfileEntries], and in work that a release without it stored. Start is the first profile, if that is random.
	Profile, Start []float64 `cbor:"-"`
	// Orbit is the path of the last play from a random start, in the first replicates of a game of a few entries.
	Orbit Trace `cbor:",omitzero"`
}

// PayoffStats holds means over a group's players and the rounds.
type PayoffStats struct {
	Name   string  `json:"name"`
	Payoff float64 `json:"payoff"`
	// Regret is what the best fixed action in hindsight would have added.
	Regret float64 `json:"regret"`
	// SwapRegret is what replacing each choice by its best substitute would have added. It is measured
	// in finite games, and PayoffKind labels it.
	SwapRegret *float64  `json:"swap_regret,omitzero"`
	PayoffKind game.Kind `json:"payoff_kind"`
	RegretKind game.Kind `json:"regret_kind"`
}

// AverageTables returns tables, with the mean of the replicates' MeanCells in each that has [game.Table.IsMean].
func AverageTables(tables []game.Table, replicates []Replicate) []game.Table {
	tables = slices.Clone(tables)
	for i, table := range tables {
		if !table.IsMean {
			continue
		}
		cellIndex := 0
		tables[i].Rows = nil
		for _, row := range table.Rows {
			row = slices.Clone(row)
			for column := range row {
				if _, isNumber := row[column].(float64); isNumber {
					sum := 0.0
					for _, replicate := range replicates {
						sum += replicate.MeanCells[cellIndex]
					}
					row[column], cellIndex = sum/float64(len(replicates)), cellIndex+1
				}
			}
			tables[i].Rows = append(tables[i].Rows, row)
		}
	}
	return tables
}

// CollectFinalValues returns the last value of metric in each replicate, and whether metric is among
// metricNames, which name the columns of the traces.
func CollectFinalValues(replicates []Replicate, metricNames []string, metric string) ([]float64, bool) {
	column := slices.Index(metricNames, metric)
	if column < 0 {
		return nil, false
	}
	values := make([]float64, len(replicates))
	for i, replicate := range replicates {
		values[i] = replicate.Trace.Last()[column]
	}
	return values, true
}
