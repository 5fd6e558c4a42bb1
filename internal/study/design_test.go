package study

import (
	"math"
	"strings"
	"testing"

	"example.com/settle.git/external"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/internal/testutil/spectest"
)

func runDesign(t *testing.T, example string, settings ...string) (*results.Run, error) {
	t.Helper()
	parsed, err := catalog.Builtin.Open(example, spectest.ParseOverrides(settings...))
	if err != nil {
		return nil, err
	}
	designer, err := NewDesigner(t.Context(), parsed, external.Program{}, 1)
	if err != nil {
		return nil, err
	}
	return designer.Optimize(t.Context())
}

// N firms make Q = N (1 - c - tax) / (N + 1). Welfare is highest at Q = 1 - c - harm, and revenue at half the margin.
func TestDesignerFindsKnownOptima(t *testing.T) {
	for _, c := range []struct {
		example  string
		settings []string
		key      string
		expected float64
	}{
		{"emissions-tax", nil, "game.params.tax", 0.3},
		{"emissions-tax", []string{"game.params.N=7", "game.params.harm=0.53"}, "game.params.tax", 0.53 - 0.37/7},
		{"emissions-tax", []string{"design.maximise=tax * sum(q)"}, "game.params.tax", 0.45},
		{"emissions-tax", []string{"game.metrics={made: sum(q)}", "design.maximise=-abs(made - harm)"}, "game.params.tax", 0.42},
		{"emissions-tax", []string{"game.params.harm=0.18", "design.choose={game: {params: {N: {range: [1, 20], whole: true}}}}"}, "game.params.N", 4},
		{"toll-design", nil, "game.tolls.0.toll", 45 - 26},
	} {
		run, err := runDesign(t, c.example, append(c.settings, "until=1e-9", "design.trials=40")...)
		if err != nil {
			t.Fatal(err)
		}
		if d := run.Design; math.Abs(d.Settings[c.key]/c.expected-1) > 2e-3 || math.Abs(float64(d.Confirmed.Mean-d.Value)) > 1e-3*(1+math.Abs(float64(d.Value))) {
			t.Errorf("%s %v: got %+v, expected %v", c.example, c.settings, d, c.expected)
		}
	}
}

func TestInvalidDesignIsRejected(t *testing.T) {
	for setting, expected := range map[string]string{
		"design=null": "design",
		"design.choose={game.params.taxx: [0, 1]}": `did you mean "tax"`,
		"design.choose={game.params.tax: [1, 0]}":  "from a lower number",
		"design.choose={game.params.N: [1, 9]}":    "in the trial of the design with game.params.N",
		"design.choose={seed: [1, 9]}":             "chooses keys of game",
		"design.minimise=gap":                      "either maximise or minimise",
		"design.maximise=welfar":                   `did you mean "welfare"`,
		"sweep={seed: [1, 2]}":                     "sweep",
	} {
		if _, err := runDesign(t, "emissions-tax", setting, "rounds=10"); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}
