package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/numeric/powerlaw"
	"example.com/settle.git/internal/output/plot"
)

// checkRateSettings refuses a fit or a reference line in a chart that has no curves.
func (c *chart) checkRateSettings() error {
	key := "fit"
	if c.ReferenceSlopes != nil {
		key = "reference"
	} else if !c.FitsSlopes {
		return nil
	}
	if c.y.shown != nil || !c.isByRound() && (c.x.numbers == nil || slices.Min(c.x.numbers) <= 0) {
		return c.Errorf(key, "needs curves against the round, or against a swept key whose values are positive numbers")
	}
	return nil
}

// addRateLines puts f on log scales with the requested fits and reference lines, if there are any.
func (c *chart) addRateLines(f *plot.Figure) {
	if !c.FitsSlopes && c.ReferenceSlopes == nil {
		return
	}
	f.X.Scale, f.Y.Scale = plot.Log, plot.Log
	references := make([][]plot.Mark, len(f.Panels))
	for i, panel := range f.Panels {
		references[i] = c.buildReferenceLines(panel.Marks)
	}
	if c.FitsSlopes {
		c.addFittedLines(f.Panels)
	}
	for i := range f.Panels {
		f.Panels[i].Marks = append(f.Panels[i].Marks, references[i]...)
	}
	switch {
	case !c.FitsSlopes:
	case c.FitRange != nil:
		f.Caption += fmt.Sprintf(" Slopes are least-squares fits from %g to %g.", c.FitRange[0], c.FitRange[1])
	case c.isByRound():
		f.Caption += " Slopes are least-squares fits over the later half of the log axis, above rounding error."
	default:
		f.Caption += " Slopes are least-squares fits."
	}
	f.Caption = strings.TrimSpace(f.Caption)
}

func (c *chart) fitCurve(curve plot.Mark) (powerlaw.Line, bool) {
	const minPointCount = 2
	switch {
	case c.FitRange != nil:
		return powerlaw.Fit(curve.X, curve.Y, c.FitRange[0], c.FitRange[1], minPointCount)
	case c.isByRound():
		return powerlaw.FitConvergence(curve.X, curve.Y)
	}
	return powerlaw.Fit(curve.X, curve.Y, 0, math.Inf(1), minPointCount)
}

// addFittedLines adds a fitted line to each curve, and its slope to the curve's legend entry. All panels share one legend, so
// an entry lists a slope for each panel.
func (c *chart) addFittedLines(panels []plot.Panel) {
	slopesBySeries := map[string][]string{}
	for i := range panels {
		for _, curve := range panels[i].Marks {
			slope := "none"
			if line, ok := c.fitCurve(curve); ok {
				label := "fitted slope " + strconv.FormatFloat(line.Slope, 'g', -1, 64) // which only the CSV file shows
				slope, panels[i].Marks = formatSlope(fmt.Sprintf("%.2f", line.Slope)), append(panels[i].Marks, plot.Mark{
					Series: curve.Series, Thin: true, Labels: []string{label, label},
					X: []float64{line.From, line.To}, Y: []float64{line.Evaluate(line.From), line.Evaluate(line.To)},
				})
			}
			slopesBySeries[curve.Series] = append(slopesBySeries[curve.Series], slope)
		}
	}
	for _, panel := range panels {
		for k, m := range panel.Marks {
			panel.Marks[k].Series = strings.TrimPrefix(m.Series+", slope "+strings.Join(slopesBySeries[m.Series], " | "), ", ")
		}
	}
}

// lineClearance is the factor by which a reference line lies above the curves.
const lineClearance = 2

// buildReferenceLines returns a line of each requested slope. It spans the later half of the log axis or else the range of the
// fit, and begins above the highest of curves.
func (c *chart) buildReferenceLines(curves []plot.Mark) (lines []plot.Mark) {
	from, to, height := math.Inf(1), 0.0, 0.0
	for _, curve := range curves {
		for _, x := range curve.X {
			from, to = min(from, x), max(to, x)
		}
	}
	if c.FitRange != nil {
		from, to = max(from, c.FitRange[0]), min(to, c.FitRange[1])
	} else if c.isByRound() {
		from = math.Sqrt(to)
	}
	for _, curve := range curves {
		if i, _ := slices.BinarySearch(curve.X, from); i < len(curve.X) && curve.Y[i] > height && !math.IsInf(curve.Y[i], 1) {
			height = curve.Y[i]
		}
	}
	for _, slope := range c.ReferenceSlopes {
		if height > 0 && from < to {
			lines = append(lines, plot.Mark{
				Series: "reference slope " + formatSlope(strconv.FormatFloat(slope, 'g', 3, 64)),
				X:      []float64{from, to}, Y: []float64{lineClearance * height, lineClearance * height * math.Pow(to/from, slope)},
			})
		}
	}
	return lines
}

// formatSlope gives a number a typographic minus sign.
func formatSlope(number string) string { return strings.Replace(number, "-", "−", 1) }
