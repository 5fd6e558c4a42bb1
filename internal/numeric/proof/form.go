package proof

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/internal/numeric/symbolic"
)

// A quadraticForm is a quadratic in the directions: a symmetric matrix over the atoms that are linear in them.
type quadraticForm struct {
	variables []*atom
	entries   map[[2]*atom]poly
}

func (al *algebra) addEntry(f *quadraticForm, a, b *atom, p poly) {
	for _, v := range []*atom{a, b} {
		if _, known := f.entries[[2]*atom{v, v}]; !known {
			f.variables, f.entries[[2]*atom{v, v}] = append(f.variables, v), nil
		}
	}
	entry := al.add(f.getEntry(a, b), p)
	f.entries[[2]*atom{a, b}], f.entries[[2]*atom{b, a}] = entry, entry
}

func (f *quadraticForm) getEntry(a, b *atom) poly { return f.entries[[2]*atom{a, b}] }

func (f *quadraticForm) isUncoupled(a *atom) bool {
	return !slices.ContainsFunc(f.variables, func(b *atom) bool { return b != a && len(f.getEntry(a, b)) > 0 })
}

// splitQuadratic splits a quadratic into a form, and for each axis the quadratic that is summed over it.
func (al *algebra) splitQuadratic(q poly) (*quadraticForm, map[axis]poly) {
	f, summed := &quadraticForm{entries: map[[2]*atom]poly{}}, map[axis]poly{}
	for _, t := range q {
		directional, rest := t.partitionFactors(func(f factor) bool { return f.degree > 0 })
		a, b := directional.factors[0], directional.factors[len(directional.factors)-1]
		switch {
		case a.degree == 1 && a == b:
			al.addEntry(f, a.atom, a.atom, poly{rest})
		case a.degree == 1:
			al.addEntry(f, a.atom, b.atom, poly{rest}.scale(0.5))
		case a.kind == sumAtom && !computeSignature(poly{rest}).variesOver(a.axis):
			summed[a.axis] = append(summed[a.axis], rest.mul(a.inner[0]))
		default:
			abortProof()
		}
	}
	return f, summed
}

// proveNonNegative reports whether q, a quadratic in the directions, is proved non-negative. Each sum in it
// must be so term by term, and its diagonal may then compensate for negative terms outside it.
func (al *algebra) proveNonNegative(q poly) bool {
	f, summed := al.splitQuadratic(q)
	for _, x := range slices.SortedFunc(maps.Keys(summed), func(x, y axis) int { return (x.family-y.family)<<32 + x.length - y.length }) {
		if summed[x] = al.boundNetworkTerms(al.add(summed[x]), x); !al.proveNonNegative(summed[x]) {
			return false
		}
	}
	return al.proveSemidefinite(f) || len(summed) > 0 && (al.proveSemidefinite(al.addCauchySchwarzTerms(f, summed, false)) || al.proveSemidefinite(al.addCauchySchwarzTerms(f, summed, true)))
}

// boundNetworkTerms replaces each a × neighbours(b), in a sum over the players, by a lower bound on its
// contribution: -ρ (a² + b²)/2, where ρ bounds the network's norm.
func (al *algebra) boundNetworkTerms(q poly, x axis) poly {
	var bound poly
	for _, t := range q {
		linked, rest := t.partitionFactors(func(f factor) bool { return f.kind == networkAtom && f.degree == 1 })
		if len(linked.factors) != 1 || linked.factors[0].power != 1 || linked.factors[0].axis != x {
			bound = append(bound, t)
			continue
		}
		size := al.Network(x.family).Norm() / 2
		var squares poly
		for _, side := range []term{rest, linked.factors[0].inner[0]} {
			directional, weight := side.partitionFactors(func(f factor) bool { return f.degree > 0 })
			size, squares = size*boundTermwise(poly{weight}).maxAbs(), append(squares, directional.mul(directional))
		}
		bound = append(bound, squares.scale(-size)...)
	}
	return al.add(bound)
}

// addCauchySchwarzTerms adds to f the lower bounds Σ d² ≥ (Σ m d)² / Σ m² of the terms in summed. The
// divisor is bounded by the length times the maximum m² or, if usesSumBound is true, by (Σ m)².
func (al *algebra) addCauchySchwarzTerms(f *quadraticForm, summed map[axis]poly, usesSumBound bool) *quadraticForm {
	strengthened, sumsByDirection := &quadraticForm{slices.Clone(f.variables), maps.Clone(f.entries)}, map[*atom][]*atom{}
	var directions []*atom
	for _, v := range f.variables {
		if v.kind == sumAtom && (!usesSumBound || len(f.getEntry(v, v)) == 0) {
			directional, _ := v.inner[0].partitionFactors(func(f factor) bool { return f.degree > 0 })
			d := directional.factors[0].atom
			if sumsByDirection[d] = append(sumsByDirection[d], v); len(sumsByDirection[d]) == 1 {
				directions = append(directions, d)
			}
		}
	}
	for _, d := range directions {
		for _, v := range sumsByDirection[d] {
			local, _ := al.splitQuadratic(summed[v.axis])
			coefficient := local.getEntry(d, d)
			if computeSignature(coefficient).variesOver(v.axis) {
				coefficient = newConstant(max(al.computeBounds(coefficient).Low, 0))
			}
			m := poly{v.inner[0].removeAtom(d)}
			computeRange := boundTermwise(m)
			weightFraction := newConstant(1 / (float64(v.axis.length) * computeRange.maxAbs() * computeRange.maxAbs()))
			if usesSumBound && computeRange.Low >= 0 {
				weightFraction = al.power(al.sumOverAxis(m, v.axis), -2, false)
			}
			if local.isUncoupled(d) {
				al.addEntry(strengthened, v, v, al.mul(coefficient, weightFraction).scale(1/float64(len(sumsByDirection[d]))))
			}
		}
	}
	return strengthened
}

func (al *algebra) proveSemidefinite(f *quadraticForm) bool {
	al.consumeBudget(len(f.variables) * len(f.variables) / 8)
	var coupled []*atom
	for _, v := range f.variables {
		if al.computeBounds(f.getEntry(v, v)).Low < 0 {
			return false
		} else if !f.isUncoupled(v) {
			coupled = append(coupled, v)
		}
	}
	if slices.ContainsFunc(coupled, func(v *atom) bool { return len(f.getEntry(v, v)) == 0 }) {
		return false
	}
	if coupled == nil || al.proveByIntervalCholesky(f, coupled) {
		return true
	}
	// With constant entries, elimination can only prove the cases that rounding made the factorization miss.
	const maxConstantFormSize = 8
	return (len(coupled) <= maxConstantFormSize || !f.isConstant()) && al.proveByElimination(f, coupled)
}

func (f *quadraticForm) isConstant() bool {
	for _, entry := range f.entries {
		if slices.ContainsFunc(entry, func(t term) bool { return len(t.factors) > 0 }) {
			return false
		}
	}
	return true
}

// proveByIntervalCholesky factorizes the matrix of the entries' midpoints, with their radii subtracted from
// its diagonal.
func (al *algebra) proveByIntervalCholesky(f *quadraticForm, variables []*atom) bool {
	const rounding = 1e-13
	n := len(variables)
	al.consumeBudget(n * n * n / 256)
	matrix, scale := mat.NewSymDense(n, nil), make([]float64, n)
	for i, a := range variables {
		scale[i] = 1 / math.Sqrt(al.computeBounds(f.getEntry(a, a)).Low)
		matrix.SetSym(i, i, 1+rounding)
		for j, b := range variables[:i] {
			v := al.computeBounds(f.getEntry(a, b)).Mul(NewEnclosingInterval(scale[i] * scale[j]))
			if !(v.maxAbs() <= 1+rounding) {
				return false
			}
			matrix.SetSym(i, j, (v.Low+v.High)/2)
			matrix.SetSym(i, i, matrix.At(i, i)-(v.High-v.Low)/2)
			matrix.SetSym(j, j, matrix.At(j, j)-(v.High-v.Low)/2)
		}
	}
	return new(mat.Cholesky).Factorize(matrix)
}

// proveByElimination completes the square in the first variable.
func (al *algebra) proveByElimination(f *quadraticForm, variables []*atom) bool {
	first, rest := variables[0], variables[1:]
	al.consumeBudget(len(rest) * len(rest))
	pivot := f.getEntry(first, first)
	scale := 1 / math.Abs(pivot[0].weight)
	minor, complement := &quadraticForm{entries: map[[2]*atom]poly{}}, &quadraticForm{entries: map[[2]*atom]poly{}}
	for i, a := range rest {
		for _, b := range rest[:i+1] {
			if a != b && len(f.getEntry(a, b)) == 0 && (len(f.getEntry(first, a)) == 0 || len(f.getEntry(first, b)) == 0) {
				continue
			}
			al.addEntry(minor, a, b, f.getEntry(a, b))
			if entry := al.sub(al.mul(pivot, f.getEntry(a, b)), al.mul(f.getEntry(first, a), f.getEntry(first, b))); !al.isIdenticallyZero(entry) {
				al.addEntry(complement, a, b, entry.scale(scale))
			}
		}
	}
	return al.proveSemidefinite(complement) && (al.computeBounds(pivot).Low > 0 || al.proveSemidefinite(minor))
}

// collectDiagonal returns the coefficient of each direction's square, however it is summed.
func (al *algebra) collectDiagonal(q poly, into map[*atom]poly) map[*atom]poly {
	f, summed := al.splitQuadratic(q)
	for _, v := range f.variables {
		into[v] = al.add(into[v], f.getEntry(v, v))
	}
	for _, inner := range summed {
		al.collectDiagonal(inner, into)
	}
	return into
}

// sumOverGroup sums p over a group's players and its own components.
func (al *algebra) sumOverGroup(p poly, family int) poly {
	size := computeSignature(p).size
	if family != symbolic.Shared {
		p = al.sumOverAxis(p, al.newPlayerAxis(family))
	}
	return al.sumOverAxis(p, newComponentAxis(size))
}
