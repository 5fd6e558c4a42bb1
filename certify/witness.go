package certify

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

const (
	// differenceStep is the finite-difference step for a gradient that is not affine, as a fraction of a width.
	differenceStep = 1e-6
	// maxDenseJacobianSize is the number of entries up to which the full Jacobian is computed at many profiles.
	maxDenseJacobianSize = 48
)

func (c *checker) markRefuted(p game.Property, w *Witness, format string, args ...any) {
	c.setIfUndecided(p, Assessment{Verdict: Refuted, Reason: fmt.Sprintf(format, args...), Witness: w})
}

func (c *checker) buildGradientWitness(value float64, profiles ...[]float64) *Witness {
	w := &Witness{Value: value}
	for _, z := range profiles {
		w.Profiles, w.Gradients = append(w.Profiles, c.SplitByPlayer(z)), append(w.Gradients, c.SplitByPlayer(c.ComputeGradient(c.NewVector(), z)))
	}
	return w
}

func (c *checker) buildPayoffWitness(value float64, players []int, profiles ...[]float64) *Witness {
	w := &Witness{Value: value, Players: players}
	for _, z := range profiles {
		w.Profiles, w.Payoffs = append(w.Profiles, c.SplitByPlayer(z)), append(w.Payoffs, c.ComputePayoffs(z))
	}
	return w
}

func (c *checker) hasFinitePayoffs(a, b []float64) bool {
	return tape.IsFinite(floats.Sum(c.ComputePayoffs(a)) + floats.Sum(c.ComputePayoffs(b)))
}

// sampleInterior returns a random profile slightly inside the sets.
func (c *checker) sampleInterior() []float64 {
	z := c.sampleProfile()
	floats.AddScaled(z, math.Pow(10, -1-3*c.nextRandomKey().Uniform()), floats.SubTo(c.NewVector(), c.Centre, z))
	return z
}

// compareProfilePairsAround calls compare on pairs of profiles on either side of z along direction, at decreasing
// distances.
func (c *checker) compareProfilePairsAround(z, direction []float64, compare func(a, b []float64)) {
	for _, fraction := range []float64{0.5, 0.05, 1e-3, 1e-5} {
		a, _ := c.moveAlongDirection(z, direction, fraction)
		b, _ := c.moveAlongDirection(z, direction, -fraction)
		compare(c.Project(a, a), c.Project(b, b))
	}
}

// testMonotonePair tests whether a and b refute monotonicity or strong monotonicity.
func (c *checker) testMonotonePair(a, b []float64) {
	const rounding = 1e-14
	const separationDivisor = 20 // profiles closer than a width over this may give 0 by rounding alone
	earlier := c.assessments[game.Monotone].Witness
	if !c.isUndecided(game.Monotone) && !c.isUndecided(game.StronglyMonotone) && earlier == nil {
		return
	}
	fa, fb, value, terms, areDistant := c.computeTangentGradient(a), c.computeTangentGradient(b), 0.0, 0.0, false
	for i := range c.ActionCount {
		value, terms = value+(fa[i]-fb[i])*(a[i]-b[i]), terms+(math.Abs(fa[i])+math.Abs(fb[i]))*math.Abs(a[i]-b[i])
		areDistant = areDistant || math.Abs(a[i]-b[i]) > c.Width[i]/separationDivisor
	}
	switch {
	case !tape.IsFinite(terms):
	case value > c.margin*terms && (c.isUndecided(game.Monotone) || earlier != nil && value > earlier.Value) && c.hasFinitePayoffs(a, b):
		delete(c.assessments, game.Monotone) // a larger value is easier to verify
		c.markRefuted(game.Monotone, c.buildGradientWitness(value, a, b), "⟨F(a) - F(b), a - b⟩ is %.6g, which is positive", value)
		c.inferVerdicts()
	case value >= -rounding*terms && areDistant && !c.IsSampled() && c.isUndecided(game.StronglyMonotone) && c.hasFinitePayoffs(a, b):
		c.markRefuted(game.StronglyMonotone, c.buildGradientWitness(value, a, b), "⟨F(a) - F(b), a - b⟩ is 0 at two different profiles")
	}
}

func (c *checker) refuteMonotone() {
	trials := c.computeTrialCount(2*min(c.ActionCount, maxDenseJacobianSize) + 10)
	if c.isPureOnly {
		trials = 4 * c.computeTrialCount(8)
	}
	for i := range trials {
		if !c.isUndecided(game.Monotone) && !c.isUndecided(game.StronglyMonotone) && (c.isProved(game.Monotone) || i > trials/8) {
			return
		}
		z := c.sampleInterior()
		if c.testMonotonePair(c.sampleProfile(), c.sampleProfile()); !c.isPureOnly {
			c.compareProfilePairsAround(z, c.computeMaxCurvature(z, c.projectOnAffineHull, differenceStep, maxDenseJacobianSize).direction, c.testMonotonePair)
		}
	}
}

// samplePlayer returns a random player of a group that passes test. The first and the last player of a
// family are more probable, since they have its extreme parameters.
func (c *checker) samplePlayer(test func(game.Group) bool) int {
	for {
		if i := int(c.nextRandomKey().Uniform() * float64(len(c.Groups))); test(c.Groups[i]) {
			last := float64(c.Groups[i].Players - 1)
			return c.Arena.Sets()[i].Crowd.FirstPlayer() + int(math.Round(last*min(max(2*c.nextRandomKey().Uniform()-0.5, 0), 1)))
		}
	}
}

func (c *checker) refuteConcave() {
	for i := 0; i < c.computeTrialCount(60) && c.isUndecided(game.OwnConcave); i++ {
		player := c.samplePlayer(func(g game.Group) bool { return g.Curvature == game.Unknown })
		view, z := c.Player(player), c.sampleInterior()
		compare := func(a, b []float64) {
			middle := floats.AddTo(c.NewVector(), a, b)
			floats.Scale(0.5, middle)
			ra, rb, between := c.ComputePayoffs(a)[player], c.ComputePayoffs(b)[player], c.ComputePayoffs(middle)[player]
			if deficit := (ra+rb)/2 - between; deficit > c.margin*(math.Abs(ra)+math.Abs(rb)+math.Abs(between)) && c.isUndecided(game.OwnConcave) {
				c.markRefuted(game.OwnConcave, c.buildPayoffWitness(deficit, []int{player}, a, b, middle),
					"midway between a and b, %s earns %.6g less than the mean of what it earns at them", view.Name(), deficit)
				c.testMonotonePair(a, middle)
				c.testMonotonePair(b, middle)
			}
		}
		compare(view.WithAction(z, view.Action(c.sampleProfile())), view.WithAction(z, view.Action(c.sampleProfile())))
		own := func(v []float64) []float64 {
			return c.projectOnAffineHull(view.WithAction(c.NewVector(), view.Action(v)))
		}
		c.compareProfilePairsAround(z, c.computeMaxCurvature(z, own, differenceStep, maxDenseJacobianSize).direction, func(a, b []float64) {
			compare(view.WithAction(z, view.Action(a)), view.WithAction(z, view.Action(b)))
		})
	}
}

// refutePotential moves two players in turn and then back. With a potential, the movers' gains over that
// cycle add up to zero.
func (c *checker) refutePotential() {
	for trial := 0; trial < c.computeTrialCount(8) && c.isUndecided(game.Potential); trial++ {
		a, other := c.sampleProfile(), c.sampleProfile()
		i := c.samplePlayer(func(game.Group) bool { return true })
		b := c.Player(i).WithAction(a, c.Player(i).Action(other))
		influence := floats.SubTo(c.NewVector(), c.computeTangentGradient(a), c.computeTangentGradient(b))
		for k, x := range influence {
			influence[k] = math.Abs(x) * c.Width[k] * c.nextRandomKey().Uniform()
		}
		j := c.FindOwner(floats.MaxIdx(c.Player(i).WithAction(influence, make([]float64, c.Player(i).Size()))[:c.ActionCount]))
		moved := c.Player(j).Action(other)
		cycle, gains, terms := [][]float64{a, b, c.Player(j).WithAction(b, moved), c.Player(j).WithAction(a, moved)}, 0.0, 0.0
		for k, z := range cycle {
			payoffs, previousMover, nextMover := c.ComputePayoffs(z), []int{j, i}[k%2], []int{i, j}[k%2]
			gains, terms = gains+payoffs[previousMover]-payoffs[nextMover], terms+math.Abs(payoffs[i])+math.Abs(payoffs[j])
		}
		if i != j && math.Abs(gains) > c.margin*terms {
			c.markRefuted(game.Potential, c.buildPayoffWitness(gains, []int{i, j}, cycle...),
				"as %s and %s move in turn around a, b, c, d and back to a, the movers' gains add up to %.6g, not 0", c.Player(i).Name(), c.Player(j).Name(), gains)
		}
	}
}

func (c *checker) refuteZeroSum() {
	for i := 0; i < c.computeTrialCount(2) && c.isUndecided(game.ZeroSum); i++ {
		a, b := c.sampleProfile(), c.sampleProfile()
		pa, pb := c.ComputePayoffs(a), c.ComputePayoffs(b)
		if change := floats.Sum(pa) - floats.Sum(pb); math.Abs(change) > c.margin*floats.Norm(slices.Concat(pa, pb), 1) {
			c.markRefuted(game.ZeroSum, c.buildPayoffWitness(change, nil, a, b), "the rewards add up to %.6g at a and %.6g at b", floats.Sum(pa), floats.Sum(pb))
		}
	}
}
