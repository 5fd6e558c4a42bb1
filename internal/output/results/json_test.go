package results

import (
	"math"
	"strings"
	"testing"
)

func TestSummaryEqualsThatOfTheEncoder(t *testing.T) {
	for _, profile := range [][][]float64{nil, {}, {{0.5}}, {{1e-9, math.NaN(), 3}, nil, {}, {1e30}}} {
		run := &Run{Profile: profile, ProfileIs: "last"}
		var actual, expected strings.Builder
		if run.WriteJSON(&actual) != nil || WriteJSON(&expected, run) != nil || actual.String() != expected.String() {
			t.Errorf("the profile %v gives\n%s\nexpected\n%s", profile, &actual, &expected)
		}
	}
}
