package settle_test

import (
	"math"
	"slices"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
)

// Three firms with the inverse demand a - Σq have the equilibrium a/4 and the best response (a - others)/2, from which a
// distance d loses d².
func TestDriftMetricsMatchAReferenceLoop(t *testing.T) {
	const step, roundCount = 0.1, 300
	q, regret, trackingError := []float64{0.1, 0.2, 0.4}, 0.0, 0.0
	for n := 1.0; n <= roundCount; n++ {
		a, total := 1+0.3*math.Sin(n/20), q[0]+q[1]+q[2]
		trackingError = 0
		for i := range q {
			distance := (a-total+q[i])/2 - q[i]
			regret += distance * distance / (3 * roundCount)
			q[i] += step * (a - total - q[i])
			trackingError = math.Hypot(trackingError, q[i]-a/4)
		}
	}
	result := spectest.LoadAndRun(t, `
game: {players: [{count: 3, actions: {q: [0, 1]}, reward: q * (1 + 0.3 * sin(t / 20) - sum(q))}]}
start: [0.1, 0.2, 0.4]
learner: {type: ogd, step: {initial: 0.1, decay: 0}}
rounds: 300
replicates: 3`)
	for name, expected := range map[string]float64{"tracking_error": trackingError, "dynamic_regret": regret} {
		if actual, _ := result.Final(name); !(math.Abs(actual.Median/expected-1) < 1e-8) {
			t.Errorf("%s is %v, expected %v", name, actual.Median, expected)
		}
	}
}

func TestDynamicRegretOfAFixedVectorNearsItsClosedForm(t *testing.T) {
	result := spectest.LoadAndRun(t, `
game: {players: [{actions: {x: {size: 2, range: [-2, 2]}}, cost: "(x[0] - sin(t/7))^2 + 5 * (x[1] - cos(t/7))^2"}]}
learner: fixed
rounds: 50000`)
	if actual, _ := result.Final("dynamic_regret"); math.Abs(actual.Median-3) > 0.15 {
		t.Errorf("the dynamic regret is %v, expected 3", actual.Median)
	}
	if errors := result.Replicates[0].Trace.Column(slices.Index(result.Metrics, "tracking_error")); math.Abs(slices.Min(errors)-1)+math.Abs(slices.Max(errors)-1) > 1e-8 {
		t.Errorf("the distances from the unit circle are %v", errors)
	}
}
