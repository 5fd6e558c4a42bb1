package proof

import (
	"math"
	"slices"
	"sync"

	"example.com/settle.git/internal/numeric/symbolic"
)

// An atom is a subexpression that the algebra treats as a variable, with bounds and a derivative. One atom
// represents every player of a family and, unless the algebra is per component, every component of a vector.
type atom struct {
	id   int
	kind atomKind
	signature
	inner poly  // the operand of a bracket, sum or network
	axis  axis  // of a sum or network
	kink  *kink // of an impulse

	bounds        func() Interval
	differentiate func(perturbation) poly // nil for a constant
	derivatives   map[perturbation]poly
}

// A kink is where the two arguments of a maximum cross.
type kink struct {
	node       *symbolic.Node // the abs, min or max
	zeroFactor *atom          // the maximum, if its value there is 0; otherwise nil
}

type atomKind uint8

const (
	plainAtom     atomKind = iota
	directionAtom          // in which an action moves
	bracketAtom
	sumAtom
	networkAtom
)

// A signature says what an expression varies with.
type signature struct {
	family       int // or symbolic.Shared
	size         int
	dependencies symbolic.Dependencies
	degree       int // in the directions
}

// An axis is the players of a family, or else the components of vectors of some size.
type axis struct{ family, length int }

func newComponentAxis(size int) axis { return axis{symbolic.Shared, size} }

func (p signature) variesOver(x axis) bool {
	if x.family == symbolic.Shared {
		return p.size == x.length
	}
	return p.family == x.family
}

func computeSignature(polys ...poly) signature {
	joint := signature{family: symbolic.Shared, size: 1}
	for _, t := range slices.Concat(polys...) {
		degree := 0
		for _, f := range t.factors {
			joint.family, joint.size, joint.dependencies = max(joint.family, f.family), max(joint.size, f.size), joint.dependencies|f.dependencies
			degree += f.degree * int(f.power)
		}
		joint.degree = max(joint.degree, degree)
	}
	return joint
}

// A perturbation is a direction to differentiate in.
type perturbation struct {
	group          int // one of whose players moves alone, or allGroups
	directionIndex int // distinguishes two directions
}

const allGroups = -1

// An atomKey identifies an atom.
type atomKey struct {
	label    string
	node     *symbolic.Node
	index    int
	operands string
}

func (al *algebra) internAtom(n atomKey, a atom) *atom {
	if al.atoms[n] == nil {
		a.id, a.bounds = len(al.atoms), sync.OnceValue(a.bounds)
		al.atoms[n] = &a
	}
	return al.atoms[n]
}

func newConstantBounds(v Interval) func() Interval { return func() Interval { return v } }

// differentiatePoly returns the derivative of p.
func (al *algebra) differentiatePoly(p poly, w perturbation) poly {
	var sum poly
	for _, t := range p {
		for _, f := range t.factors {
			if f.differentiate == nil {
				continue
			}
			inner, known := f.derivatives[w]
			if !known {
				if inner = f.differentiate(w); f.derivatives == nil {
					f.derivatives = map[perturbation]poly{}
				}
				f.derivatives[w] = inner
			}
			if len(inner) > 0 {
				sum = append(sum, al.mul(poly{t.mul(f.raiseTo(-1)[0])}.scale(f.power), inner)...)
			}
		}
	}
	return al.add(sum)
}

// applyFunction returns an atom whose derivative is outer times that of its argument.
func (al *algebra) applyFunction(label string, u poly, computeRange func() Interval, outer func(self poly) poly) poly {
	var self poly
	self = al.internAtom(atomKey{label: label, operands: u.formatKey()}, atom{signature: computeSignature(u), bounds: computeRange, differentiate: func(w perturbation) poly {
		if inner := al.differentiatePoly(u, w); len(inner) > 0 {
			return al.mul(outer(self), inner)
		}
		return nil
	}}).raiseTo(1)
	return self
}

func (al *algebra) exp(u poly) poly {
	const minHigh = 1e-200 // keeps an underflow from proving that the value is 0
	computeRange := func() Interval {
		v := al.computeBounds(u).mapIncreasing(math.Exp)
		return Interval{v.Low, max(v.High, minHigh)}
	}
	return al.applyFunction("exp", u, computeRange, func(self poly) poly { return self })
}

func (al *algebra) log(u poly) poly {
	computeRange := func() Interval {
		return al.computeBounds(u).mapIncreasing(func(x float64) float64 { return math.Log(max(x, 0)) })
	}
	return al.applyFunction("log", u, computeRange, func(poly) poly { return al.power(u, -1, true) })
}

func (al *algebra) tanh(u poly) poly {
	computeRange := func() Interval { return al.computeBounds(u).mapIncreasing(math.Tanh) }
	return al.applyFunction("tanh", u, computeRange, func(self poly) poly { return al.sub(newConstant(1), al.mul(self, self)) })
}

// applySinusoid returns sin(u + quarterTurns × π/2).
func (al *algebra) applySinusoid(u poly, quarterTurns int) poly {
	if quarterTurns == 2 {
		return al.applySinusoid(u, 0).scale(-1)
	}
	computeRange := func() Interval {
		angle := al.computeBounds(u).Add(NewEnclosingInterval(float64(quarterTurns) * math.Pi / 2))
		v := NewEnclosingInterval(addWithCancellation(1, math.Sin(angle.Low)-1), addWithCancellation(1, math.Sin(angle.High)-1))
		for _, peak := range []float64{-1, 1} {
			if turns := angle.Add(NewEnclosingInterval(-peak * math.Pi / 2)).Mul(NewEnclosingInterval(0.5 / math.Pi)); math.Ceil(turns.Low) <= turns.High {
				v = v.Hull(NewEnclosingInterval(peak))
			}
		}
		return v.intersect(NewEnclosingInterval(-1, 1))
	}
	return al.applyFunction([]string{"sin", "cos"}[quarterTurns], u, computeRange, func(poly) poly { return al.applySinusoid(u, quarterTurns+1) })
}

// power returns u to the given power. isNonNegative is true if the entire expression is defined only where u
// is not negative.
func (al *algebra) power(u poly, power float64, isNonNegative bool) poly {
	if len(u) == 0 || !(math.Abs(power) < 1e3) {
		abortProof()
	}
	isNonNegative = isNonNegative || !isInteger(power)
	t := u[0]
	if len(u) > 1 || isNonNegative && (t.weight < 0 || slices.ContainsFunc(t.factors, func(f factor) bool { return f.bounds().Low < 0 })) {
		t = al.internBracketAtom(u, isNonNegative).raiseTo(1)[0]
	}
	result := term{weight: math.Pow(t.weight, power)}
	for _, f := range t.factors {
		// Where u may be negative, its domain could have a hole that the derivatives do not see.
		if f.power = roundExponent(f.power * power); f.power < 1 || isNonNegative && al.computeBounds(u).Low < 0 {
			al.requireNoPole(f.atom)
		} else if isNonNegative && f.bounds().Low <= 0 && len(al.differentiatePoly(f.raiseTo(1), al.scope)) > 0 {
			al.hasSingularEdge = true
		}
		result.factors = append(result.factors, f)
	}
	return poly{result}
}

func (al *algebra) internBracketAtom(u poly, isNonNegative bool) *atom {
	n, limits := atomKey{label: "bracket", operands: u.formatKey()}, Unbounded
	if isNonNegative && al.computeBounds(u).Low < 0 {
		n.label, limits = "signed bracket", nonNegative
	}
	return al.internAtom(n, atom{
		kind: bracketAtom, signature: computeSignature(u), inner: u,
		bounds: func() Interval {
			return al.computeBounds(u).mapIncreasing(func(x float64) float64 { return max(x, limits.Low) })
		},
		differentiate: func(w perturbation) poly { return al.differentiatePoly(u, w) },
	})
}

// requireNoPole aborts the proof unless an atom is zero only at the edge of its domain, since derivatives
// say nothing of what happens across a pole or a cusp.
func (al *algebra) requireNoPole(a *atom) {
	slope := al.differentiatePoly(a.raiseTo(1), al.scope)
	if len(slope) == 0 {
		return
	}
	v := a.bounds()
	if v.Low > 0 || v.High < 0 {
		return
	}
	if v.Low != 0 || !al.proveNonNegative(al.differentiatePoly(slope, al.scope).scale(-1)) {
		abortProof()
	}
	al.hasSingularEdge = true
}

// applyMax returns the maximum of u and v. Its derivatives are the limits of a smooth maximum's: each branch
// has a weight, whose derivative is an impulse where the two cross.
func (al *algebra) applyMax(node *symbolic.Node, u, v poly) poly {
	label, limits := "max", Unbounded
	if node.Op == symbolic.Abs {
		label, limits = "abs", nonNegative
	}
	difference := al.sub(u, v)
	if margin := al.computeBounds(difference); margin.Low > 0 {
		return u
	} else if margin.High < 0 {
		return v
	}
	key, shape := u.formatKey()+"|"+v.formatKey(), computeSignature(u, v)
	impulse := al.internAtom(atomKey{label, nil, 0, key}, atom{signature: shape, kink: &kink{node: node}, bounds: newConstantBounds(nonNegative), differentiate: func(perturbation) poly { abortProof(); return nil }})
	newBranchWeight := func(side int) poly {
		return al.internAtom(atomKey{label, nil, side, key}, atom{signature: shape, bounds: newConstantBounds(unitInterval), differentiate: func(w perturbation) poly {
			return al.mul(impulse.raiseTo(1).scale(float64(side)), al.differentiatePoly(difference, w))
		}}).raiseTo(1)
	}
	maximum := al.internAtom(atomKey{label, nil, 2, key}, atom{
		signature: shape,
		bounds: func() Interval {
			a, b := al.computeBounds(u), al.computeBounds(v)
			return Interval{max(a.Low, b.Low, limits.Low), max(a.High, b.High)}
		},
		differentiate: func(w perturbation) poly {
			return al.add(al.mul(newBranchWeight(1), al.differentiatePoly(u, w)), al.mul(newBranchWeight(-1), al.differentiatePoly(v, w)))
		},
	})
	if node.Op == symbolic.Abs || len(u) == 0 || len(v) == 0 {
		impulse.kink.zeroFactor = maximum
	}
	return maximum.raiseTo(1)
}
