package report

import "testing"

// A lookup by name returns the first match, so a duplicate would silently override a family's definition.
func TestMetricsAndTablesAreDefinedOnce(t *testing.T) {
	counts := map[string]int{}
	for _, d := range metricDefinitions {
		counts["metric "+d.Name]++
	}
	for _, style := range tableStyles {
		counts["table "+style.Name]++
	}
	for name, count := range counts {
		if count != 1 {
			t.Errorf("%s has %d definitions, expected 1", name, count)
		}
	}
}
