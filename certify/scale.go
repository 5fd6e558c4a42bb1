package certify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// ScaleMeter measures each player's payoff scale near the profiles of a batch, and applies a
// [ConvergenceTest] to its gain. It evaluates the game at the profile and at two opposite probes.
// Only the evaluation is compiled, since compiling costs more than three passes over the results.
type ScaleMeter struct {
	test      ConvergenceTest
	hasJump   bool
	groups    []*groupScale
	hasOffset *tape.Var
	evaluate  *tape.Program
}

// groupScale holds the measurements of one group.
type groupScale struct {
	set      *space.Set
	isLinear bool
	// offset is the input of an evaluation, and the other variables are its outputs.
	offset, point, width, gradient, payoff, tangentGain *tape.Var

	center  evaluation
	strides []float64 // of the sequence of distant profiles, by component and player
	// These have the layout of a vector of the set, or of a scalar for each player.
	minSlope, maxSlope              []float64 // over the two probes
	tolerance, minPayoff, maxPayoff []float64
}

// evaluation is a copy of the outputs at the profile itself.
type evaluation struct{ point, gradient, payoff, tangentGain []float64 }

// Scale is the outcome of a [ConvergenceTest] on the tangent gains of one replicate.
type Scale struct {
	// MaxTolerance is the largest converged gain of any player.
	MaxTolerance float64
	// IsWithinTolerance is true if each player's tangent gain is within its own tolerance, and
	// IsNearTolerance if each is small enough that a search may show that it is.
	IsWithinTolerance, IsNearTolerance bool
	// HasWideRange is true if some range is so wide that the tangent bound is too loose to report.
	HasWideRange bool
}

// NewScaleMeter compiles the measurement. A random game is evaluated at its first sample.
// hasJump is true if a reward is discontinuous.
func NewScaleMeter(test ConvergenceTest, groups []game.Group, arena game.Arena, profile game.Profile, hasJump bool) *ScaleMeter {
	b := profile[0].Batch()
	zero := b.Number(0)
	b.BeginRecording()
	m := &ScaleMeter{test: test, hasJump: hasJump, hasOffset: b.Var(1, zero)}
	for i, set := range arena.Sets() {
		low, high := set.Bounds()
		m.groups = append(m.groups, &groupScale{
			set: set, isLinear: groups[i].Curvature == game.Linear, offset: set.Var(zero), point: set.Var(zero), width: set.Var(high.Sub(low)),
			gradient: set.Var(zero), payoff: set.Crowd.Var(1, zero), tangentGain: set.Crowd.Var(1, zero),
		})
	}
	m.evaluate = b.Record(func() {
		var points game.Profile
		for i, g := range m.groups {
			points = append(points, g.point.Set(tape.Where(m.hasOffset.Get(), g.set.Nearest(profile[i].Add(g.offset.Get())), profile[i])))
		}
		for i, reply := range game.RecordExpectedReplies(arena, points, zero) {
			g := m.groups[i]
			g.payoff.Set(reply.Payoff)
			g.tangentGain.Set(g.set.MaxLinearGain(reply.Gradient, profile[i]))
			g.gradient.Set(g.set.ProjectTangent(reply.Gradient.Repeat(g.set.Size())))
		}
	})
	return m
}

// Measure takes the measurements, in the game of the given round.
func (m *ScaleMeter) Measure(round int) error {
	m.hasOffset.Fill(0)
	if err := m.evaluate.Run(round, 1); err != nil {
		return err
	}
	for _, g := range m.groups {
		g.saveProbeCenter()
	}
	m.hasOffset.Fill(1)
	for _, isOpposite := range []bool{false, true} {
		for _, g := range m.groups {
			if isOpposite {
				floats.Scale(-1, g.offset.Array().Data)
			} else {
				g.setProbeOffset(m.test)
			}
		}
		if err := m.evaluate.Run(round, 1); err != nil {
			return err
		}
		for _, g := range m.groups {
			g.updateSlopes(m.test)
			g.updatePayoffRange()
		}
	}
	return nil
}

func (g *groupScale) saveProbeCenter() {
	clone := func(v *tape.Var) []float64 { return slices.Clone(v.Array().Data) }
	g.center = evaluation{clone(g.point), clone(g.gradient), clone(g.payoff), clone(g.tangentGain)}
	g.minPayoff, g.maxPayoff, g.tolerance = clone(g.payoff), clone(g.payoff), make([]float64, len(g.center.payoff))
	g.minSlope, g.maxSlope = slices.Repeat([]float64{math.Inf(1)}, len(g.center.point)), make([]float64, len(g.center.point))
}

// computeActionSize returns the size of an action's component, whose range has the given width.
func (t ConvergenceTest) computeActionSize(action, width float64) float64 {
	return min(max(math.Abs(action), t.UnitSize), width)
}

// setProbeOffset moves each component by between half and all of the probe radius, in a fixed
// pseudorandom direction.
func (g *groupScale) setProbeOffset(test ConvergenceTest) {
	widths, key := g.width.Array().Data, random.Seed(uint64(g.set.Crowd.FirstPlayer()))
	g.offset.Edit(func(offsets tape.Array) {
		for k := range offsets.Size {
			for p := range offsets.Players {
				direction := key.With(uint64(p*offsets.Size + k)).Uniform()
				direction -= float64(1 - int(2*direction)) // by 1 if it is below a half
				for i := offsets.DataIndex(p, k, 0); i < offsets.DataIndex(p, k, offsets.Width); i++ {
					offsets.Data[i] = direction * test.probeRadius * test.computeActionSize(g.center.point[i], widths[i])
				}
			}
		}
	})
}

func (g *groupScale) updateSlopes(test ConvergenceTest) {
	points, offsets := g.point.Array().Data, g.offset.Array().Data
	for i, gradient := range g.gradient.Array().Data {
		slope := math.Abs(gradient)
		if g.isLinear { // only the others' moves change the slope, in proportion to their size
			slope += math.Abs(gradient-g.center.gradient[i]) / test.probeRadius
		}
		if !tape.IsFinite(slope) {
			continue
		}
		// The smaller slope counts, since it has no pole, unless a bound blocked its probe.
		if hasMoved := 2*math.Abs(points[i]-g.center.point[i]) >= math.Abs(offsets[i]); hasMoved && !g.isLinear {
			g.minSlope[i] = min(g.minSlope[i], slope)
		}
		g.maxSlope[i] = max(g.maxSlope[i], slope)
	}
}

func (g *groupScale) updatePayoffRange() {
	payoffs := g.payoff.Array().Data
	minPayoffs, maxPayoffs := g.minPayoff[:len(payoffs)], g.maxPayoff[:len(payoffs)]
	for i, payoff := range payoffs {
		if tape.IsFinite(payoff) {
			minPayoffs[i], maxPayoffs[i] = min(minPayoffs[i], payoff), max(maxPayoffs[i], payoff)
		}
	}
}

// findFlatSlope returns the slope to assume where a reward is flat at both probes, as on the losing side
// of a jump: the lowest positive slope that any player has at a probe, or 0 if there is none.
func (m *ScaleMeter) findFlatSlope(replicate int) (lowest float64) {
	if !m.hasJump {
		return 0
	}
	for _, g := range m.groups {
		layout := g.width.Array()
		for p := range layout.Players {
			for k := range layout.Size {
				if slope := g.maxSlope[layout.DataIndex(p, k, replicate)]; slope > 0 && (lowest == 0 || slope < lowest) {
					lowest = slope
				}
			}
		}
	}
	return lowest
}

// ComputeScale applies the test to what [ScaleMeter.Measure] found for a replicate.
func (m *ScaleMeter) ComputeScale(replicate int) Scale {
	test, result := m.test, Scale{IsWithinTolerance: true, IsNearTolerance: true}
	flatSlope := m.findFlatSlope(replicate)
	for _, g := range m.groups {
		widths, payoffs := g.width.Array(), g.payoff.Array()
		for p := range payoffs.Players {
			player := payoffs.DataIndex(p, 0, replicate)
			payoff := math.Abs(g.center.payoff[player])
			scale, rounding := 0.0, payoff
			for k := range widths.Size {
				i := widths.DataIndex(p, k, replicate)
				size := test.computeActionSize(g.center.point[i], widths.Data[i])
				slope := min(g.minSlope[i], g.maxSlope[i])
				if m.hasJump {
					slope = cmp.Or(slope, g.maxSlope[i], flatSlope)
				}
				scale += float64(slope * size)
				if sensitivity := math.Abs(g.center.gradient[i] * g.center.point[i]); tape.IsFinite(sensitivity) {
					rounding += sensitivity
				}
				result.HasWideRange = result.HasWideRange || !g.isLinear && widths.Data[i] > test.wideRangeRatio*size
			}
			if g.isLinear {
				rounding += scale
			}
			rounding *= test.roundingTolerance
			tolerance := test.RelativeTolerance*min(scale, max(payoff, test.UnitSize)) + rounding
			if !tape.IsFinite(tolerance) {
				tolerance = 0
			}
			gain := g.center.tangentGain[player]
			g.tolerance[player], result.MaxTolerance = tolerance, max(result.MaxTolerance, tolerance)
			result.IsWithinTolerance = result.IsWithinTolerance && gain <= tolerance
			result.IsNearTolerance = result.IsNearTolerance && gain <= test.searchThreshold*scale+rounding
		}
	}
	return result
}

// AcceptsSearch reports whether each player's gain in a replicate is within its own tolerance. With
// useBounds the gain of a concave reward is its upper bound, and otherwise the best that was found.
// It must follow [ScaleMeter.ComputeScale].
func (m *ScaleMeter) AcceptsSearch(s *Search, replicate int, useBounds bool) bool {
	for i, c := range s.groups {
		gains, tolerances := c.gain.Array(), m.groups[i].tolerance
		if c.isTooLarge || useBounds && c.isConcave() {
			gains = c.gainBound.Array()
		}
		for p := range c.Players {
			if !(gains.At(p, 0, replicate) <= tolerances[gains.DataIndex(p, 0, replicate)]) {
				return false
			}
		}
	}
	return true
}

// SampleDistantProfile widens [ScaleMeter.PayoffRange] by one profile anywhere in the sets, with an
// index from 1. The samples reach corners often, and lie at all distances from the answer.
func (m *ScaleMeter) SampleDistantProfile(round, index int) error {
	for _, g := range m.groups {
		g.setDistantOffset(index)
	}
	err := m.evaluate.Run(round, 1)
	for _, g := range m.groups {
		g.updatePayoffRange()
	}
	return err
}

func (g *groupScale) setDistantOffset(index int) {
	offsets, widths := g.offset.Array(), g.width.Array().Data
	if g.strides == nil {
		key := random.Seed(uint64(g.set.Crowd.FirstPlayer())).For("payoff range")
		g.strides = make([]float64, offsets.Size*offsets.Players)
		for i := range g.strides {
			g.strides[i] = key.With(uint64(i)).Uniform()
		}
	}
	for k := range offsets.Size {
		i := offsets.DataIndex(0, k, 0)
		for _, stride := range g.strides[k*offsets.Players:][:offsets.Players] {
			phase := float64(float64(index*index) * stride)
			signed := 2*(phase-float64(int(phase))) - 1
			// The seventh power spreads the distances over many decades, and 4 widths overshoot to the bounds.
			cube := signed * signed * signed
			for end, fraction := i+offsets.Width, 4*cube*cube*signed; i < end; i++ {
				offsets.Data[i] = fraction * widths[i]
			}
		}
	}
}

// IncludeBestResponses widens a replicate's [ScaleMeter.PayoffRange] by what the last run of s found.
func (m *ScaleMeter) IncludeBestResponses(s *Search, replicate int) {
	for group, g := range m.groups {
		gains := s.groups[group].gain.Array()
		for p := range gains.Players {
			i := gains.DataIndex(p, 0, replicate)
			g.maxPayoff[i] = max(g.maxPayoff[i], g.center.payoff[i]+gains.Data[i])
		}
	}
}

// PayoffRange returns the lowest and the highest payoff that were seen since the last
// [ScaleMeter.Measure], as means over a group's players.
func (m *ScaleMeter) PayoffRange(group, replicate int) (low, high float64) {
	g := m.groups[group]
	layout, playerCount := g.payoff.Array(), g.set.Crowd.PlayerCount()
	for i := replicate; i < playerCount*layout.Width; i += layout.Width {
		low, high = low+g.minPayoff[i], high+g.maxPayoff[i]
	}
	return low / float64(playerCount), high / float64(playerCount)
}
