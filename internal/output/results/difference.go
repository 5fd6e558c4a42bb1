package results

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
)

// MetricsTable names the table of a [Difference] that has its metrics.
const MetricsTable = "metrics"

// Difference is the outcome of comparing two results directories. A change is the value after minus the value before.
type Difference struct {
	Header
	// Status is converged if both sides are, and otherwise the status of a side that is not.
	Status certify.Status `json:"status"`
	Reason string         `json:"reason"`
	Before Side           `json:"before"`
	After  Side           `json:"after"`
	// Metrics has the rows of the table [MetricsTable].
	Metrics []MetricChange `json:"metrics"`
	// TableChanges describes each of the other tables that was compared.
	TableChanges []TableChange `json:"table_changes"`
	Tables       []game.Table  `json:"-"`
}

// MetricChange compares a metric's mean over the replicates. A value that one side lacks is NaN.
type MetricChange struct {
	Cell           []string `json:"cell,omitempty"` // the value of each swept key
	Metric         string   `json:"metric"`
	Before         Number   `json:"before"`
	After          Number   `json:"after"`
	Change         Number   `json:"change"`
	RelativeChange Number   `json:"relative_change"`
	// Margin is the half-width of the change's 95% interval, if the sides are independent. It is NaN without replicates.
	Margin Number `json:"margin"`
}

// CompareDirectories returns the differences between the results at two paths. The tables for which isFigureInput is true
// are merged instead. Its error is a [game.InputError].
func CompareDirectories(beforePath, afterPath string, isFigureInput func(tableName string) bool) (*Difference, error) {
	before, err := readSide(beforePath)
	if err != nil {
		return nil, err
	}
	after, err := readSide(afterPath)
	if err != nil {
		return nil, err
	}
	sweptKeys, err := alignSweeps(&before, &after)
	if err != nil {
		return nil, err
	}
	d := &Difference{Status: before.Status, Before: before, After: after}
	if d.Status == certify.Converged {
		d.Status = after.Status
	}
	d.compareMetrics(sweptKeys)
	notices := d.compareTables(sweptKeys, isFigureInput)
	d.Header = newHeader(compareCommand, filepath.Base(beforePath)+" to "+filepath.Base(afterPath), d.Tables)
	d.Notices, d.Reason = notices, d.formatReason()
	return d, nil
}

func (d *Difference) compareMetrics(sweptKeys []string) {
	keys := append(slices.Clone(sweptKeys), "metric")
	t := game.Table{Name: MetricsTable, Columns: slices.Concat(keys, []string{"before", "after", "change", "relative_change", "margin"})}
	pair := newTablePair(d.Before.metrics, d.After.metrics, keys)
	means, lows, highs := pair.findColumn("mean"), pair.findColumn("ci_low"), pair.findColumn("ci_high")
	for _, rows := range pair.matchRows() {
		before, after := means.getNumbers(rows)
		lowBefore, lowAfter := lows.getNumbers(rows)
		highBefore, highAfter := highs.getNumbers(rows)
		margin := math.NaN()
		for _, halfWidth := range []float64{(highBefore - lowBefore) / 2, (highAfter - lowAfter) / 2} {
			if math.IsNaN(margin) {
				margin = halfWidth
			} else if !math.IsNaN(halfWidth) {
				margin = math.Hypot(margin, halfWidth)
			}
		}
		row := pair.getKeyCells(rows)
		m := MetricChange{
			Metric: plot.ToString(row[len(sweptKeys)]), Before: Number(before), After: Number(after), Change: Number(after - before),
			RelativeChange: Number((after - before) / cmp.Or(math.Abs(before), math.NaN())), Margin: Number(margin),
		}
		for _, cell := range row[:len(sweptKeys)] {
			m.Cell = append(m.Cell, plot.ToString(cell))
		}
		for _, n := range []Number{m.Before, m.After, m.Change, m.RelativeChange, m.Margin} {
			row = append(row, toOptionalCell(&n))
		}
		d.Metrics, t.Rows = append(d.Metrics, m), append(t.Rows, row)
	}
	d.Tables = append(d.Tables, t)
}

// compareTables compares the tables that both sides have, and returns notices on what only one has.
func (d *Difference) compareTables(sweptKeys []string, isFigureInput func(tableName string) bool) (notices []string) {
	findTable := func(side Side, name string) (game.Table, bool) {
		i := slices.IndexFunc(side.tables, func(t game.Table) bool { return t.Name == name })
		if i < 0 {
			return game.Table{}, false
		}
		return side.tables[i], true
	}
	isVisited := map[string]bool{MetricsTable: true}
	for _, t := range slices.Concat(d.Before.tables, d.After.tables) {
		if isVisited[t.Name] {
			continue
		}
		isVisited[t.Name] = true
		before, hasBefore := findTable(d.Before, t.Name)
		after, hasAfter := findTable(d.After, t.Name)
		switch {
		case isFigureInput(t.Name):
			if t.Name == coordinateTable {
				d.Tables = append(d.Tables, mergeRows(before, after))
			}
		case !hasBefore:
			notices = append(notices, fmt.Sprintf("only %s has the table %s", d.After.Directory, t.Name))
		case !hasAfter:
			notices = append(notices, fmt.Sprintf("only %s has the table %s", d.Before.Directory, t.Name))
		default:
			privateValues, _ := findTable(d.Before, privateValueTable)
			table, change := newTablePair(before, after, selectKeyColumns(before, after, sweptKeys, privateValues)).buildDifference()
			d.Tables, d.TableChanges = append(d.Tables, table), append(d.TableChanges, change)
			if change.UnmatchedColumns != nil {
				notices = append(notices, fmt.Sprintf("in the table %s, only one side has the columns %q", t.Name, change.UnmatchedColumns))
			}
		}
	}
	return notices
}

// mergeRows returns the rows of before, followed by those of after whose first cell is new. Either may be the zero table.
func mergeRows(before, after game.Table) game.Table {
	if after.Name == "" {
		return before
	} else if !slices.Equal(before.Columns, after.Columns) {
		return after
	}
	isKnown := map[any]bool{}
	for _, row := range before.Rows {
		isKnown[row[0]] = true
	}
	before.Rows = slices.Concat(before.Rows, slices.DeleteFunc(slices.Clone(after.Rows), func(row []any) bool { return isKnown[row[0]] }))
	return before
}

func (d *Difference) formatReason() string {
	changedMetricCount, changedTableCount := 0, 0
	for _, m := range d.Metrics {
		if !isSameCell(float64(m.Before), float64(m.After)) {
			changedMetricCount++
		}
	}
	for _, t := range d.TableChanges {
		if t.ChangedRowCount+t.RemovedRowCount+t.AddedRowCount > 0 {
			changedTableCount++
		}
	}
	return fmt.Sprintf("%d of %s and %d of %s differ", changedMetricCount, plot.FormatCount(len(d.Metrics), "metric"), changedTableCount, plot.FormatCount(len(d.TableChanges), "table"))
}

// DescribeJob returns the job of the directory that holds d.
func (d *Difference) DescribeJob() Job {
	experiment := fmt.Appendf(nil, "before: %q\nafter: %q\n", d.Before.Directory, d.After.Directory)
	return Job{Name: d.Name, Command: compareCommand, Experiment: experiment, Fingerprint: "none", Compare: func(stored []byte) error {
		if !bytes.HasSuffix(stored, experiment) {
			return errors.New("which compares other directories")
		}
		return nil
	}}
}

// WriteJSON implements [Outcome].
func (d *Difference) WriteJSON(w io.Writer) error { return WriteJSON(w, d) }

func (d *Difference) listDetailFiles() []outputFile { return listTableFiles(d.Tables) }

func (d *Difference) isInterrupted() bool { return false }
