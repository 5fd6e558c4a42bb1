package certify_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
)

func auditProfile(t *testing.T, g game.Game, profile ...[]float64) *certify.Audit {
	t.Helper()
	a, err := certify.AuditProfile(t.Context(), g, profile, certify.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestGainsMatchClosedForms(t *testing.T) {
	square := func(x float64) float64 { return x * x }
	for _, c := range []struct {
		actions, reward, constraint string
		action                      []float64 // of each of three players
		gain                        float64
		kind                        game.Kind
	}{
		{"x: [0, 100]", "x * (1 - sum(x))", "", []float64{0.1}, 0.16 - 0.07, game.Exact},
		{"x: [0, 100]", "1e-9 * x * (1 - sum(x))", "", []float64{0.1}, 9e-11, game.Exact},
		{"x: [0, 9]", "4 * x / sum(x) - x", "", []float64{0.5}, 1 - (4.0/3 - 0.5), game.Exact},
		{"x: [0, 9]", "sqrt(x) - x", "", []float64{0}, 0.25, game.Exact},
		{"x: [-1, 1]", "-abs(x - 0.3)", "", []float64{-0.5}, 0.8, game.Exact},
		{"x: [0, 1]", "x * (sum(x) - x)", "", []float64{0.25}, 0.375, game.Exact},
		{"x: {size: 2, total: 1}", "total([1, 3] * log(x))", "", []float64{0.5, 0.5}, math.Log(0.5) + 3*math.Log(1.5), game.Exact},
		{"x: {size: 2, radius: 1}", "-total((x - [3, 4])^2)", "", []float64{0, 0}, 9, game.Exact},
		{"x: [0, 1]", "x * (1 - sum(x))", `"sum(x) <= 0.4"`, []float64{0.1}, 0.2*0.6 - 0.07, game.Exact},
		{"x: {size: 2, range: [0, 1]}", "dot([3, 4], x)", `"sum(total(x^2)) <= 1"`, []float64{0, 0}, 5, game.Exact},
		// Each of these starts from a stationary point.
		{"x: [-1, 2]", "x^2", "", []float64{0}, 4, game.Estimate},
		{"x: [-1, 2]", "x^2", `"sum(x) <= 1.5"`, []float64{0}, 2.25, game.Estimate},
		{"x: [-1, 1]", "-x^2 + 2 * exp(-1e5 * (x - 0.7)^2)", "", []float64{0}, 2 - 0.49 + square(1.4)/(4*200001), game.Estimate},
		{"x: [-1e5, 1e5]", "x^2 - x^4", "", []float64{0}, 0.25, game.Estimate},
		{"x: [-1, 1], y: [-1, 1], z: [-1, 1]", "x * y * z", "", []float64{0, 0, 0}, 1, game.Estimate},
		{"x: [0, 1]", "where(x > 0.9, 2 - x, -x)", "", []float64{0}, 1.1, game.Estimate},
		{"x: [-1, 2]", "sum((x - mean(x))^2)", "", []float64{0}, 8.0 / 3, game.Estimate},
	} {
		a := auditProfile(t, spectest.Load(t, spectest.FamilyTemplate, 3, "", c.actions, c.reward, c.constraint).Game, c.action, c.action, c.action)
		tolerance := 1e-8
		if strings.Contains(c.reward, "where") { // the best is a limit
			tolerance = 1e-3
		}
		if a.Deviation == nil || math.Abs(a.Gap.Value/c.gain-1) > tolerance || math.Abs(a.Deviation.Gain/c.gain-1) > tolerance || a.Gap.Kind != c.kind {
			t.Errorf("%s %s: got %+v and %v, expected %v (%s)", c.reward, c.constraint, a.Gap, a.Deviation, c.gain, c.kind)
		}
	}
}

func TestDeviationNamesThePlayerInALargeFamily(t *testing.T) {
	profile := slices.Repeat([][]float64{{0.5}}, 5000)
	profile[3210] = []float64{0.9}
	a := auditProfile(t, spectest.Load(t, spectest.FamilyTemplate, len(profile), "", "x: [0, 1]", "-(x - 0.5)^2", "").Game, profile...)
	if d := a.Deviation; d.Player != 3210 || d.Name != "p 3211" || math.Abs(d.Action[0]-0.5) > 1e-9 || math.Abs(a.Gap.Value-0.16) > 1e-12 {
		t.Errorf("got %+v and %+v", a.Gap, d)
	}
}

func TestPlainGameAgainstBruteForce(t *testing.T) {
	reward := func(x, y float64) float64 { return math.Sin(9*x*y) + math.Cos(23*x) - x*x }
	g := game.Plain{
		{Name: "wavy", Low: []float64{-2}, High: []float64{2}, Reward: func(p [][]float64, gradient []float64) float64 {
			x, y := p[0][0], p[1][0]
			gradient[0] = 9*y*math.Cos(9*x*y) - 23*math.Sin(23*x) - 2*x
			return reward(x, y)
		}},
		{Name: "idle", Low: []float64{0}, High: []float64{1}, Reward: func([][]float64, []float64) float64 { return 0 }},
	}
	best := math.Inf(-1)
	for i := range 400_001 {
		best = max(best, reward(-2+float64(i)*1e-5, 0.8))
	}
	if a := auditProfile(t, g, []float64{1}, []float64{0.8}); math.Abs(a.Gap.Value-(best-reward(1, 0.8))) > 1e-7 {
		t.Errorf("the gap is %v, and by brute force %v", a.Gap.Value, best-reward(1, 0.8))
	}
}

func TestAuditOfFiniteGameGivesKnownGains(t *testing.T) {
	g, _ := finite.NewZeroSum(2, 2, []float64{3, 0, 1, 2})
	a := auditProfile(t, g, []float64{0.5, 0.5}, []float64{0.9, 0.1})
	if math.Abs(a.Gap.Value-0.9) > 1e-14 || a.Gap.Kind != game.Exact || a.Deviation.Player != 1 || a.Deviation.Choice != "2" {
		t.Errorf("got %+v and %+v", a.Gap, a.Deviation)
	}
}

func TestInvalidProfilesAreRejected(t *testing.T) {
	g := spectest.Load(t, spectest.FamilyTemplate, 2, "", "x: {size: 2, total: 1}", "log(x[0])", "").Game
	for expected, profile := range map[string][][]float64{
		"1 entries for 2 players":           {{0.5, 0.5}},
		"profile[1]: p 2 chooses 2":         {{0.5, 0.5}, {1}},
		"p 2: x[0] is 1.5, and must be":     {{0.5, 0.5}, {1.5, -0.5}},
		"nearest allowed is (0.5, 0.5)":     {{0.6, 0.6}, {0.5, 0.5}},
		"the reward of p 1 is -Inf at this": {{0, 1}, {0.5, 0.5}},
	} {
		if _, err := certify.AuditProfile(t.Context(), g, profile, certify.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestARunAtAStationaryPointHasNotConverged(t *testing.T) {
	g := spectest.Load(t, spectest.FamilyTemplate, 2, "", "x: [-2, 2]", "-(x^2 - 1)^2 + x - x^3 / 3", "").Game
	localAscent := []learn.Rule{gradient.OGD{Step: learn.Schedule{Initial: 0.05}}} // which stays in its basin
	for start, expected := range map[float64]certify.Status{-1: certify.Stalled, 1.2: certify.Converged} {
		r := spectest.Run(t, settle.Experiment{Game: g, Learners: localAscent, Start: game.Same(start), Until: 1e-9, Replicates: 5})
		reportsDeviation := strings.Contains(r.Reason, "no equilibrium") && math.Abs(r.Gap.Value-4.0/3) < 1e-9
		if r.Status != expected || reportsDeviation != (expected == certify.Stalled) {
			t.Errorf("from %v: %s with a gap of %v: %s", start, r.Status, r.Gap.Value, r.Reason)
		}
	}
}

func TestEachNoisyReplicateReportsItsGainAtTheOtherPeak(t *testing.T) {
	const replicateCount = 40
	reward := func(x float64) float64 { return -(x*x-1)*(x*x-1) + x - x*x*x/3 } // its peaks are -2/3 at -1, and 2/3 at 1
	e := settle.Experiment{
		Game:     spectest.Load(t, spectest.FamilyTemplate, 2, "", "x: [-2, 2]", "-(x^2 - 1)^2 + x - x^3 / 3", "").Game,
		Learners: []learn.Rule{gradient.OGD{Step: learn.Schedule{Initial: 0.05}}}, Feedback: feedback.Channel{Noise: feedback.Noise{SD: game.Same(0.1)}},
		Start: game.Same(-1), Rounds: 300, Replicates: replicateCount,
	}
	for _, e.Threads = range []int{1, replicateCount} {
		for i, replicate := range spectest.Run(t, e).Replicates {
			expected := 2.0/3 - min(reward(replicate.Profile[0]), reward(replicate.Profile[1]))
			if actual := replicate.Trace.Last()[0]; math.Abs(actual-expected) > 1e-9 || replicate.Trend.Status == certify.Converged {
				t.Fatalf("replicate %d on %d threads is %s with a gap of %v, expected %v", i, e.Threads, replicate.Trend.Status, actual, expected)
			}
		}
	}
}
