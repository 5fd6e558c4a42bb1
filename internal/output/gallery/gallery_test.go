package gallery

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

func TestEveryExpectationCanBeEvaluated(t *testing.T) {
	names := map[string]bool{}
	for _, paper := range LoadClaimsByPaper() {
		for _, c := range paper.Claims {
			labels, evaluatedCount := map[string]measurement{}, 0
			for _, trial := range c.Trials {
				labels[trial.Label] = measurement{}
			}
			for _, trial := range c.Trials {
				expect := cmp.Or(trial.Expect, c.Expect, "any")
				relation, target, _ := strings.Cut(expect, " ")
				_, named := labels[target]
				_, parseErr := strconv.ParseFloat(target, 64)
				if _, holds := evaluateExpectation(measurement{}, expect, labels); holds != nil && (named || parseErr == nil || strings.HasSuffix(relation, "=")) {
					evaluatedCount++
				} else if expect != "any" {
					t.Errorf("%s expects %q", c.Name, expect)
				}
			}
			if evaluatedCount == 0 || names[c.Name] || len(labels) < len(c.Trials) || slices.Contains([]string{c.Where, c.Says, c.Setting}, "") {
				t.Errorf("%s is incomplete or has a duplicate name or label", c.Name)
			}
			names[c.Name] = true
		}
	}
}

func TestVerdictFollowsWhatIsMeasured(t *testing.T) {
	claim := Claim{Command: "check", Measure: "size @ a.1", Trials: []Trial{
		{Label: "first", With: "first", Expect: "< 2"},
		{Label: "second", With: `"the second"`, Expect: "> first"},
		{Label: "control", With: "first"},
	}}
	for expected, values := range map[string][2]string{report.Agrees: {"1", "3"}, report.AgreesInPart: {"1", "0"}, report.Disagrees: {"5", "3"}} {
		finding, err := claim.RunTrials(func(args []string, _ string) ([]byte, results.Outcome, error) {
			return []byte(`{"a": [0, ` + map[string]string{"first": values[0], "the second": values[1]}[args[1]] + `]}`), nil, nil
		})
		if err != nil || finding.Verdict() != expected {
			t.Errorf("%v gave %s, %v", values, finding.Verdict(), err)
		}
	}
}

func TestFittedSlopeEqualsPowerLawExponent(t *testing.T) {
	trace := rundata.Trace{Rounds: []int{1, 100, 1000, 10000}, Values: []float64{7, 0.1, math.Pow(1000, -0.5), 0.01}}
	if actual := fitLogLogSlope(&results.Run{Rounds: 10000, ReplicateResults: []rundata.Replicate{{Trace: trace}}}, 0, 2); math.Abs(actual+1) > 1e-12 {
		t.Errorf("the square of 1/√t has the slope %v", actual)
	}
}
