package settle_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/testutil/spectest"
)

func formatSinglePlayerGame(cost string, low, high float64) string {
	return fmt.Sprintf("game: {type: formula, players: [{name: me, actions: {x: [%g, %g]}, cost: %q}]}", low, high, cost)
}

func TestPayoffFeedbackNeedsNoFiniteGradient(t *testing.T) {
	for cost, best := range map[string]float64{"x - 2*sqrt(x)": 1, "sqrt(x)": 0} {
		for _, learner := range []string{"one-point", "two-point"} {
			r := spectest.LoadAndRun(t, formatSinglePlayerGame(cost, 0, 100), "feedback={kind: payoff, loss: 0.3}", "learner="+learner, "rounds=20000")
			if actual := r.Profile[0][0]; math.Abs(actual-best) > 0.01 {
				t.Errorf("%s on %s ends at %g, expected %g", learner, cost, actual, best)
			}
		}
	}
}

func TestPoleAtTheBoundaryDoesNotFreezeTheStep(t *testing.T) {
	const contest = `game: {players: [{name: bidder, count: 3, actions: {x: [1e-9, 10]}, reward: 10 * x / sum(x) - x}]}`
	for input, best := range map[string]float64{formatSinglePlayerGame("x + 4/x", 1e-6, 50): 2, formatSinglePlayerGame("x - 3*log(x)", 1e-9, 100): 3, contest: 20.0 / 9} {
		for learner, rounds := range map[string]string{"rogd": "1e4", "optimistic": "1e5"} { // which returns to the boundary more often
			if r := spectest.LoadAndRun(t, input, "feedback.loss=0.5", "learner="+learner, "rounds="+rounds); math.Abs(r.Profile[0][0]-best) > 1e-6 {
				t.Errorf("%s ends at %g, expected %g, in %s", learner, r.Profile[0][0], best, input)
			}
		}
	}
}

func TestGapSpikeDoesNotSetTheTolerance(t *testing.T) {
	for _, loss := range []string{"0", "0.3"} {
		// The first gradient is 1e13, and this step then hardly moves.
		r := spectest.LoadAndRun(t, formatSinglePlayerGame("exp(x) - 5*x", 0, 60), "feedback.loss="+loss, "rounds=1000", "learner={type: rogd, step: 1e-13}")
		if r.Status == certify.Converged {
			t.Errorf("with loss %s, play at %g is called converged: %s", loss, r.Profile[0][0], r.Reason)
		}
	}
	// The second step lands on the optimum, to within rounding.
	r := spectest.LoadAndRun(t, formatSinglePlayerGame("(3*x - 0.3)^2/9 + 1", 0, 1), "start=0.17", "learner={type: ogd, step: {initial: 1, decay: 1}}", "rounds=1000")
	if r.Status != certify.Converged {
		t.Errorf("an exact step ends %s: %s", r.Status, r.Reason)
	}
}
