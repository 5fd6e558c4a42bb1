package reply_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
)

func TestDefaultLearnerEndsAPriceWarAtCost(t *testing.T) {
	const bertrand = "wins(-p) * (p - sqrt(2)) * max(10 - p, 0)"
	for _, c := range []struct {
		actions, reward, feedback string
		tolerance                 float64
	}{
		{"p: [0, 10]", bertrand, "{}", 1e-9},
		{"p: [0, 1e7]", bertrand, "{}", 1e-9},
		{"p: [0, 10]", bertrand, "{loss: 0.5, delay: 5}", 1e-3},
		{"p: [0, 10]", bertrand, "{noise: 0.5}", 0.5},
		{"p: [0, 10]", bertrand + " / sum(wins(-p))", "{}", 1e-3}, // the players take turns
	} {
		result := spectest.LoadAndRun(t, fmt.Sprintf(spectest.FamilyTemplate, 2, "", c.actions, c.reward, ""), "feedback="+c.feedback, "replicates=4")
		if prices := slices.Concat(result.Profile...); math.Abs(slices.Min(prices)-math.Sqrt2) > c.tolerance {
			t.Errorf("%v: the prices are %v, expected the square root of 2", c, prices)
		}
		spectest.AssertFinalAtMost(t, fmt.Sprint(c), result, "gap", 10*c.tolerance)
	}
}
