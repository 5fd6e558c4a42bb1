package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// IsFigureInput reports whether only figures read the named table.
func IsFigureInput(tableName string) bool {
	return getTableStyle(tableName).Visibility == plot.FiguresOnly
}

func (r layoutLimits) buildDifferencePage(d *results.Difference) page {
	p := page{Name: d.Name, Status: d.Status, Verdict: "Compared", Reason: appendFinalPeriod(d.Reason)}
	if d.Status != certify.Converged {
		p.Advice = "Not both results converged, so a change may be one of progress, and not of equilibrium."
	}
	p.Facts = []fact{{"before", describeSide(d.Before)}, {"after", describeSide(d.After)}}
	p.Tables = []textTable{r.buildMetricChangeTable(d)}
	for _, change := range d.TableChanges {
		p.Tables = append(p.Tables, r.buildChangeTable(d, change))
	}
	return p
}

func describeSide(s results.Side) string {
	text := fmt.Sprintf("%s: %s of %s, %s", s.Directory, s.Command, s.Name, s.Status)
	if s.Gap != nil {
		text += ", gap " + formatWithAccuracyKind(s.Gap.Value, s.Gap.Kind)
	}
	return text
}

// toDisplayCell returns x, or nil for NaN.
func toDisplayCell(x results.Number) any {
	if math.IsNaN(float64(x)) {
		return nil
	}
	return float64(x)
}

func (r layoutLimits) buildMetricChangeTable(d *results.Difference) textTable {
	t := textTable{Title: "Metrics", Columns: []string{"metric", "before", "after", "change", "%"}}
	shown := slices.DeleteFunc(slices.Clone(d.Metrics), func(m results.MetricChange) bool {
		return math.IsNaN(float64(m.Change)) || r.compact && metricDefinitions.IsMinor(m.Metric, nil)
	})
	shown = shown[:min(len(shown), 2*r.maxRows)]
	hasMargins := slices.ContainsFunc(shown, func(m results.MetricChange) bool { return m.Margin > 0 })
	if hasMargins {
		t.Columns = append(t.Columns, "± (95%)")
	}
	for _, m := range shown {
		row := []any{strings.Join(append(slices.Clone(m.Cell), m.Metric), ", "), float64(m.Before), float64(m.After), float64(m.Change), toDisplayCell(100 * m.RelativeChange), toDisplayCell(m.Margin)}
		t.addRow(row[:len(t.Columns)]...)
	}
	t.noteOmittedRows(len(d.Metrics)-len(shown), results.MetricsTable+".csv")
	return t
}

// rankedChanges lists the rows of a table of differences in which one column changed, the largest change first.
type rankedChanges struct {
	plot.Frame
	column  string
	rows    []int
	changes []float64 // by row of the frame
}

// outcomeColumns are shown in preference to the columns before them, which may be inputs such as a capacity.
var outcomeColumns = []string{"flow", "price", "output", "profit"}

// rankChanges selects the most telling column that changed. It returns no rows if there is none.
func rankChanges(d *results.Difference, change results.TableChange) (ranked rankedChanges) {
	for _, c := range change.MaxChanges {
		isPreferred := slices.Contains(outcomeColumns, c.Column) && !slices.Contains(outcomeColumns, ranked.column)
		if (c.Change > 0 || change.AddedRowCount+change.RemovedRowCount > 0) && (ranked.column == "" || isPreferred) {
			ranked.column = c.Column
		}
	}
	columns := slices.Concat(change.Keys, []string{ranked.column + plot.BeforeSuffix, ranked.column + plot.AfterSuffix})
	frame, found := plot.Input{Tables: d.Tables}.FindTable(change.Name, columns...)
	if !found {
		return ranked
	}
	ranked.Frame, ranked.changes = frame, frame.GetChanges(ranked.column)
	for row, value := range ranked.changes {
		if math.Abs(value) > 0 {
			ranked.rows = append(ranked.rows, row)
		}
	}
	slices.SortStableFunc(ranked.rows, func(i, j int) int { return cmp.Compare(math.Abs(ranked.changes[j]), math.Abs(ranked.changes[i])) })
	return ranked
}

// getCells returns the cells of row in the named columns.
func (c rankedChanges) getCells(row int, columns ...string) (cells []any) {
	for _, name := range columns {
		cells = append(cells, c.Rows[row][slices.Index(c.Columns, name)])
	}
	return cells
}

func (r layoutLimits) buildChangeTable(d *results.Difference, change results.TableChange) textTable {
	t := textTable{Title: fmt.Sprintf("%s: %s of %s changed", capitalize(formatSnakeCaseAsWords(change.Name)), plot.FormatInteger(change.ChangedRowCount), plot.FormatCount(change.RowCount, "row"))}
	if change.AddedRowCount+change.RemovedRowCount > 0 {
		t.Title += fmt.Sprintf(", %d added, %d removed", change.AddedRowCount, change.RemovedRowCount)
	}
	ranked := rankChanges(d, change)
	if ranked.rows == nil {
		return t
	}
	t.Columns = slices.Concat(change.Keys, []string{ranked.column + " before", "after", "change"})
	for _, row := range ranked.rows[:min(len(ranked.rows), r.maxRows/2)] {
		cells := ranked.getCells(row, slices.Concat(change.Keys, []string{ranked.column + plot.BeforeSuffix, ranked.column + plot.AfterSuffix})...)
		t.addRow(append(cells, ranked.changes[row])...)
	}
	t.noteOmittedRows(len(ranked.rows)-len(t.Rows), change.Name+".csv")
	return t
}

// buildDifferenceFigures returns the families' figures, and then the largest changes of each table.
func buildDifferenceFigures(d *results.Difference) (figures []plot.Figure) {
	const maxPoints = 15
	for _, family := range catalog.Families {
		if family.BuildDifferenceFigures != nil {
			figures = append(figures, family.BuildDifferenceFigures(plot.Input{Tables: d.Tables})...)
		}
	}
	for _, change := range d.TableChanges {
		ranked := rankChanges(d, change)
		if ranked.rows == nil {
			continue
		}
		f := plot.Figure{
			Name: change.Name + "-changes", Title: "Largest changes in " + formatSnakeCaseAsWords(change.Name), Caption: "After minus before. A row that one side lacks counts as 0 there.",
			X: plot.Axis{Label: "change in " + formatSnakeCaseAsWords(ranked.column), Include: []float64{0}}, Y: plot.Axis{Label: strings.Join(change.Keys, ", ")},
		}
		points := plot.Mark{Kind: plot.Points}
		for i, row := range ranked.rows[:min(len(ranked.rows), maxPoints)] {
			var labels []string
			for _, cell := range ranked.getCells(row, change.Keys...) {
				labels = append(labels, plot.ToString(cell))
			}
			f.Y.Categories = append(f.Y.Categories, cmp.Or(strings.Join(labels, ", "), fmt.Sprint("row ", row+1)))
			points.AddPoint(ranked.changes[row], float64(i))
		}
		zeroLine := plot.Mark{Kind: plot.Line, Background: true, Thin: true, X: []float64{0, 0}, Y: []float64{-0.5, float64(len(points.X)) - 0.5}}
		f.Panels = plot.SinglePanel(zeroLine, points)
		figures = append(figures, f)
	}
	return figures
}
