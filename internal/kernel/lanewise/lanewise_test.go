package lanewise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/random"
)

func isSameNumber(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// evaluateOnAllTargets returns the results of op, which every target and constant folding must agree on.
func evaluateOnAllTargets(t *testing.T, op Op, cases [][3]float64) []float64 {
	t.Helper()
	var expected []float64
	for _, target := range jit.ListEagerTargets() {
		var columns [4][]float64
		for k := range columns {
			columns[k] = make([]float64, len(cases)+jit.MaxLanes)
		}
		for i, c := range cases {
			columns[0][i], columns[1][i], columns[2][i] = c[0], c[1], c[2]
		}
		jit.Build(target, func(b *jit.Builder, i jit.Position) {
			locate := func(k int) jit.Address { return b.Offset(b.Buffer(columns[k]), i, target.Lanes) }
			b.Store(locate(3), op.Record([3]value{b.Load(locate(0), 1), b.Load(locate(1), 1), b.Load(locate(2), 1)}), 1)
		}).Run(0, len(cases)/target.Lanes+1)
		if expected == nil {
			expected = columns[3][:len(cases)]
		}
		for i, x := range expected {
			if !isSameNumber(columns[3][i], x) {
				t.Fatalf("operation %d of %v is %v on %s, and %v in the interpreter", op, cases[i], columns[3][i], target.Name, x)
			}
		}
	}
	for i, c := range cases[:min(len(cases), 200)] {
		if folded, _ := op.Record([3]value{jit.Constant(c[0]), jit.Constant(c[1]), jit.Constant(c[2])}).Number(); !isSameNumber(folded, expected[i]) {
			t.Fatalf("operation %d of the constants %v is %v, expected %v", op, c, folded, expected[i])
		}
	}
	return expected
}

func listSpecialCases(values ...float64) (cases [][3]float64) {
	values = append(values, 0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN())
	for _, a := range values {
		for _, b := range values {
			for _, c := range values {
				cases = append(cases, [3]float64{a, b, c})
			}
		}
	}
	return cases
}

func toIndicator(condition bool) float64 { return map[bool]float64{true: 1}[condition] }

func TestExactOperationsMatchGo(t *testing.T) {
	cases := listSpecialCases(0.1, -2.5, 3, 1e100)
	for op, evaluate := range map[Op]func(a, b, c float64) float64{
		Copy:      func(a, _, _ float64) float64 { return a },
		Add:       func(a, b, _ float64) float64 { return a + b },
		Sub:       func(a, b, _ float64) float64 { return a - b },
		Mul:       func(a, b, _ float64) float64 { return a * b },
		Div:       func(a, b, _ float64) float64 { return a / b },
		MulAdd:    math.FMA,
		Min:       func(a, b, _ float64) float64 { return min(a, b) },
		Max:       func(a, b, _ float64) float64 { return max(a, b) },
		Clip:      func(a, b, c float64) float64 { return min(max(a, b), c) },
		Abs:       func(a, _, _ float64) float64 { return math.Abs(a) },
		Sqrt:      func(a, _, _ float64) float64 { return math.Sqrt(a) },
		Floor:     func(a, _, _ float64) float64 { return math.Floor(a) },
		Less:      func(a, b, _ float64) float64 { return toIndicator(a < b) },
		LessEqual: func(a, b, _ float64) float64 { return toIndicator(a <= b) },
		Equal:     func(a, b, _ float64) float64 { return toIndicator(a == b) },
		Select:    func(a, b, c float64) float64 { return map[bool]float64{true: b, false: c}[a != 0] },
	} {
		for i, actual := range evaluateOnAllTargets(t, op, cases) {
			c := cases[i]
			if op == Clip && !(c[1] <= c[2]) {
				continue // the bounds must be ordered
			}
			if expected := evaluate(c[0], c[1], c[2]); actual != expected && !isSameNumber(actual, expected) {
				t.Errorf("operation %d of %v is %v, expected %v", op, c, actual, expected)
			}
		}
	}
}

// measureULPs returns the distance between two numbers, in units of the last place of the second.
func measureULPs(actual, expected float64) float64 {
	if actual == expected || isSameNumber(actual, expected) {
		return 0
	}
	return math.Abs(actual-expected) / (math.Nextafter(math.Abs(expected), math.Inf(1)) - math.Abs(expected))
}

func TestElementaryFunctionsMatchPackageMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	drawBetween := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	drawMagnitude := func(low, high float64) float64 {
		return math.Copysign(math.Pow(10, drawBetween(low, high)), rng.NormFloat64())
	}
	ignoreSecond := func(f func(float64) float64) func(a, _ float64) float64 {
		return func(a, _ float64) float64 { return f(a) }
	}
	// The limits include the error of package math, whose Pow loses bits in proportion to the exponent.
	for _, c := range []struct {
		op       Op
		evaluate func(a, b float64) float64
		draw     func() (a, b float64)
		maxULPs  float64
	}{
		{Exp, ignoreSecond(math.Exp), func() (_, _ float64) { return drawBetween(-708, 709), 0 }, 3},
		{Exp, ignoreSecond(math.Exp), func() (_, _ float64) { return drawMagnitude(-20, 1), 0 }, 3},
		{Log, ignoreSecond(math.Log), func() (_, _ float64) { return drawMagnitude(-307, 308), 0 }, 2},
		{Log, ignoreSecond(math.Log), func() (_, _ float64) { return 1 + drawMagnitude(-16, 0), 0 }, 2},
		{Tanh, ignoreSecond(math.Tanh), func() (_, _ float64) { return drawMagnitude(-8, 3), 0 }, 4},
		{Sin, ignoreSecond(math.Sin), func() (_, _ float64) { return drawMagnitude(-8, 6), 0 }, 3},
		{Cos, ignoreSecond(math.Cos), func() (_, _ float64) { return drawMagnitude(-8, 6), 0 }, 3},
		{Pow, math.Pow, func() (_, _ float64) { return drawMagnitude(-1, 1), drawBetween(-4, 4) }, 6},
		{Pow, math.Pow, func() (_, _ float64) { return drawMagnitude(-30, 30), float64(rng.IntN(11) - 5) }, 6},
		{Pow, func(a, _ float64) float64 { return math.Sqrt(a) }, func() (_, _ float64) { return drawMagnitude(-300, 300), 0.5 }, 2},
	} {
		cases := make([][3]float64, 4000)
		for i := range cases {
			cases[i][0], cases[i][1] = c.draw()
		}
		for i, actual := range evaluateOnAllTargets(t, c.op, cases) {
			if expected := c.evaluate(cases[i][0], cases[i][1]); !(measureULPs(actual, expected) <= c.maxULPs) {
				t.Errorf("operation %d of %v is %v, %v ulps from %v", c.op, cases[i][:2], actual, measureULPs(actual, expected), expected)
				break
			}
		}
	}
}

func TestElementaryFunctionsOfSpecialValuesMatchPackageMath(t *testing.T) {
	cases := slices.CompactFunc(listSpecialCases(0.5, 2, -2, 3, -3, 800, -800), func(a, b [3]float64) bool { return isSameNumber(a[1], b[1]) })
	for op, evaluate := range map[Op]func(a, b float64) float64{
		Exp:  func(a, _ float64) float64 { return math.Exp(a) },
		Log:  func(a, _ float64) float64 { return math.Log(a) },
		Tanh: func(a, _ float64) float64 { return math.Tanh(a) },
		Sin:  func(a, _ float64) float64 { return math.Sin(a) },
		Cos:  func(a, _ float64) float64 { return math.Cos(a) },
		Pow:  math.Pow,
	} {
		for i, actual := range evaluateOnAllTargets(t, op, cases) {
			a, b := cases[i][0], cases[i][1]
			expected := evaluate(a, b)
			if op == Pow && (a == -1 && math.IsInf(b, 0) || math.IsInf(a, -1) && b == 0.5) {
				expected = math.NaN() // no limit exists, though IEEE 754 assigns a value
			}
			if !(measureULPs(actual, expected) <= 3) {
				t.Errorf("operation %d of %v is %v, expected %v", op, cases[i][:2], actual, expected)
			}
		}
	}
}

func TestDrawsMatchPackageRandom(t *testing.T) {
	const inverseProbability = 3
	rng, cases := rand.New(rand.NewPCG(3, 4)), make([][3]float64, 4000)
	for i := range cases {
		cases[i] = [3]float64{math.Float64frombits(rng.Uint64() | 1), math.Float64frombits(rng.Uint64()), inverseProbability}
	}
	mixed, uniform := evaluateOnAllTargets(t, Mix, cases), evaluateOnAllTargets(t, Uniform, cases)
	bernoulli, normal := evaluateOnAllTargets(t, Bernoulli, cases), evaluateOnAllTargets(t, Normal, cases)
	for i, c := range cases {
		key, roundKey := random.Key(math.Float64bits(c[0])), random.Key(math.Float64bits(c[1]))
		draw := key.At(roundKey)
		if math.Float64bits(mixed[i]) != uint64(key.With(uint64(roundKey))) || uniform[i] != draw.Uniform() ||
			bernoulli[i] != toIndicator(draw.Uniform()*inverseProbability < 1) || !(math.Abs(normal[i]-draw.Normal()) < 1e-5) {
			t.Fatalf("key %#x in round %#x gives %v, %v and %v; expected %v and %v", key, roundKey, uniform[i], bernoulli[i], normal[i], draw.Uniform(), draw.Normal())
		}
	}
}

func TestExpInPlaceMatchesExp(t *testing.T) {
	for _, length := range []int{0, 1, 37, 2500} {
		x := make([]float64, length)
		for i := range x {
			x[i] = float64(i%90) - 45
		}
		ExpInPlace(x)
		for i, actual := range x {
			if expected := math.Exp(float64(i%90) - 45); !(measureULPs(actual, expected) <= 3) {
				t.Fatalf("entry %d of %d is %v, expected %v", i, length, actual, expected)
			}
		}
	}
}
