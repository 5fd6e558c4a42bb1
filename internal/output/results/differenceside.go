package results

import (
	"maps"
	"path/filepath"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
)

// Side describes one of the compared results.
type Side struct {
	Directory string         `json:"directory"`
	Command   string         `json:"command"`
	Name      string         `json:"name"`
	Status    certify.Status `json:"status"`
	Gap       *certify.Gap   `json:"gap"` // nil for a sweep

	grid    sweep.Grid
	metrics game.Table // with the swept keys, and then metricColumns
	tables  []game.Table
}

// metricColumns are those of cells.csv that a comparison reads.
var metricColumns = []string{"metric", "mean", "ci_low", "ci_high"}

func readSide(path string) (side Side, err error) {
	directory := &OutputDir{Path: path}
	outcome, err := directory.readSummaryAndTables()
	if err != nil {
		return side, err
	}
	var header Header
	side.metrics.Columns = metricColumns
	switch o := outcome.(type) {
	case *Run:
		header, side.Status, side.Gap, side.metrics.Rows = o.Header, o.Status, o.Gap, o.tabulateMeans()
		side.tables = slices.Concat(o.Tables, tabulateProfile(o.ListGroups(), o.Profile))
	case *Solution:
		header, side.Status, side.Gap = o.Header, o.Status, getFiniteGap(o.Gap)
		side.tables = slices.Concat(o.Tables, tabulateProfile(o.Players, o.Profile))
		for _, m := range o.ListMetrics() {
			side.metrics.Rows = append(side.metrics.Rows, []any{m.Name, m.Value, "", ""})
		}
	case *Study:
		header, side.Status, side.grid = o.Header, o.Status, o.Grid
	case *SolutionSweep:
		header, side.Status, side.grid = o.Header, o.Status, o.Grid
	default:
		return side, game.NewInputError("", "%s holds a comparison; give the results of run or solve", path)
	}
	if side.Directory, side.Command, side.Name = path, header.Command, header.Name; side.grid == nil {
		return side, nil
	}
	tables, err := directory.readTables(append([]string{"cells"}, header.TableNames...))
	if err != nil {
		return side, err
	}
	side.metrics, side.tables = tables[0], tables[1:]
	for _, column := range slices.Concat(side.grid.Paths(), metricColumns) {
		if !slices.Contains(side.metrics.Columns, column) {
			return side, game.NewInputError("", "%s has no column %q", filepath.Join(path, cellsFile), column)
		}
	}
	return side, nil
}

// ListGroups returns the groups of r.Players.
func (r *Run) ListGroups() (groups []Group) {
	for _, player := range r.Players {
		groups = append(groups, player.Group)
	}
	return groups
}

// tabulateMeans returns a row of metricColumns for each metric, payoff and regret.
func (r *Run) tabulateMeans() (rows [][]any) {
	for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
		m := r.Metrics[name]
		rows = append(rows, []any{name, float64(m.Mean), toOptionalCell(m.CILow), toOptionalCell(m.CIHigh)})
	}
	for _, p := range r.Players {
		rows = append(rows, []any{metric.PayoffPrefix + p.Name, float64(p.Payoff), "", ""}, []any{metric.RegretPrefix + p.Name, float64(p.Regret), "", ""})
	}
	return rows
}

// alignSweeps returns the swept keys that both sides have. A side without a sweep is first repeated for each cell of the other.
func alignSweeps(before, after *Side) ([]string, error) {
	switch {
	case before.grid == nil && after.grid != nil:
		before.repeatForCells(after.grid)
	case after.grid == nil && before.grid != nil:
		after.repeatForCells(before.grid)
	}
	keys, otherKeys := before.grid.Paths(), after.grid.Paths()
	if !slices.Equal(slices.Sorted(slices.Values(keys)), slices.Sorted(slices.Values(otherKeys))) {
		return nil, game.NewInputError("", "%s sweeps %q and %s sweeps %q; two sweeps can be compared only over the same keys", before.Directory, keys, after.Directory, otherKeys)
	}
	return keys, nil
}

func (s *Side) repeatForCells(grid sweep.Grid) {
	repeat := func(t game.Table) game.Table {
		repeated := game.Table{Name: t.Name, Columns: slices.Concat(grid.Paths(), t.Columns)}
		for cell := range grid.CellCount() {
			var keys []any
			for _, label := range grid.Labels(cell) {
				keys = append(keys, parseCell(label))
			}
			for _, row := range t.Rows {
				repeated.Rows = append(repeated.Rows, slices.Concat(keys, row))
			}
		}
		return repeated
	}
	s.grid, s.metrics = grid, repeat(s.metrics)
	for i, t := range s.tables {
		s.tables[i] = repeat(t)
	}
}
