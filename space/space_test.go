package space

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/settle.git/tape"
)

// A point is the projection of y exactly if it is in the set, and no point of the set lies beyond it
// in the direction of y. Project and MaxLinearGain are computed in unrelated ways, so each checks the other.
func TestProjectionsSatisfyOptimalityConditions(t *testing.T) {
	const size = 6
	for _, players := range []int{1, 50} {
		b, rng := tape.NewBatch(tape.Options{Replicates: 1}), rand.New(rand.NewPCG(1, 2))
		c := b.Crowd(0, players, size)
		table := func(size int, f func(k int) float64) *tape.Value {
			numbers := make([]float64, players*size)
			for i := range numbers {
				numbers[i] = f(i % size)
			}
			return c.Table(size, func(p, k int) float64 { return numbers[p*size+k] })
		}
		box := Box{size, table(size, func(int) float64 { return -rng.Float64() }), table(size, func(int) float64 { return 0.5 + rng.Float64() })}
		total, available := table(1, func(int) float64 { return 3 * rng.Float64() }), table(size, func(k int) float64 { return float64(max(rng.IntN(2), 1-k)) })
		inBox := func(x *tape.Value) *tape.Value { return x.Sub(x.Clip(box.Low, box.High)).Abs().SumComponents() }
		for name, set := range map[string]struct {
			Factor
			outside func(x *tape.Value) *tape.Value
		}{
			"box":    {box, inBox},
			"ball":   {Ball{size, total}, func(x *tape.Value) *tape.Value { return x.Dot(x).Sqrt().Sub(total) }},
			"total":  {Budget{c, box, total, total}, func(x *tape.Value) *tape.Value { return inBox(x).Add(x.SumComponents().Sub(total).Abs()) }},
			"budget": {Budget{c, box, b.Number(-9), total}, func(x *tape.Value) *tape.Value { return inBox(x).Max(x.SumComponents().Sub(total)) }},
			"simplex": {Simplex{size, available}, func(x *tape.Value) *tape.Value {
				return x.Abs().SumComponents().Not().Abs().Add(x.Dot(available).Not().Abs())
			}},
		} {
			for _, scale := range []float64{0.01, 1, 100} {
				y := table(size, func(int) float64 { return scale * rng.NormFloat64() })
				x, normalized := set.Project(y)
				reprojected, _ := set.Project(normalized)
				low, high := set.Bounds()
				for description, violation := range map[string]*tape.Value{
					"is outside": set.outside(x), "leaves a gain": set.MaxLinearGain(y.Sub(x), x).Abs(), "moves when normalized": reprojected.Sub(x).Abs().SumComponents(),
					"is out of bounds": x.Sub(x.Clip(low, high)).Abs().SumComponents(), "has its centre outside": set.outside(set.Centre().Repeat(size)),
				} {
					if maxViolation := c.MaxOverPlayers(violation).Array().Data[0]; !(maxViolation <= 1e-13*math.Max(1, scale*scale)) {
						t.Errorf("%s, %d players, scale %v: the projection %s, by %v", name, players, scale, description, maxViolation)
					}
				}
			}
		}
	}
}
