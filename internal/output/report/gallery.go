package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/figure"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// PaperFindings holds the findings on one paper.
type PaperFindings struct {
	Title    string    `json:"title"`
	Authors  string    `json:"authors"`
	Findings []Finding `json:"claims"`
}

// Finding is a claim with its measurements.
type Finding struct {
	Name      string       `json:"name"`
	Location  string       `json:"where"`
	Statement string       `json:"claim"`
	Setting   string       `json:"setting"`
	Trials    []Trial      `json:"trials"`
	Note      string       `json:"note,omitempty"`
	Figure    *plot.Figure `json:"-"`
}

// Trial is one measurement. Holds is nil for a control, of which the claim implies nothing.
type Trial struct {
	Label     string `json:"label"`
	Command   string `json:"command"`
	Directory string `json:"folder,omitempty"` // relative to the gallery's directory
	Measure   string `json:"measure"`
	Value     string `json:"value"`
	Implied   string `json:"implied,omitempty"`
	Holds     *bool  `json:"holds"`
}

// The verdicts on a claim.
const (
	Agrees       = "agrees"
	AgreesInPart = "agrees in part"
	Disagrees    = "disagrees"
)

// Verdict returns whether all, some or none of the claim's implications hold.
func (f Finding) Verdict() string {
	hasOutcome := func(holds bool) bool {
		return slices.ContainsFunc(f.Trials, func(t Trial) bool { return t.Holds != nil && *t.Holds == holds })
	}
	switch {
	case !hasOutcome(false):
		return Agrees
	case hasOutcome(true):
		return AgreesInPart
	}
	return Disagrees
}

// SummarizeVerdicts counts the verdicts in a sentence.
func SummarizeVerdicts(chapters []PaperFindings) string {
	verdicts, claims := map[string]int{}, 0
	for _, chapter := range chapters {
		for _, f := range chapter.Findings {
			verdicts[f.Verdict()]++
			claims++
		}
	}
	return fmt.Sprintf("Of %s, what was measured agrees with %d, agrees in part with %d, and disagrees with %d.",
		plot.FormatCount(claims, "claim"), verdicts[Agrees], verdicts[AgreesInPart], verdicts[Disagrees])
}

// WriteGallery writes a page with each claim beside what was measured.
func WriteGallery(w io.Writer, chapters []PaperFindings) error {
	m := newHTMLBuilder()
	m.writeHead("Settle's gallery")
	m.printf(`<header class="converged">
<p class="name">Settle's gallery</p>
<h1>Two papers, put to the test</h1>
<p class="reason">%s</p>
<p>Each claim is restated, and tried on an example. A finite run can illustrate a theorem or cast doubt on it; it proves none.</p>
</header>
<ul class="contents">
`, SummarizeVerdicts(chapters))
	for _, chapter := range chapters {
		for _, f := range chapter.Findings {
			m.printf(`<li><a href="#claim-%s">%s</a> `, f.Name, f.Name)
			m.writeVerdict(f)
		}
	}
	m.printf("</ul>\n")
	for _, chapter := range chapters {
		m.printf("<h2 class=\"paper\">%s</h2>\n<p class=\"name\">%s</p>\n", chapter.Title, chapter.Authors)
		for _, f := range chapter.Findings {
			m.writeFinding(f)
		}
	}
	return m.finishPage(w)
}

func (m *htmlBuilder) writeVerdict(f Finding) {
	sign := map[string]string{Agrees: "✓", AgreesInPart: "◐", Disagrees: "✗"}[f.Verdict()]
	m.printf("<b class=\"verdict %s\">%s %s</b>\n", strings.ReplaceAll(f.Verdict(), " ", "-"), sign, f.Verdict())
}

func (m *htmlBuilder) writeFinding(f Finding) {
	m.printf("<article id=\"claim-%s\">\n<div>\n<p class=\"name\">%s</p>\n<h3>%s</h3>\n", f.Name, f.Location, f.Statement)
	m.writeVerdict(f)
	m.printf("<p>%s</p>\n<div class=\"scroll\"><table>\n", f.Setting)
	for i, t := range f.Trials {
		if i == 0 || t.Measure != f.Trials[i-1].Measure {
			m.printf("<tr><th colspan=\"2\">%s<th colspan=\"2\">the claim implies</tr>\n", t.Measure)
		}
		if t.Directory == "" {
			m.printf("<tr><td>%s", t.Label)
		} else {
			m.printf("<tr><td><a href=\"%s/%s\">%s</a>", t.Directory, results.ReportFile, t.Label)
		}
		sign := ""
		if t.Holds != nil {
			sign = map[bool]string{true: "✓", false: "✗"}[*t.Holds]
		}
		m.printf("<td class=\"n\">%s<td>%s<td>%s</tr>\n", t.Value, t.Implied, sign)
	}
	m.printf("</table></div>\n")
	m.printfIfNotEmpty("<p>%s</p>\n", f.Note)
	m.printf("<details><summary>Commands</summary>\n")
	for i, t := range f.Trials {
		if !slices.ContainsFunc(f.Trials[:i], func(earlier Trial) bool { return earlier.Command == t.Command }) {
			m.printf("<pre>%s</pre>\n", t.Command)
		}
	}
	if m.printf("</details>\n</div>\n"); f.Figure != nil {
		m.text = figure.AppendHTML(m.text, f.Figure)
	}
	m.printf("</article>\n")
}

// OverlayEntry is a run with its panel and series in a figure.
type OverlayEntry struct {
	Panel, Series string
	Run           *results.Run
}

// BuildRunComparisonFigure draws one metric of several runs against the round.
func BuildRunComparisonFigure(request spec.Figure, entries []OverlayEntry) (all plot.Figure, err error) {
	var panels []plot.Panel
	for _, e := range entries {
		f, err := buildRunChart(e.Run, request)
		if err != nil {
			return all, err
		}
		if all.Caption == "" {
			all = f
		}
		if len(panels) == 0 || panels[len(panels)-1].Title != e.Panel {
			panels = append(panels, plot.Panel{Title: e.Panel})
		}
		line, last := f.Panels[0].Marks[0], &panels[len(panels)-1]
		line.Series = e.Series
		last.Marks = append(last.Marks, line)
	}
	all.Panels = panels
	return all, nil
}
