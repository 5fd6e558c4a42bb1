package catalog_test

import (
	"testing"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/testutil/spectest"
)

func TestAliasesResolveToCanonicalNames(t *testing.T) {
	for alias, expected := range map[string]string{"ogda": "optimistic", "MWU": "hedge", "omwu": "optimistic-hedge"} {
		if actual := spectest.LoadExperiment(t, "shapley", "learner="+alias).Learners[0].Name(); actual != expected {
			t.Errorf("%s is %s, expected %s", alias, actual, expected)
		}
	}
	if actual := spectest.LoadExperiment(t, "cournot", "feedback.kind=bandit").Feedback.Kind; actual != feedback.Payoff {
		t.Errorf("bandit is %s, expected %s", actual, feedback.Payoff)
	}
}
