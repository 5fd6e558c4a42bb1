package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guptarohit/asciigraph"

	"example.com/settle.git/internal/output/figure"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// WriteText writes the summary for a terminal.
func WriteText(w io.Writer, o results.Outcome) error {
	p := terminalLimits.buildPage(o)
	parts := []string{WrapText("", p.Verdict+": "+p.Reason)}
	if p.Advice != "" {
		parts[0] += WrapText("", p.Advice)
	}
	var facts strings.Builder
	for _, f := range p.Facts {
		facts.WriteString(WrapText(fmt.Sprintf("  %-10s ", f.Name), f.Text))
	}
	parts = append(parts, facts.String())
	for _, t := range p.Tables {
		parts = append(parts, t.String())
	}
	if run, ok := o.(*results.Run); ok && run.Gap != nil {
		if b := computeReplicateBand(run, 0, false); len(b.rounds) > 2 {
			parts = append(parts, plotGapAsText(b, run.Replicates))
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// WrapText wraps paragraph to the terminal width, with a hanging indent after label, which may be empty.
func WrapText(label, paragraph string) string {
	const width = 80
	var text strings.Builder
	line := []rune(label)
	indent := len(line)
	for word := range strings.FieldsSeq(paragraph) {
		if len(line) > indent && len(line)+utf8.RuneCountInString(word) > width {
			fmt.Fprintln(&text, string(line[:len(line)-1]))
			line = slices.Repeat([]rune{' '}, indent)
		}
		line = append(line, []rune(word+" ")...)
	}
	fmt.Fprintln(&text, strings.TrimRight(string(line), " "))
	return text.String()
}

// plotGapAsText draws the median gap against the logarithm of the round.
func plotGapAsText(b band, replicates int) string {
	const width, height, margin = 61, 8, 8
	last := float64(b.rounds[len(b.rounds)-1])
	x, y := figure.FitScale(plot.Axis{Scale: plot.Log, Limits: []float64{1, max(last, 10)}}), figure.FitScale(plot.Axis{Scale: plot.Auto}, b.middle)
	heights := make([]float64, 1+int(math.Round((width-1)*x.Normalize(last))))
	for column := range heights {
		round := math.Pow(max(last, 10), float64(column)/(width-1))
		after, _ := slices.BinarySearch(b.rounds, int(math.Ceil(round)))
		after = min(max(after, 1), len(b.rounds)-1)
		from, to := x.Normalize(float64(b.rounds[after-1])), x.Normalize(float64(b.rounds[after]))
		share := min(max((x.Normalize(round)-from)/(to-from), 0), 1)
		heights[column] = (1-share)*y.Normalize(b.middle[after-1]) + share*y.Normalize(b.middle[after])
	}
	title := "Gap by round"
	if replicates > 1 {
		title = "Median gap by round"
	}
	// asciigraph spaces its own ticks evenly, which would not put them at round values.
	var labels [height + 1]string
	for _, t := range y.ComputeTicks(6) {
		labels[int(math.Round(t.Position*height))] = t.Label
	}
	label := func(at float64) string { return fmt.Sprintf("%*s", margin, labels[int(math.Round(at*height))]) }
	curve := asciigraph.Plot(heights, asciigraph.Height(height), asciigraph.LowerBound(0), asciigraph.UpperBound(1), asciigraph.YAxisValueFormatter(label))
	axis, rounds := slices.Repeat([]rune{'─'}, width), ""
	for _, t := range x.ComputeTicks(6) {
		column := int(math.Round(t.Position * (width - 1)))
		axis[column], rounds = '┬', fmt.Sprintf("%-*s%s", column-len(t.Label)/2, rounds, t.Label)
	}
	axis[0] = '└'
	indent := strings.Repeat(" ", margin+2)
	return strings.Join([]string{title, curve, indent + string(axis), indent + rounds, ""}, "\n")
}
