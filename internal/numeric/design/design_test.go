package design

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func square(x float64) float64 { return x * x }

func TestSearchFindsKnownMaxima(t *testing.T) {
	unit, wide := Range{Low: 0, High: 1}, Range{Low: -2, High: 2}
	for name, c := range map[string]struct {
		ranges   []Range
		score    func(x []float64) float64
		expected []float64
	}{
		"two local maxima": {[]Range{unit}, func(x []float64) float64 { return max(-math.Abs(x[0]-0.2), 0.1-4*math.Abs(x[0]-0.77)) }, []float64{0.77}},
		"partly undefined": {[]Range{wide}, func(x []float64) float64 { return math.Log(x[0]) - 2*x[0] }, []float64{0.5}},
		"on a bound":       {[]Range{unit, unit}, func(x []float64) float64 { return x[0] - square(x[1]-0.3*x[0]) }, []float64{1, 0.3}},
		"along a curved ridge": {[]Range{wide, wide}, func(x []float64) float64 {
			return -square(1-x[0]) - 10*square(x[1]-x[0]*x[0])
		}, []float64{1, 1}},
		"an integer": {[]Range{{Low: 1, High: 200, IsInteger: true}}, func(x []float64) float64 { return -math.Abs(x[0] - 76.7) }, []float64{77}},
	} {
		maxTrials := 60 * len(c.ranges)
		trials, err := Search(c.ranges, maxTrials, func(x []float64) (float64, error) { return c.score(x), nil })
		best := slices.MaxFunc(slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return math.IsNaN(t.Score) }), func(a, b Trial) int {
			return int(math.Copysign(1, a.Score-b.Score))
		})
		if err != nil || len(trials) > maxTrials || !floats.EqualApprox(best.Values, c.expected, 1e-3) {
			t.Errorf("%s: got %v after %d trials, %v", name, best, len(trials), err)
		}
	}
}

func TestErrorReturnsCompletedTrials(t *testing.T) {
	callCount, errStop := 0, errors.New("stop")
	trials, err := Search([]Range{{Low: 0, High: 1}}, 40, func(x []float64) (float64, error) {
		if callCount++; callCount > 12 {
			return 0, errStop
		}
		return -math.Abs(x[0] - 0.4), nil
	})
	if !errors.Is(err, errStop) || len(trials) != 12 || callCount != 13 {
		t.Errorf("got %d trials from %d calls, and %v", len(trials), callCount, err)
	}
}
