package formula

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/symbolic"
)

const (
	// defaultPointCount is the number of points of a continuous law that gives none.
	defaultPointCount = 32
	// tailProbability lies beyond each unbounded end of a law's default range. The end point takes it.
	tailProbability = 1e-3
)

// isPrivate reports whether b is among its player's private values.
func (b *binding) isPrivate() bool {
	g := b.scope.game
	index := slices.Index(g.groups, b.scope.group)
	return g.spec.isBayesian && index >= 0 && slices.ContainsFunc(g.spec.Players[index].Private, func(p Param) bool { return p.Name.Source == b.Name.Source })
}

// defineDiscrete makes a leaf whose arguments are the values and the probabilities. Only a [Bayesian] evaluates it.
func (b *binding) defineDiscrete(d Discrete) error {
	g := b.scope.game
	if !g.spec.isBayesian {
		return b.Name.errorf(0, "%s may list values and probabilities only in a game whose players have private values; give it a law", b.description())
	}
	values, err := b.scope.compileFormula(d.Values, "the values of "+b.description())
	if err != nil {
		return err
	}
	probabilities := g.graph.Repeat(g.graph.Number(1/float64(values.Size)), values.Size)
	if d.Probabilities.isSet() {
		if probabilities, err = b.scope.compileFormula(d.Probabilities, "the probabilities of "+b.description()); err != nil {
			return err
		}
	}
	switch {
	case !values.IsConstant():
		return d.Values.errorf(0, "the values of %s must be constant; its probabilities may depend on other random parameters", b.description())
	case probabilities.Size != values.Size:
		return d.Probabilities.errorf(0, "%s has %d values and %d probabilities", b.description(), values.Size, probabilities.Size)
	case probabilities.DependsOn(symbolic.OnActions):
		return d.Probabilities.errorf(0, "the probabilities of %s must not depend on the actions", b.description())
	}
	const dependencies = symbolic.OnRound | symbolic.OnDraws | symbolic.OnReplicate
	b.node = g.newInputNode(symbolic.Node{Size: 1, Family: b.scope.familyIndex(), Dependencies: dependencies, Args: []*symbolic.Node{values, probabilities}}, nil)
	g.randomParams = append(g.randomParams, b)
	return nil
}

// A randomVariable is a random parameter or a private value, on a grid.
type randomVariable struct {
	*binding
	group int // or symbolic.Shared
	// Its point at an index is digit index[axis] / stride % pointCount.
	axis, stride, pointCount int
	extents                  interim.Extents // of its group
}

func (v *randomVariable) findPoint(index interim.Index) int {
	return index[v.axis] / v.stride % v.pointCount
}

// countPoints returns the number of values that b takes.
func (b *binding) countPoints() (int, error) {
	d, isDraw := b.Value.(Draw)
	switch {
	case !isDraw:
		return b.node.Args[0].Size, nil
	case b.node.Size > 1:
		return 0, b.Name.errorf(0, "%s is a vector of draws; with private values, give each component a name of its own", b.description())
	case d.Distribution == "bernoulli":
		return 2, nil
	case !d.Points.isSet():
		return defaultPointCount, nil
	}
	count, err := b.scope.evaluateCount(d.Points, "the points of "+b.description(), MaxChoices)
	if err == nil && count < 2 {
		return 0, d.Points.errorf(0, "%s needs at least 2 points, for the ends of its range", b.description())
	}
	return count, err
}

// tabulateComponents returns each component of nodes for the players of a group, and the union of their extents.
func (c *bayesianCompiler) tabulateComponents(group int, nodes ...*symbolic.Node) (tables []*table64, extents interim.Extents, err error) {
	extents = interim.ScalarExtents
	for _, n := range nodes {
		for component := range n.Size {
			t, err := c.model.Tabulate(group, n, component)
			if err != nil {
				return nil, extents, err
			}
			tables, extents = append(tables, t), extents.Union(t.Extents)
		}
	}
	return tables, extents, nil
}

// discretise returns the values of v, and the probability of each given the random variables before it.
func (c *bayesianCompiler) discretise(v *randomVariable) (values, probabilities *table64, err error) {
	args, argExtents, err := c.tabulateComponents(v.group, v.node.Args...)
	if err != nil {
		return nil, nil, v.Name.errorf(0, "cannot compute the law of %s: %w", v.description(), err)
	}
	ownExtents := v.extents.Select(v.axis)
	d, isDraw := v.Value.(Draw)
	if isDraw && d.Distribution != "bernoulli" {
		return c.discretiseContinuousLaw(v, d, args, argExtents)
	}
	getValue := func(index interim.Index) float64 { return args[v.findPoint(index)].At(index) }
	getProbabilities := func(index interim.Index) []float64 { return readEntries(args[v.pointCount:], index) }
	if isDraw {
		getValue = func(index interim.Index) float64 { return float64(v.findPoint(index)) }
		getProbabilities = func(index interim.Index) []float64 { return []float64{1 - args[0].At(index), args[0].At(index)} }
	}
	for index := range argExtents.Indices() {
		const tolerance = 1e-6 // for probabilities that are written with six digits
		if p := getProbabilities(index); !(floats.Min(p) >= -tolerance && math.Abs(floats.Sum(p)-1) <= tolerance) {
			return nil, nil, v.Name.errorf(0, "the probabilities of %s must be from 0 to 1 and add up to 1; the least is %.6g and their sum is %.6g", v.description(), floats.Min(p), floats.Sum(p))
		}
	}
	totals := interim.NewTable(argExtents, func(index interim.Index) (total float64) {
		for _, p := range getProbabilities(index) {
			total += max(p, 0)
		}
		return total
	})
	return interim.NewTable(ownExtents.Union(argExtents.Select(interim.PlayerAxis)), getValue), interim.NewTable(ownExtents.Union(argExtents), func(index interim.Index) float64 {
		if isDraw {
			return max(getProbabilities(index)[v.findPoint(index)], 0) / totals.At(index)
		}
		return max(args[v.pointCount+v.findPoint(index)].At(index), 0) / totals.At(index)
	}), nil
}

func readEntries(tables []*table64, index interim.Index) []float64 {
	entries := make([]float64, len(tables))
	for i, t := range tables {
		entries[i] = t.At(index)
	}
	return entries
}

// discretiseContinuousLaw spaces the points evenly, and gives each the probability of being the nearest. The
// points of a uniform law with constant ends are equally likely instead.
func (c *bayesianCompiler) discretiseContinuousLaw(v *randomVariable, d Draw, args []*table64, argExtents interim.Extents) (values, probabilities *table64, err error) {
	laws := interim.NewTable(argExtents, func(index interim.Index) continuousLaw {
		return newContinuousLaw(d.Distribution, readEntries(args, index))
	})
	ends := interim.NewTable(argExtents.Select(interim.PlayerAxis), func(interim.Index) *[2]float64 { return &[2]float64{math.Inf(1), math.Inf(-1)} })
	for index := range argExtents.Indices() {
		law, end := laws.At(index), ends.At(index)
		if law.distribution == nil {
			return nil, nil, v.Name.errorf(0, "the %s law of %s cannot have %q equal to %.6g", d.Distribution, v.description(), distributions[d.Distribution].keys, readEntries(args, index))
		}
		end[0], end[1] = min(end[0], law.low), max(end[1], law.high)
	}
	if d.Low.isSet() {
		if ends, err = c.tabulateGivenRange(v, d); err != nil {
			return nil, nil, err
		}
	}
	ownExtents, last := v.extents.Select(v.axis).Union(ends.Extents), float64(v.pointCount-1)
	interpolate := func(index interim.Index, offset float64) float64 {
		return interpolateGrid(ends.At(index)[0], ends.At(index)[1], float64(v.findPoint(index))+offset, last)
	}
	values = interim.NewTable(ownExtents, func(index interim.Index) float64 { return interpolate(index, 0) })
	if d.Distribution == "uniform" && !d.Low.isSet() && argExtents == argExtents.Select(interim.PlayerAxis) {
		return values, interim.NewTable(interim.ScalarExtents, func(interim.Index) float64 { return 1 / float64(v.pointCount) }), nil
	}
	return values, interim.NewTable(ownExtents.Union(argExtents), func(index interim.Index) float64 {
		below, above := 0.0, 1.0
		if v.findPoint(index) > 0 {
			below = laws.At(index).computeCDF(interpolate(index, -0.5))
		}
		if v.findPoint(index) < v.pointCount-1 {
			above = laws.At(index).computeCDF(interpolate(index, 0.5))
		}
		return above - below
	}), nil
}

// tabulateGivenRange returns the ends of the range that d gives, by player.
func (c *bayesianCompiler) tabulateGivenRange(v *randomVariable, d Draw) (*interim.Table[*[2]float64], error) {
	low, err := v.scope.compileScalar(d.Low, "the range of "+v.description())
	high, highErr := v.scope.compileScalar(d.High, "the range of "+v.description())
	if err := cmp.Or(err, highErr); err != nil {
		return nil, err
	} else if !low.IsConstant() || !high.IsConstant() {
		return nil, d.Low.errorf(0, "the range of %s must be constant", v.description())
	}
	tables, extents, err := c.tabulateComponents(v.group, low, high)
	if err != nil {
		return nil, d.Low.errorf(0, "cannot compute the range of %s: %w", v.description(), err)
	}
	ends := interim.NewTable(extents, func(index interim.Index) *[2]float64 { return (*[2]float64)(readEntries(tables, index)) })
	if slices.ContainsFunc(ends.Values, func(end *[2]float64) bool { return !(end[0] < end[1] && end[1]-end[0] <= math.MaxFloat64) }) {
		return nil, d.Low.errorf(0, "the range of %s must run from a finite number to a higher one", v.description())
	}
	return ends, nil
}

// interpolateGrid returns the point at position, on a grid that has low at 0 and high at last. It is a short decimal if
// only rounding says otherwise.
func interpolateGrid(low, high, position, last float64) float64 {
	const rounding = 1e-15
	x := (float64(low*(last-position)) + float64(high*position)) / last
	if tolerance := rounding * max(math.Abs(low), math.Abs(high)); math.Abs(x) <= tolerance {
		return 0
	} else if short := roundToDecimal(x); math.Abs(short-x) <= rounding*math.Abs(x) {
		return short
	}
	return x
}

// A continuousLaw is a distribution with its default range. distribution is nil if the arguments are invalid.
type continuousLaw struct {
	distribution interface{ CDF(x float64) float64 }
	low, high    float64
}

func newContinuousLaw(name string, args []float64) continuousLaw {
	first, last := args[0], args[len(args)-1]
	switch {
	case !(math.Abs(first)+math.Abs(last) <= math.MaxFloat64):
	case name == "uniform" && first <= last:
		return continuousLaw{distuv.Uniform{Min: first, Max: last}, first, last}
	case name == "gaussian" && last >= 0:
		d := distuv.Normal{Mu: first, Sigma: last}
		return continuousLaw{d, roundToShortDecimal(d.Quantile(tailProbability)), roundToShortDecimal(d.Quantile(1 - tailProbability))}
	case name == "lognormal" && first > 0 && last >= 0:
		variance := math.Log1p(last / first * (last / first)) // of the logarithm
		d := distuv.LogNormal{Mu: math.Log(first) - variance/2, Sigma: math.Sqrt(variance)}
		return continuousLaw{d, roundToShortDecimal(d.Quantile(tailProbability)), roundToShortDecimal(d.Quantile(1 - tailProbability))}
	case name == "exponential" && first >= 0:
		d := distuv.Exponential{Rate: 1 / first}
		return continuousLaw{d, 0, roundToShortDecimal(d.Quantile(1 - tailProbability))}
	}
	return continuousLaw{}
}

// roundToShortDecimal rounds to 12 digits, since the last bits of an exponential depend on the processor.
func roundToShortDecimal(x float64) float64 { return roundToDigits(x, 12) }

// computeCDF returns the probability of at most x.
func (l continuousLaw) computeCDF(x float64) float64 {
	const resolution = 1 << 40 // the last bits of an exponential depend on the processor
	switch {
	case l.low < l.high:
		return math.Round(l.distribution.CDF(x)*resolution) / resolution
	case x < l.low:
		return 0
	}
	return 1
}
