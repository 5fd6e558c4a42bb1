package certify

import (
	"testing"

	"github.com/fxamacker/cbor/v2"
)

// newOscillatingHistory returns a history with the given gaps, whose position reverses at every sample.
func newOscillatingHistory(rounds []int, gaps ...float64) (c GapHistory) {
	for i, gap := range gaps {
		c = append(c, GapSample{rounds[i], gap, float64(i % 2)})
	}
	return c
}

var logSpacedRounds = []int{1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 63, 79, 100, 120}

func TestAGapThatReachesNewLowsIsNoCycle(t *testing.T) {
	gaps := []float64{79, 79, 75, 70, 68, 57, 63, 57, 53, 51, 51, 51, 53, 51, 45, 44, 34, 29, 30}
	if actual := newOscillatingHistory(logSpacedRounds, gaps...).ComputeTrend(0).Status; actual != Improving {
		t.Errorf("a fall from 79 to 30 is %s", actual)
	}
	gaps[3] = 25
	if actual := newOscillatingHistory(logSpacedRounds, gaps...).ComputeTrend(0).Status; actual != Cycling {
		t.Errorf("a return to an earlier gap is %s", actual)
	}
}

func TestOneSearchThatFindsNothingIsNotConvergence(t *testing.T) {
	gaps := []float64{9, 9, 8, 8, 7, 7, 6, 6, 5, 5, 4, 4, 3, 3, 2, 2, 1, 1, 0}
	if actual := newOscillatingHistory(logSpacedRounds, gaps...).ComputeSearchedTrend(0).Status; actual != Improving {
		t.Errorf("one gap of 0 is %s", actual)
	}
	clear(gaps[14:])
	if actual := newOscillatingHistory(logSpacedRounds, gaps...).ComputeSearchedTrend(0).Status; actual != Converged {
		t.Errorf("a gap that stays at 0 is %s", actual)
	}
}

func TestTrendAndSampleDecodeFromFormat1Names(t *testing.T) {
	stored, err := cbor.Marshal(map[string]any{
		"Trend":  map[string]any{"Status": "stalled", "Before": 1.5, "Late": 2.5, "Last": 3.5, "Since": 4, "Basis": "movement", "IsNegligible": true},
		"Sample": map[string]any{"Round": 5, "Gap": 6.5, "Position": 7.5},
	})
	if err != nil {
		t.Fatal(err)
	}
	type record struct {
		Trend  Trend
		Sample GapSample
	}
	var actual record
	expected := record{
		Trend{Status: Stalled, EarlyGap: 1.5, LateGap: 2.5, LastGap: 3.5, EarlyRound: 4, Basis: BasisMovement, IsNegligible: true},
		GapSample{Round: 5, Gap: 6.5, Position: 7.5},
	}
	if err := cbor.Unmarshal(stored, &actual); err != nil || actual != expected {
		t.Errorf("got %+v and the error %v, expected %+v", actual, err, expected)
	}
}
