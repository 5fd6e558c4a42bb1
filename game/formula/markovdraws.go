package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

const (
	// latticePointCount is a round number, so that a probability with three decimals, as in u < 0.125, is exact.
	latticePointCount = 1000
	// latticeGenerator minimises the weighted discrepancy P₂ of a Korobov lattice of that size in six dimensions.
	latticeGenerator = 367
	// maxLatticeDimensions is half the order of the generator, beyond which its powers mirror or repeat earlier ones.
	maxLatticeDimensions = 50
)

// A quadrature integrates over the draws of one step of a Markov game, with the same points for every seed. It
// enumerates the Bernoulli draws, and takes the others from a lattice.
type quadrature struct {
	point          int // the index of the current one: the lattice point, followed by a bit for each Bernoulli draw
	bitCount       int
	dimensionCount int           // of the lattice
	probabilities  []*tape.Value // of the value that each Bernoulli draw has at the current point
}

// bindDraws gives the draws under roots their values at the current point of the quadrature that it returns.
func bindDraws(s *evaluator, roots []*symbolic.Node, needsMeanOnly bool) *quadrature {
	q := &quadrature{}
	usesMeans := needsMeanOnly && !slices.ContainsFunc(roots, func(n *symbolic.Node) bool { return !symbolic.IsLinearInDraws(n) })
	for _, root := range roots {
		for _, n := range slices.Backward(symbolic.CollectNodes(root, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnDraws) })) {
			name, isDraw := s.stepDraws[n]
			if !isDraw || s.values[n] != nil {
				continue
			}
			var args []*tape.Value
			for _, arg := range n.Args {
				args = append(args, s.recordNode(arg))
			}
			switch {
			case name == "bernoulli":
				s.values[n] = q.recordBernoulli(s, n, args[0].Clip(s.batch.Number(0), s.batch.Number(1)), usesMeans)
			case usesMeans:
				s.values[n] = distributions[name].mean(args).Repeat(n.Size)
			default:
				s.values[n] = distributions[name].sample(args, latticeCoordinates{q, s, n})
			}
		}
	}
	return q
}

// recordCoordinates records a value with the shape of n. Each of its entries takes the next index from count, and is f of it.
func recordCoordinates(s *evaluator, n *symbolic.Node, count *int, f func(index int) float64) *tape.Value {
	first, playerCount := *count, 1
	if n.Family != symbolic.Shared {
		playerCount = s.groups[n.Family].Players
	}
	*count += playerCount * n.Size
	return s.batch.Call(nil, []tape.Shape{s.getShape(n)}, func(_ int, _, out []tape.Array) error {
		for entry := range playerCount * n.Size {
			lanes, value := out[0].Data[out[0].DataIndex(entry/n.Size, entry%n.Size, 0):][:out[0].Width], f(first+entry)
			for lane := range lanes {
				lanes[lane] = value
			}
		}
		return nil
	})[0]
}

func (q *quadrature) recordBernoulli(s *evaluator, n *symbolic.Node, probability *tape.Value, usesMean bool) *tape.Value {
	if usesMean {
		return probability.Repeat(n.Size)
	}
	bits := recordCoordinates(s, n, &q.bitCount, func(bit int) float64 { return float64(q.point >> bit & 1) })
	q.probabilities = append(q.probabilities, tape.Where(bits, probability, probability.Not()))
	return bits
}

// latticeCoordinates is the [randomSource] of the draw node.
type latticeCoordinates struct {
	*quadrature
	evaluator *evaluator
	node      *symbolic.Node
}

func (l latticeCoordinates) Uniform() *tape.Value {
	return recordCoordinates(l.evaluator, l.node, &l.dimensionCount, l.computeCoordinate)
}

func (l latticeCoordinates) Normal() *tape.Value {
	return recordCoordinates(l.evaluator, l.node, &l.dimensionCount, func(dimension int) float64 { return mathext.NormalQuantile(l.computeCoordinate(dimension)) })
}

// computeCoordinate returns the midpoint of one of latticePointCount equal slices of the unit interval. Each
// dimension has its own offset, so that no point lies in the same tail of all of them.
func (q *quadrature) computeCoordinate(dimension int) float64 {
	slice := q.point >> q.bitCount
	for range dimension {
		slice = (slice*latticeGenerator + latticePointCount/3) % latticePointCount
	}
	return (float64(slice) + 0.5) / latticePointCount
}

func (q *quadrature) countLatticePoints() float64 {
	if q.dimensionCount == 0 {
		return 1
	}
	return latticePointCount
}

func (q *quadrature) countPoints() float64 { return math.Ldexp(q.countLatticePoints(), q.bitCount) }

// fillWeights sets each lane's weight of the current point, given the values of q.probabilities.
func (q *quadrature) fillWeights(weights []float64, probabilities []tape.Array) {
	for lane := range weights {
		weights[lane] = 1 / q.countLatticePoints()
		for _, factors := range probabilities {
			for entry := range factors.Players * factors.Size {
				weights[lane] *= factors.At(entry/factors.Size, entry%factors.Size, lane)
			}
		}
	}
}
