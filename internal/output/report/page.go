// Package report renders an outcome as text for a terminal or as a web page.
package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/solve"
)

// page is the content of a report, independent of the medium, in reading order.
type page struct {
	Name            string
	Status          certify.Status
	Verdict, Reason string
	Advice          string
	Facts           []fact
	Tables          []textTable
}

type fact struct{ Name, Text string }

// layoutLimits holds the size limits of an output medium.
type layoutLimits struct {
	maxRows    int  // of a table
	maxEntries int  // of a vector
	compact    bool // omit minor metrics, tables and columns
}

var (
	terminalLimits = layoutLimits{maxRows: 12, maxEntries: 5, compact: true}
	htmlLimits     = layoutLimits{maxRows: 60, maxEntries: 48}
)

func (r layoutLimits) buildPage(o results.Outcome) (p page) {
	switch o := o.(type) {
	case *results.Solution:
		p = r.buildSolutionPage(o)
	case *results.SolutionSweep:
		p = r.buildSolutionSweepPage(o)
	case *results.Difference:
		p = r.buildDifferencePage(o)
	case *StudyDigest:
		p = r.buildStudyPage(o)
	case *results.Run:
		p = r.buildRunPage(o)
	}
	for _, notice := range o.InputNotices() {
		p.Facts = append(p.Facts, fact{"notice", notice})
	}
	return p
}

var verdictByStatus = map[certify.Status]string{
	certify.Converged:   "Converged",
	certify.Improving:   "Still improving",
	certify.Stalled:     "Stalled",
	certify.Cycling:     "Cycling",
	certify.Diverged:    "Diverged",
	certify.Interrupted: "Interrupted",
}

func (r layoutLimits) buildRunPage(run *results.Run) page {
	p := page{Name: run.Name, Status: run.Status, Verdict: verdictByStatus[run.Status], Reason: appendFinalPeriod(run.Reason), Advice: capitalize(appendFinalPeriod(run.Advice))}
	learner := strings.Join(slices.Compact(slices.Clone(run.Learners)), ", ")
	if run.Choice != "" {
		learner = run.Choice
	}
	played, gap, titleSuffix := plot.FormatCount(run.Rounds, "round"), DescribeGap(run.Gap), ""
	if run.Replicates > 1 {
		gap += ", in the first replicate"
		played, titleSuffix = plot.FormatCount(run.Replicates, "replicate")+" of up to "+played, ", first replicate"
	}
	p.Facts = []fact{{"learner", learner}, {"played", played + " in " + formatDuration(run.Seconds)}, {"gap", gap}}
	if run.ClusterStatement != "" {
		p.Facts = append(p.Facts, fact{"clusters", run.ClusterStatement})
	}
	if run.Reached != nil {
		p.Facts = append(p.Facts, fact{"reached", run.Reached.Statement})
	}
	p.Facts = slices.Concat(describeDesign(run.Design), p.Facts, describeEfficiency(run.Efficiency, computePayoffScale(run)))
	if run.Profile != nil && (!r.compact || !hidesProfile(run.Tables)) {
		title := "Profile (" + map[string]string{"last": "last iterate", "average": "average play"}[run.ProfileIs] + titleSuffix + ")"
		p.Tables = append(p.Tables, r.buildProfileTable(title, run.ListGroups(), solve.Equilibrium{Profile: run.Profile}))
	}
	p.Tables = append(p.Tables, r.buildPayoffTable(run.Players), r.buildMetricTable(run))
	r.addGameTables(&p, run.Tables)
	return p
}

func (r layoutLimits) buildPayoffTable(players []results.Player) textTable {
	t := textTable{Title: "Payoff and regret (mean for a player and a round)", Columns: []string{"player", "payoff", "regret"}}
	for _, p := range players[:min(len(players), r.maxRows)] {
		row := []any{formatGroupName(p.Group), formatWithAccuracyKind(float64(p.Payoff), p.PayoffKind), formatWithAccuracyKind(float64(p.Regret), p.RegretKind)}
		if p.SwapRegret != nil {
			t.Columns, row = append(t.Columns[:3], "swap regret"), append(row, formatWithAccuracyKind(float64(*p.SwapRegret), p.PayoffKind))
		}
		t.addRow(row...)
	}
	t.noteOmittedRows(len(players)-len(t.Rows), "replicates.csv")
	return t
}

func newSolverPage(name string, status certify.Status, reason string) page {
	p := page{Name: name, Status: status, Verdict: "Not solved", Reason: appendFinalPeriod(reason)}
	switch status {
	case certify.Converged:
		p.Verdict = "Solved"
	case certify.Interrupted:
		p.Verdict = verdictByStatus[status]
	}
	return p
}

func (r layoutLimits) buildSolutionPage(s *results.Solution) page {
	p := newSolverPage(s.Name, s.Status, s.Reason)
	p.Facts = []fact{{"took", formatDuration(s.Seconds)}, {"gap", DescribeGap(&s.Gap)}}
	if s.Lambda != nil {
		p.Facts = append(p.Facts, fact{"Nash gap", formatWithAccuracyKind(s.Metrics[game.NashGapMetric], game.Exact) + ": " + describeGapMeasure("nash")})
	}
	if s.Complete != nil {
		extent := map[bool]string{true: "; the list is complete", false: "; there may be more"}[*s.Complete]
		p.Facts = append(p.Facts, fact{"equilibria", plot.FormatInteger(len(s.Equilibria)) + extent})
	}
	if p.Facts = append(p.Facts, describeEfficiency(s.Efficiency, 0)...); isMixedStrategyProfile(s.Players, s.Equilibrium) || s.Lambda != nil && len(s.Metrics) == 1 {
		p.Tables = []textTable{r.buildEquilibriaTable(s)}
		if s.Lambda != nil {
			r.addGameTables(&p, s.Tables)
		}
		return p
	}
	if len(s.Equilibria) == 0 {
		answer := s.Equilibrium
		if r.compact && hidesProfile(s.Tables) {
			answer.Profile = nil
		}
		p.Tables = r.buildEquilibriumTables(getAnswerTitle(s.Status), s.Players, answer)
	}
	for i, e := range s.Equilibria[:min(len(s.Equilibria), r.maxRows)] {
		title := fmt.Sprintf("Equilibrium %d of %d", i+1, len(s.Equilibria))
		if e.Name != "" {
			title += ", " + e.Name
		}
		p.Tables = append(p.Tables, r.buildEquilibriumTables(title+", gap "+formatWithAccuracyKind(e.Gap.Value, e.Gap.Kind), s.Players, e)...)
	}
	if more := r.describeOmittedEquilibria(s); more != "" && len(p.Tables) > 0 {
		p.Tables[len(p.Tables)-1].Note = more
	}
	if s.Joint == nil { // otherwise the joint table is already on the page
		r.addGameTables(&p, s.Tables)
	}
	return p
}

// getAnswerTitle calls a solver's answer an equilibrium only if it reached the requested gap.
func getAnswerTitle(status certify.Status) string {
	if status == certify.Converged {
		return "Equilibrium"
	}
	return "Best profile found"
}

func (r layoutLimits) buildEquilibriumTables(title string, groups []results.Group, e solve.Equilibrium) []textTable {
	var tables []textTable
	figures := textTable{Columns: []string{"figure", "value"}}
	switch {
	case e.Profile != nil:
		tables = append(tables, r.buildProfileTable(title, groups, e))
	case len(e.Joint) > 0:
		tables = append(tables, r.buildJointTable(title, groups, e.Joint))
	default:
		figures.Title = title
	}
	for i, payoff := range e.Payoffs[:min(len(e.Payoffs), len(groups), r.maxRows)] {
		figures.addRow("payoff of "+formatGroupName(groups[i]), payoff)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Metrics)) {
		if metricDefinitions.Get(name).BaselineOf == "" {
			figures.addRow(name, e.Metrics[name])
		}
	}
	figures.addBaselineColumn(func(name string) (float64, bool) {
		x, ok := e.Metrics[name]
		return x, ok
	})
	if figures.Rows != nil {
		tables = append(tables, figures)
	}
	return tables
}

// DescribeGap formats a gap with its kind and the meaning of its measure.
func DescribeGap(gap *certify.Gap) string {
	if gap == nil || gap.Kind == "" {
		return "not known for this game"
	}
	return formatWithAccuracyKind(gap.Value, gap.Kind) + ": " + describeGapMeasure(gap.Measure)
}

func formatWithAccuracyKind(x float64, kind game.Kind) string {
	if kind == game.UpperBound && math.IsInf(x, 1) {
		return "unknown"
	}
	if kind == "" || math.IsNaN(x) {
		return formatNumber(x)
	}
	return formatNumber(x) + " (" + strings.ReplaceAll(string(kind), "-", " ") + ")"
}

func formatGroupName(g results.Group) string {
	if g.Count > 1 {
		return g.Name + " ×" + plot.FormatInteger(g.Count)
	}
	return g.Name
}
