package formula

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// A randomSource supplies a distribution with variates: keyed draws, or the points of a quadrature.
type randomSource interface {
	Uniform() *tape.Value
	Normal() *tape.Value
}

type distribution struct {
	keys   []string
	sample func(x []*tape.Value, c randomSource) *tape.Value
	mean   func(x []*tape.Value) *tape.Value
}

func getFirstArgument(x []*tape.Value) *tape.Value { return x[0] }

var distributions = map[string]distribution{
	"uniform": {
		[]string{"low", "high"},
		func(x []*tape.Value, c randomSource) *tape.Value { return x[0].Add(x[1].Sub(x[0]).Mul(c.Uniform())) },
		func(x []*tape.Value) *tape.Value { return x[0].Add(x[1]).Times(0.5) },
	},
	"gaussian": {
		[]string{"mean", "sd"},
		func(x []*tape.Value, c randomSource) *tape.Value { return x[0].Add(x[1].Mul(c.Normal())) },
		getFirstArgument,
	},
	"lognormal": {
		[]string{"mean", "sd"},
		func(x []*tape.Value, c randomSource) *tape.Value {
			variance := x[1].Div(x[0]).Square().Plus(1).Log() // of the logarithm
			return x[0].Mul(variance.Times(-0.5).Add(variance.Sqrt().Mul(c.Normal())).Exp())
		},
		getFirstArgument,
	},
	"exponential": {
		[]string{"mean"},
		func(x []*tape.Value, c randomSource) *tape.Value { return x[0].Times(-1).Mul(c.Uniform().Log()) },
		getFirstArgument,
	},
	"bernoulli": {
		[]string{"p"},
		func(x []*tape.Value, c randomSource) *tape.Value { return c.Uniform().Less(x[0]) },
		getFirstArgument,
	},
}

// Distributions returns the distributions of a [Draw], each with the names of its arguments.
func Distributions() map[string][]string {
	keys := map[string][]string{}
	for name, l := range distributions {
		keys[name] = slices.Clone(l.keys)
	}
	return keys
}

func (b *binding) defineDraw(d Draw) error {
	l, known := distributions[d.Distribution]
	dependencies, isValidFrequency := map[DrawFrequency]symbolic.Dependencies{
		EveryRound: symbolic.OnRound | symbolic.OnDraws | symbolic.OnReplicate, EveryReplicate: symbolic.OnReplicate, Once: 0,
	}[cmp.Or(d.Frequency, EveryRound)]
	switch {
	case !known:
		return b.Name.errorf(0, "unknown law %s%s", source.QuoteTruncated(d.Distribution), source.FormatSuggestion(d.Distribution, slices.Sorted(maps.Keys(distributions))))
	case len(d.Args) != len(l.keys):
		return b.Name.errorf(0, "the %s law takes %q", d.Distribution, l.keys)
	case (d.Points.isSet() || d.Low.isSet()) && (!b.scope.game.spec.isBayesian || dependencies&symbolic.OnDraws == 0):
		return b.Name.errorf(0, "%s may have points or a range only if it is drawn every round, in a game whose players have private values", b.description())
	case !isValidFrequency:
		return b.Name.errorf(0, "%s must be drawn every round, every replicate or once", b.description())
	}
	leaf := symbolic.Node{Size: 1, Family: b.scope.familyIndex(), Dependencies: dependencies}
	var err error
	if d.Size.isSet() {
		if leaf.Size, err = b.scope.evaluateCount(d.Size, "the size of "+b.description(), MaxVectorSize); err != nil {
			return err
		}
	}
	for i, text := range d.Args {
		arg, err := b.scope.compileFormula(text, fmt.Sprintf("the %s of %s", l.keys[i], b.description()))
		if err != nil {
			return err
		}
		isStepDraw := b.scope.game.spec.markovModel != nil && dependencies&symbolic.OnDraws != 0
		if arg.DependsOn(symbolic.OnActions) && !isStepDraw || arg.Size > 1 && leaf.Size > 1 && arg.Size != leaf.Size {
			return text.errorf(0, "the %s of %s must not depend on the actions, and must have the draw's size", l.keys[i], b.description())
		}
		leaf.Args, leaf.Size = append(leaf.Args, arg), max(leaf.Size, arg.Size)
	}
	b.node = b.scope.game.newInputNode(leaf, func(s *evaluator, args []*tape.Value) *tape.Value {
		draws := s.batch.Draws("parameter "+b.Name.Source, leaf.Size)
		if p := b.scope.group; p != nil {
			draws = s.crowds[slices.Index(s.groups, p)].Draws("own parameter "+b.Name.Source, leaf.Size)
		}
		switch {
		case d.Frequency == Once:
			return l.sample(args, draws.FixedPerRun())
		case d.Frequency == EveryReplicate:
			return l.sample(args, draws.FixedPerReplicate())
		case s.sample == nil:
			return l.sample(args, draws)
		case s.hasExactMean:
			return l.mean(args).Repeat(leaf.Size)
		}
		return l.sample(args, lattice{draws.FixedPerRun(), s.sample, s.blockSize()})
	})
	if dependencies&symbolic.OnDraws != 0 {
		b.scope.game.stepDraws[b.node] = d.Distribution
		b.scope.game.randomParams = append(b.scope.game.randomParams, b)
	}
	b.scope.game.inputBounds[b.node] = b.scope.game.newDrawBounds(d, dependencies&symbolic.OnDraws != 0)
	return nil
}

// quadraturePointCount is the number of points that estimate an expectation that has no closed form. It is prime.
const quadraturePointCount = 1021

// A lattice visits the midpoints of equal slices of the unit interval. Each parameter, player and
// component takes them in its own order, so every one alone is integrated by the midpoint rule.
type lattice struct {
	draws     tape.Draws
	sample    *tape.Value
	blockSize int // see [Game.computeBlockSize]
}

func (l lattice) Uniform() *tape.Value {
	stride := l.draws.For("stride").Uniform().Times(quadraturePointCount - 1).Floor().Plus(1)
	position := l.draws.For("offset").Uniform().Times(quadraturePointCount).Floor().Add(l.sample.Mul(stride)).Plus(0.5).Times(1.0 / quadraturePointCount)
	if l.blockSize > 1 {
		position = position.Add(l.recordBlockOffsets())
	}
	return position.Sub(position.Floor())
}

func (l lattice) Normal() *tape.Value {
	return l.Uniform().Apply(func(u float64) float64 {
		if !(u > 0 && u < 1) { // a lane of padding
			return math.NaN()
		}
		return mathext.NormalQuantile(u)
	})
}
