package proof

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestIntervalsContainEveryResult(t *testing.T) {
	rng, endpoints := rand.New(rand.NewPCG(1, 2)), []float64{-8, -1, -0.5, 0, 0, 0.25, 1, 4}
	sample := func() (Interval, float64) {
		v := NewEnclosingInterval(endpoints[rng.IntN(len(endpoints))], endpoints[rng.IntN(len(endpoints))])
		return v, v.Low + float64(rng.IntN(9))/8*(v.High-v.Low)
	}
	for range 2000 {
		v, x := sample()
		w, y := sample()
		check := func(operation string, bounds Interval, result float64) {
			if !math.IsInf(result, 0) && (result < bounds.Low || result > bounds.High) {
				t.Fatalf("%s of %v in %v and %v in %v is %v, outside %v", operation, x, v, y, w, result, bounds)
			}
		}
		check("sum", v.Add(w), x+y)
		check("product", v.Mul(w), x*y)
		check("hull", v.Hull(w), y)
		for _, exponent := range []float64{-3, -2, -1, -0.5, 0.5, 1, 1.5, 2, 3} {
			check("power", v.pow(exponent), math.Pow(x, exponent))
		}
	}
}

func TestIntervalEdgeCases(t *testing.T) {
	for name, pair := range map[string][2]Interval{
		"NaN":               {NewEnclosingInterval(1, math.NaN()), Unbounded},
		"zero × unbounded":  {NewEnclosingInterval(0).Mul(Unbounded), NewEnclosingInterval(0)},
		"pole inside":       {NewEnclosingInterval(-1, 1).pow(-1), Unbounded},
		"pole at the edge":  {NewEnclosingInterval(0, 2).pow(-1), NewEnclosingInterval(0.5, math.Inf(1))},
		"rounding residual": {NewEnclosingInterval(0.30000000000000004).Add(NewEnclosingInterval(-0.3)), NewEnclosingInterval(0)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %v, expected %v", name, pair[0], pair[1])
		}
	}
}
