package report

import (
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

func newSweepKey(path string, axis int, values ...string) sweep.Key {
	k := sweep.Key{Path: path, Axis: axis}
	for _, value := range values {
		k.Values = append(k.Values, jsontext.Value(value))
	}
	return k
}

// newSampleDigest returns a study whose cell i has three replicates, with gaps that end at i+1, i+2 and i+6.
func newSampleDigest(grid sweep.Grid, requests ...spec.Figure) (*StudyDigest, error) {
	d, err := NewStudyDigest(results.NewStudy("study", grid), requests)
	for i := 0; i < grid.CellCount() && err == nil; i++ {
		end := float64(i)
		run := newSampleRun("gap", []float64{100, end + 1}, []float64{100, end + 2}, []float64{100, end + 6})
		run.Metrics = map[string]results.Spread{"gap": {Median: results.Number(end + 2), Low: results.Number(end), High: results.Number(end + 5)}}
		d.AddCell(&results.Cell{Index: i, Run: run})
	}
	return d, err
}

var threeKeys = sweep.Grid{newSweepKey("feedback.loss", 0, "0.9", "0", "0.5"), newSweepKey("game.params.N", 1, "2", "20"), newSweepKey("learner", 2, `"ogd"`, `{"step":1,"type":"rogd"}`)}

func buildSampleFigure(t *testing.T, grid sweep.Grid, request spec.Figure) plot.Figure {
	t.Helper()
	d, err := newSampleDigest(grid, request)
	if err != nil {
		t.Fatal(err)
	}
	custom, _, err := BuildFigures(d, []spec.Figure{request})
	if err != nil {
		t.Fatal(err)
	}
	return custom[0]
}

func TestEachCellMapsToItsPanelAndSeries(t *testing.T) {
	for expected, request := range map[string]spec.Figure{
		"[series loss gap low high] [[rogd step 1 0 9 7 12] [rogd step 1 0.5 13 11 16] [rogd step 1 0.9 5 3 8]]": {X: "loss", Where: [][2]string{{"N", "2e1"}}},
		"[panel loss N gap] [[rogd step 1 0.5 2 11] [rogd step 1 0.5 20 13]]":                                    {X: "loss", Y: "N"},
		"[panel series round gap low high] [[N 20 loss 0.5 1 100 100 100] [N 20 loss 0.5 10 12 11.2 15.2]]":      {Colour: "loss", Where: [][2]string{{"learner", `"ogd"`}}},
	} {
		f := buildSampleFigure(t, threeKeys, request)
		columns, rows := f.Tabulate()
		if actual := fmt.Sprint(columns, rows[len(rows)-(strings.Count(expected, "[")-2):]); actual != expected {
			t.Errorf("got  %s\nexpected %s", actual, expected)
		}
	}
}

func TestUnassignedKeyIsFixedAndCaptioned(t *testing.T) {
	f := buildSampleFigure(t, threeKeys, spec.Figure{})
	if len(f.Panels) != 3 || f.Panels[2].Marks[1].Y[1] != 11 || !strings.Contains(f.Caption, "With N at 2.") {
		t.Errorf("%+v", f)
	}
}

func TestMeanHasStudentsInterval(t *testing.T) {
	// The gaps 1, 2 and 6 have a mean of 3 and a variance of 7, and t is 4.302653 with two degrees of freedom.
	line := buildSampleFigure(t, threeKeys, spec.Figure{UsesMean: true}).Panels[0].Marks[0]
	if line.Y[1] != 3 || math.Abs(line.High[1]-3-4.302653*math.Sqrt(7.0/3)) > 1e-5 {
		t.Errorf("%+v", line)
	}
}

func TestInvalidFigureErrorsNameTheCause(t *testing.T) {
	for expected, request := range map[string]spec.Figure{
		"not one of the swept keys": {Colour: "noise"},
		"is already used":           {X: "loss", Panels: "feedback.loss"},
		"needs a swept key as x":    {Y: "loss"},
		"is never":                  {Where: [][2]string{{"loss", "0.7"}}},
		"several metrics":           {Metrics: []string{"gap", "rate"}, Colour: "N", Panels: "loss"},
		"there are gap":             {Metrics: []string{"gaps"}},
		"has no figure":             {BaseFigure: "map"},
	} {
		d, err := newSampleDigest(threeKeys, request)
		if err == nil {
			_, _, err = BuildFigures(d, []spec.Figure{request})
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestALargeStudyHasASmallPage(t *testing.T) {
	var values []string
	for i := range 150 {
		values = append(values, strconv.Itoa(i))
	}
	d, err := newSampleDigest(sweep.Grid{newSweepKey("a", 0, values...), newSweepKey("b", 1, values...)})
	if err != nil {
		t.Fatal(err)
	}
	if page := renderToString(t, writePage, d); len(page) > 600<<10 || !strings.Contains(page, "Shows 100 of the 150 values of a.") {
		t.Errorf("the page has %d bytes", len(page))
	}
}
