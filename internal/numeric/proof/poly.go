package proof

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A poly is a sum of terms, in order and no two alike. Zero has none.
type poly []term

type term struct {
	weight  float64
	factors []factor // in order of their atoms
}

type factor struct {
	*atom
	power float64
}

func newConstant(x float64) poly {
	if x == 0 {
		return nil
	}
	return poly{{weight: x}}
}

func (a *atom) raiseTo(power float64) poly { return poly{{1, []factor{{a, power}}}} }

func compareTerms(s, t term) int {
	return slices.CompareFunc(s.factors, t.factors, func(f, g factor) int { return cmp.Or(f.id-g.id, cmp.Compare(f.power, g.power)) })
}

func (p poly) formatKey() string {
	var key []byte
	for _, t := range p {
		key = fmt.Append(key, "+", math.Float64bits(t.weight))
		for _, f := range t.factors {
			key = fmt.Append(key, "*", f.id, f.power)
		}
	}
	return string(key)
}

func (p poly) scale(x float64) poly {
	if x == 0 {
		return nil
	}
	scaled := slices.Clone(p)
	for i := range scaled {
		scaled[i].weight *= x
	}
	return scaled
}

func (s term) mul(t term) term {
	product := term{s.weight * t.weight, make([]factor, 0, len(s.factors)+len(t.factors))}
	f, g := s.factors, t.factors
	for len(f) > 0 && len(g) > 0 {
		switch {
		case f[0].id < g[0].id:
			product.factors, f = append(product.factors, f[0]), f[1:]
		case f[0].id > g[0].id:
			product.factors, g = append(product.factors, g[0]), g[1:]
		default:
			if power := roundExponent(f[0].power + g[0].power); power != 0 {
				product.factors = append(product.factors, factor{f[0].atom, power})
			}
			f, g = f[1:], g[1:]
		}
	}
	product.factors = append(append(product.factors, f...), g...)
	return product
}

// roundExponent rounds a power, so that the same one is reached by sums in any order.
func roundExponent(power float64) float64 {
	const grid = 1e12
	return math.Round(power*grid) / grid
}

// partitionFactors splits a term into the factors that pass a test, and the rest with the weight.
func (s term) partitionFactors(test func(factor) bool) (passed, rest term) {
	passed.weight, rest.weight = 1, s.weight
	for _, f := range s.factors {
		if test(f) {
			passed.factors = append(passed.factors, f)
		} else {
			rest.factors = append(rest.factors, f)
		}
	}
	return passed, rest
}

func (s term) removeAtom(a *atom) term {
	_, rest := s.partitionFactors(func(f factor) bool { return f.atom == a })
	return rest
}

func (s term) getExponent(a *atom) float64 {
	if i := slices.IndexFunc(s.factors, func(f factor) bool { return f.atom == a }); i >= 0 {
		return s.factors[i].power
	}
	return 0
}

// add also puts its arguments' terms in order.
func (al *algebra) add(parts ...poly) poly {
	all := slices.Concat(parts...)
	al.consumeBudget(len(all))
	slices.SortStableFunc(all, compareTerms)
	sum := all[:0]
	for _, t := range all {
		if !(math.Abs(t.weight) <= math.MaxFloat64) || t.weight == 0 { // out of the range of floats
			abortProof()
		}
		if last := len(sum) - 1; last < 0 || compareTerms(sum[last], t) != 0 {
			sum = append(sum, t)
		} else if sum[last].weight = addWithCancellation(sum[last].weight, t.weight); sum[last].weight == 0 {
			sum = sum[:last]
		}
	}
	return sum
}

func (al *algebra) sub(p, q poly) poly { return al.add(p, q.scale(-1)) }

func (al *algebra) mul(p, q poly) poly {
	al.consumeBudget(len(p) * len(q))
	product := make(poly, 0, len(p)*len(q))
	for _, s := range p {
		for _, t := range q {
			product = append(product, s.mul(t))
		}
	}
	return al.add(product)
}

// substituteAtoms multiplies out the positive integer powers of the atoms for which by returns a value.
func (al *algebra) substituteAtoms(p poly, by func(*atom) poly) poly {
	var sum poly
	for _, t := range p {
		substituted, rest := t.partitionFactors(func(f factor) bool { return f.power > 0 && isInteger(f.power) && by(f.atom) != nil })
		product := poly{rest}
		for _, f := range substituted.factors {
			al.consumeBudget(int(min(f.power, math.MaxInt32)))
			for range int(f.power) {
				product = al.mul(product, by(f.atom))
			}
		}
		sum = append(sum, product...)
	}
	return al.add(sum)
}

// expandBrackets multiplies out brackets.
func (al *algebra) expandBrackets(p poly) poly {
	return al.substituteAtoms(p, func(a *atom) poly {
		if a.kind != bracketAtom {
			return nil
		}
		return al.expandBrackets(a.inner)
	})
}

// extractCommonFactor factors out the lowest power of each atom, which puts p over a common denominator.
func (al *algebra) extractCommonFactor(p poly) (common term, rest poly) {
	common.weight = 1
	inverse, seen := common, map[*atom]bool{}
	for i, t := range p {
		for _, f := range t.factors {
			if seen[f.atom] || i > 0 && f.power > 0 {
				continue
			}
			seen[f.atom] = true
			al.consumeBudget(len(p))
			lowest := f.power
			for _, other := range p {
				lowest = min(lowest, other.getExponent(f.atom))
			}
			if lowest != 0 {
				common, inverse = common.mul(f.raiseTo(lowest)[0]), inverse.mul(f.raiseTo(-lowest)[0])
			}
		}
	}
	return common, al.expandBrackets(al.mul(p, poly{inverse}))
}

// computeBounds returns the tightest interval that it finds by writing p in several ways.
func (al *algebra) computeBounds(p poly) Interval {
	v := boundTermwise(p)
	if len(p) < 2 || v.Low == v.High {
		return v
	}
	common, rest := al.extractCommonFactor(p)
	outside := boundTermwise(poly{common})
	v = v.intersect(outside.Mul(boundTermwise(rest)))
	// One's own term may cancel against the same term within a sum.
	shape := computeSignature(rest)
	separated := al.substituteAtoms(rest, func(a *atom) poly {
		if a.kind != sumAtom || !shape.variesOver(a.axis) {
			return nil
		}
		return al.add(a.inner, al.internSumOfOthers(a).raiseTo(1))
	})
	common, rest = al.extractCommonFactor(separated)
	return v.intersect(outside.Mul(boundTermwise(poly{common})).Mul(boundTermwise(rest)))
}

func boundTermwise(p poly) (sum Interval) {
	for _, t := range p {
		product := NewEnclosingInterval(t.weight)
		for _, f := range t.factors {
			product = product.Mul(f.bounds().pow(f.power))
		}
		sum = sum.Add(product)
	}
	return sum
}

// isIdenticallyZero reports whether p is zero wherever it is defined.
func (al *algebra) isIdenticallyZero(p poly) bool {
	_, rest := al.extractCommonFactor(p)
	return len(rest) == 0
}
