package diagnosis

import (
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/rundata"
)

func TestAverageLagsOnlyBehindConvergedLastPlay(t *testing.T) {
	for lastGaps, expected := range map[[3]float64]bool{{400, 4, 1}: true, {400, 300, 1}: false, {150, 150, 150}: false} {
		p := rundata.Replicate{
			Rounds: 1000, Trend: certify.Trend{Status: certify.Stalled, EarlyGap: 110, LateGap: 150},
			Trace: rundata.Trace{Rounds: []int{250, 500, 1000}, Values: []float64{100, lastGaps[0], 160, lastGaps[1], 125, lastGaps[2]}},
		}
		if _, isLagging := detectLaggingAverage([]string{"gap", "last_gap"}, p); isLagging != expected {
			t.Errorf("with last gaps %v, isLagging is %v", lastGaps, isLagging)
		}
	}
}
