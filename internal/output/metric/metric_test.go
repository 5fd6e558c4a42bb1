package metric

import (
	"slices"
	"strings"
	"testing"
)

func TestMinorMetricsAreOmittedFromShortSummary(t *testing.T) {
	definitions := Definitions{{Name: "steps", Role: Diagnostic}, {Name: "ideal_cost", BaselineOf: "cost", Supersedes: "welfare"}}
	for runMetrics, expected := range map[string]string{
		"gap welfare steps":           "steps",
		"gap welfare cost ideal_cost": "welfare ideal_cost",
		"gap mean_cost late_cost":     "mean_cost",
		"cost mean_cost late_cost":    "mean_cost late_cost",
		"gap mean_cost":               "",
	} {
		names := strings.Fields(runMetrics)
		minor := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !definitions.IsMinor(name, names) })
		if actual := strings.Join(minor, " "); actual != expected {
			t.Errorf("minor metrics of %q: got %q, expected %q", runMetrics, actual, expected)
		}
	}
}

func TestUndefinedMetricsFollowNamingConventions(t *testing.T) {
	for _, expected := range []Definition{
		{Name: "late_output", Figure: "output", AxisLabel: "output"},
		{Name: "policy_regret", Role: Secondary, Figure: "policy_regret", AxisLabel: "policy_regret"},
		{Name: "mean_social_welfare", IsPayoffSum: true, Figure: "social_welfare", AxisLabel: "social_welfare"},
	} {
		if actual := General.Get(expected.Name); actual != expected {
			t.Errorf("got %+v, expected %+v", actual, expected)
		}
	}
}
