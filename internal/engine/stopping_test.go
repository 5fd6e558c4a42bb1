package engine

import (
	"math"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/engine/setup"
)

func TestConstrainedRunStopsOnlyIfItsTargetIsOutOfReach(t *testing.T) {
	for _, c := range []struct {
		until, decay float64
		expectsStop  bool
	}{{1e-6, 0.5, true}, {1e-3, 0.5, false}, {1e-12, 2, false}} {
		s := &setup.Setup{}
		s.Until, s.Traits.ViolationWeight = c.until, 1
		var history certify.GapHistory
		for round := 1; round < 2*minStalledMarkovRounds; round += 1 + round/8 {
			history = append(history, certify.GapSample{Round: round, Gap: math.Pow(float64(round), -c.decay)})
		}
		if actual := shouldStop(s, history); actual != c.expectsStop {
			t.Errorf("with until %g and a gap of n^-%g, shouldStop is %t", c.until, c.decay, actual)
		}
	}
}
