package certify

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// testUniquenessAndStability tests the properties that need known equilibria: uniqueness and stability.
func (c *checker) testUniquenessAndStability(profiles [][][]float64) {
	const maxEquilibria = 8
	if len(profiles) == 0 {
		for _, p := range []game.Property{game.VariationallyStable, game.LocallyStable, game.UniqueEquilibrium} {
			c.setIfUndecided(p, Assessment{Verdict: NotRefuted, Reason: "no equilibrium was found to test it against"})
		}
		return
	}
	var equilibria [][]float64
	for _, profile := range profiles {
		equilibria = append(equilibria, c.Flatten(profile))
	}
	if len(equilibria) > 1 {
		distance := floats.Distance(equilibria[0], equilibria[1], 2)
		c.markRefuted(game.UniqueEquilibrium, c.buildPayoffWitness(distance, nil, equilibria[:2]...), "a and b are both equilibria, %.6g apart", distance)
	}
	c.setIfUndecided(game.UniqueEquilibrium, Assessment{Verdict: NotRefuted, Reason: "only one was found"})
	if c.isPureOnly {
		c.setIfUndecided(game.LocallyStable, Assessment{Verdict: NotRefuted, Reason: "it was not proved, and the payoffs of mixed strategies are too noisy to refute it"})
	}
	c.testLocalStability(equilibria)
	for _, z := range equilibria[:min(len(equilibria), maxEquilibria)] {
		if !c.isUndecided(game.VariationallyStable) {
			return
		}
		if w := c.findInstabilityWitness(z, equilibria); w != nil {
			c.markRefuted(game.VariationallyStable, w, "%s", w.describeInstability())
		}
	}
}

func (w *Witness) describeInstability() string {
	if w.Value == 0 {
		return "b is an equilibrium and a is not, yet ⟨F(a), a - b⟩ is 0"
	}
	return fmt.Sprintf("b is an equilibrium, and ⟨F(a), a - b⟩ is %.6g, which is positive", w.Value)
}

// testStabilityAt returns ⟨F(a), a - z⟩ as a fraction of its terms, and a witness if that shows z to be unstable.
func (c *checker) testStabilityAt(a, z []float64) (fraction float64, w *Witness) {
	const (
		accuracy = 1e-13 // of an equilibrium, as a fraction of the widths
		// Multiples of the error that the accuracy causes: a is too near z unless the terms exceed the
		// first, and a positive value must exceed the second.
		minTermsFactor, errorFactor = 1e7, 1e3
		minGainFraction             = 1e-3 // of the terms; a larger tangent gain shows that a is no equilibrium
	)
	gradient := c.ComputeGradient(c.NewVector(), a)
	if slices.ContainsFunc(gradient[c.ActionCount:], func(excess float64) bool { return excess > 0 }) {
		return -1, nil
	}
	clear(gradient[c.ActionCount:])
	value, terms, errorBound := 0.0, 0.0, 0.0
	for i, g := range c.projectOnAffineHull(gradient) {
		value, terms = value+g*(a[i]-z[i]), terms+math.Abs(g*(a[i]-z[i]))
		errorBound += math.Abs(g) * accuracy * (c.Width[i] + math.Abs(z[i]))
	}
	switch {
	case !(terms > minTermsFactor*errorBound):
		return -1, nil
	case value > c.margin*terms+errorFactor*errorBound:
		w = c.buildGradientWitness(value, a, z)
	case math.Abs(value) <= errorBound && !c.IsSampled() && len(c.Constraints) == 0 && slices.Max(c.ComputeGains(gradient, a)) > minGainFraction*terms:
		w = c.buildGradientWitness(0, a, z)
	}
	return value / terms, w
}

// findInstabilityWitness searches for a profile from which the gradients do not point towards z: at random,
// on the segments to other equilibria, and then near the best candidate so far.
func (c *checker) findInstabilityWitness(z []float64, others [][]float64) *Witness {
	trials, best, highest := 20*c.computeTrialCount(40), c.Centre, -1.0
	for i := 0; i < trials && c.ctx.Err() == nil; i++ {
		from, to, distanceFraction := z, c.sampleProfile(), math.Pow(c.nextRandomKey().Uniform(), float64(i%3))
		switch {
		case c.isPureOnly:
			distanceFraction = 1
		case i > trials/2:
			from, distanceFraction = best, math.Pow(c.nextRandomKey().Uniform(), 4)
		case i%4 == 0 && len(others) > 1:
			to = others[i/4%len(others)]
		}
		a := floats.AddScaledTo(c.NewVector(), from, distanceFraction, floats.SubTo(c.NewVector(), to, from))
		fraction, w := c.testStabilityAt(a, z)
		if w != nil {
			return w
		} else if fraction > highest {
			best, highest = a, fraction
		}
	}
	return nil
}

// testLocalStability proves one equilibrium locally stable by the second-order test, or refutes them all.
func (c *checker) testLocalStability(equilibria [][]float64) {
	const maxDenseSize = 400
	const minRelativeCurvature = 1e-5 // 10 times the error of the finite differences
	isDecisive := len(c.Constraints) == 0 && !c.IsSampled() && game.ProveProperties(c.game, game.Smooth, true).Holds
	var witnesses []*Witness
	for _, z := range equilibria {
		if !c.isUndecided(game.LocallyStable) {
			return
		}
		free := c.buildFreeSubspace(z)
		b := c.computeMaxCurvature(z, free, differenceStep, maxDenseSize)
		// Two steps that agree show that the differences are those of a derivative.
		if isDecisive && b.isComplete && b.relative < -minRelativeCurvature && c.isStationary(z, free, b.value) && areCurvaturesClose(b.value, c.computeMaxCurvature(z, free, differenceStep/8, maxDenseSize).value) {
			reason := "at the equilibrium %s, the Jacobian is negative definite in every direction that no bound blocks"
			c.markProvedIf(game.LocallyStable, true, fmt.Sprintf(reason, FormatProfile(c.SplitByPlayer(z))))
			return
		}
		if w := c.findLocalInstabilityWitness(z, b.direction); w != nil {
			witnesses = append(witnesses, w)
			c.markRefuted(game.VariationallyStable, w, "%s", w.describeInstability())
		}
	}
	if len(witnesses) == len(equilibria) {
		c.markRefuted(game.LocallyStable, witnesses[0], "it fails next to every equilibrium that was found (%d): %s", len(equilibria), witnesses[0].describeInstability())
	}
}

// isStationary reports whether the gradient at z has a zero within a finite-difference step, in the
// subspace free, where curvature bounds the Jacobian from above. A solver also accepts a profile
// whose gains are merely negligible.
func (c *checker) isStationary(z []float64, free subspace, curvature float64) bool {
	return floats.Norm(free(c.computeTangentGradient(z)), 2) <= -curvature*differenceStep*floats.Norm(c.Width, 2)
}

func areCurvaturesClose(a, b float64) bool {
	const relativeTolerance = 1e-2 // a kink between the two step sizes changes the result by far more
	return a == b || math.Abs(a-b) < relativeTolerance*math.Abs(a)
}

// findLocalInstabilityWitness returns a witness that holds on both of two small scales.
func (c *checker) findLocalInstabilityWitness(z, direction []float64) *Witness {
	const outerRadius, innerRadius = 1e-3, 2e-5 // fractions of the widths
	for i := range 2 + c.computeTrialCount(40) {
		if i > 1 {
			direction = floats.SubTo(c.NewVector(), c.sampleProfile(), z)
		}
		at := func(fraction float64) *Witness {
			if i == 1 {
				fraction = -fraction
			}
			a, _ := c.moveAlongDirection(z, direction, fraction)
			_, w := c.testStabilityAt(c.Project(a, a), z)
			return w
		}
		if w := at(outerRadius); w != nil && at(innerRadius) != nil {
			return w
		}
	}
	return nil
}

// buildFreeSubspace returns the directions from z, except those that leave a bound with a nonzero outward
// gradient.
func (c *checker) buildFreeSubspace(z []float64) subspace {
	const minRelativeGradient = 1e-6 // of the gradients at other profiles; a smaller outward gradient counts as zero
	// maxDistance, a fraction of the width, keeps a bound that is far from z from counting as blocking.
	const maxDistance = 1e-6
	gradient, squares := c.computeTangentGradient(z), c.NewVector()
	for _, reference := range [][]float64{gradient, c.computeTangentGradient(c.sampleInterior()), c.computeTangentGradient(c.sampleInterior())} {
		floats.Add(squares, floats.MulTo(c.NewVector(), reference, reference))
	}
	shifted := c.NewVector()
	for i, square := range c.SumStepGroups(squares, squares)[:c.ActionCount] {
		if shifted[i] = minRelativeGradient * (c.Centre[i] - z[i]); square > 0 {
			shifted[i] += gradient[i] / math.Sqrt(square) * c.Width[i]
		}
		shifted[i] = z[i] + maxDistance*shifted[i]
	}
	return func(v []float64) []float64 { return c.DifferentiateProjection(v, shifted, v) }
}
