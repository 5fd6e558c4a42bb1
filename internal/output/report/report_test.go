package report

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

// newSampleRun returns a run whose replicates have the given gaps, in rounds 1, 10, 100 and so on.
func newSampleRun(name string, gaps ...[]float64) *results.Run {
	run := &results.Run{
		Name: name, Status: certify.Stalled, Reason: name, Advice: name, Learners: []string{name},
		Replicates: len(gaps), Gap: &certify.Gap{Measure: name, Kind: game.Exact}, MetricNames: []string{name},
		Players: []results.Player{{Name: name, Count: 1, Actions: []results.Action{{Name: name, Size: 1, Choices: []string{name}}}}},
		Profile: [][]float64{{1}}, ProfileIs: "last",
		Tables: []game.Table{{Name: name, Columns: []string{name}, Rows: [][]any{{name}}}},
	}
	for _, values := range gaps {
		p := rundata.Replicate{Trace: rundata.Trace{Values: values}}
		for i := range values {
			p.Rounds = int(math.Pow10(i))
			p.Trace.Rounds = append(p.Trace.Rounds, p.Rounds)
		}
		run.ReplicateResults = append(run.ReplicateResults, p)
	}
	run.Path = rundata.Path{Names: []string{name}, Trace: run.ReplicateResults[0].Trace}
	return run
}

func writePage(w io.Writer, o results.Outcome) error { return WriteHTML(w, o, buildDefaultFigures(o)) }

func renderToString(t *testing.T, formatEntry func(io.Writer, results.Outcome) error, o results.Outcome) string {
	t.Helper()
	var text strings.Builder
	if err := formatEntry(&text, o); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestNamesStayTextInThePage(t *testing.T) {
	page := renderToString(t, writePage, newSampleRun(`"><script>alert(1)</script>`, []float64{1, 0.1, 0.01}))
	if strings.Contains(strings.ToLower(page), "<script") || !strings.Contains(page, "&#34;&gt;&lt;script&gt;") {
		t.Error(page)
	}
	for _, fetch := range []string{"http:", "https:", "url(", "src=", "@import"} {
		if strings.Contains(page, fetch) {
			t.Errorf("the page has %q", fetch)
		}
	}
}

func TestReplicatesThatStopEarlyStayInTheBand(t *testing.T) {
	b := computeReplicateBand(newSampleRun("gap", []float64{9, 1}, []float64{9, 8, 7, 6}, []float64{9, 3, 2}), 0, false)
	if !slices.Equal(b.rounds, []int{1, 10, 100, 1000}) || !slices.Equal(b.middle, []float64{9, 3, 2, 2}) || b.low[3] != 1.2 || b.high[3] != 5.2 {
		t.Errorf("%+v", b)
	}
}

func TestAnyTraceCanBeDrawn(t *testing.T) {
	for _, gaps := range [][]float64{
		{1}, {0, 0, 0}, {1, 1e-3, 0}, {5, 5, 5}, {1, 1e-8, -1e-17}, {1, math.Inf(1), math.NaN()}, {math.NaN(), math.NaN(), math.NaN()},
		{-1e308, 0, 1e308}, {5e-324, 1, 1.7e308}, {1e9, 1e9 + 1e-6, 1e9},
	} {
		page, text := renderToString(t, writePage, newSampleRun("gap", gaps)), renderToString(t, WriteText, newSampleRun("gap", gaps))
		if strings.Contains(page+text, "NaN") || strings.Count(text, "\n") > 45 || strings.Contains(page, ",-") {
			t.Errorf("%v:\n%s", gaps, text)
		}
	}
}

func TestLargeProfilesAreAbridged(t *testing.T) {
	groups := []results.Group{
		{Name: "firm", Count: 1000, Actions: []results.Action{{Name: "q", Size: 1}}},
		{Name: "car\nConverged", Count: 1, Actions: []results.Action{{Name: "x", Size: 7}, {Name: "bid", Size: 7, Choices: strings.Split("abcdefg", "")}}},
	}
	var profile [][]float64
	for i := range 1000 {
		profile = append(profile, []float64{float64(i)})
	}
	profile = append(profile, []float64{1, 2, 3, 4, 5, 6, 7, 0, 0.25, 0, 0, 0, 0, 0.75})
	expected := `Profile
  player         action  value
  firm 1         q       0
  firm 2         q       1
  firm 3         q       2
  … 997 more     q       from 3 to 999
  car Converged  x       1, 2, 3, 4, 5, … (7 in all)
  car Converged  bid     b: 0.25, g: 0.75
`
	if actual := terminalLimits.buildProfileTable("Profile", groups, solve.Equilibrium{Profile: profile}).String(); actual != expected {
		t.Errorf("got\n%sexpected\n%s", actual, expected)
	}
}

func TestSolutionShowsFractionsAndSaysIfItIsComplete(t *testing.T) {
	e := solve.Equilibrium{Profile: [][]float64{{1.0 / 3, 2.0 / 3}}, Exact: [][]string{{"1/3", "2/3"}}, Gap: certify.Gap{Measure: "nash", Kind: game.Exact}}
	text := renderToString(t, WriteText, &results.Solution{
		Equilibrium: e, Status: certify.Converged, Reason: "by pivots", Equilibria: slices.Repeat([]solve.Equilibrium{e}, 75), Complete: new(false),
		Players: []results.Group{{Name: "row", Count: 1, Actions: []results.Action{{Name: "move", Size: 2, Choices: []string{"up", "down"}}}}},
	})
	for _, expected := range []string{"Solved: by pivots.", "75; there may be more", "up: 1/3, down: 2/3", "63 more equilibria"} {
		if !strings.Contains(text, expected) {
			t.Errorf("no %q in\n%s", expected, text)
		}
	}
}
