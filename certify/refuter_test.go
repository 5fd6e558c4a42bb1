package certify_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/randomgame"
)

func TestRefuterFindsKnownCounterexamples(t *testing.T) {
	for _, c := range []struct {
		property      game.Property
		first, second string
	}{
		{game.OwnConcave, "abs(x - 0.5)", "y"},
		{game.Monotone, "x*y - x*x/2", "2*x*y - y*y/2"},
		{game.StronglyMonotone, "-0.4*x*x", "-y*y"},
		{game.Potential, "x*y", "2*x*y"},
		{game.ZeroSum, "x*y", "-x"},
		{game.UniqueEquilibrium, "min(x, y) - x*x/4", "min(x, y) - y*y/4"},
		{game.VariationallyStable, "min(x, y) - x*x/4", "min(x, y) - y*y/4"},
		{game.LocallyStable, "2*x*y - x*x/2", "2*x*y - y*y/2"},
	} {
		r := &refuter{rng: rand.New(rand.NewPCG(1, 1)), Game: randomgame.New(false,
			randomgame.Player{Action: "x", Size: 1, High: 1, Reward: c.first}, randomgame.Player{Action: "y", Size: 1, High: 1, Reward: c.second})}
		modulus := map[game.Property]float64{game.StronglyMonotone: 1}[c.property]
		if r.findCounterexample(c.property, modulus, [][][]float64{{{0}, {0}}}) == "" {
			t.Errorf("no counterexample to %s for the rewards %s and %s", c.property, c.first, c.second)
		}
	}
}

// A refuter searches for counterexamples with the reference implementation of a game. Its refute
// methods describe one, or return the empty string.
type refuter struct {
	*randomgame.Game
	rng *rand.Rand
}

type number = randomgame.Number

const trialCount = 200

func isPositive(x number) bool { return x.IsFinite() && x.Value > x.Error }

func isNonzero(x number) bool { return x.IsFinite() && math.Abs(x.Value) > x.Error }

// computeNegligibleGain returns a small fraction of the median change in the reward of player over random deviations.
func (r *refuter) computeNegligibleGain(profile [][]float64, player int) float64 {
	const fraction, minGain = 1e-6, 1e-12 // generated coefficients are near 1, so a smaller gain is a saturated exp or tanh
	changes := []float64{0}
	for range trialCount {
		deviated := randomgame.WithAction(profile, player, r.Players[player].SampleAction(r.rng))
		if change := r.EvaluateReward(player, deviated).Sub(r.EvaluateReward(player, profile)); change.IsFinite() {
			changes = append(changes, math.Abs(change.Value))
		}
	}
	slices.Sort(changes)
	return max(fraction*changes[len(changes)/2], fraction*math.Abs(r.EvaluateReward(player, profile).Value), minGain)
}

// isNarrowPeak reports whether deviation gains nothing once one component moves slightly either way,
// as beside a pole.
func (r *refuter) isNarrowPeak(profile [][]float64, deviation randomgame.Deviation) bool {
	const maxWidthFraction = 1e-3
	p := r.Players[deviation.Player]
	for k, x := range deviation.Action {
		gainsAt := func(direction float64) bool {
			action := slices.Clone(deviation.Action)
			action[k] = x + direction*maxWidthFraction*(p.High-p.Low)
			reward := r.EvaluateReward(deviation.Player, randomgame.WithAction(profile, deviation.Player, action))
			return p.Low <= action[k] && action[k] <= p.High && reward.Value > r.EvaluateReward(deviation.Player, profile).Value
		}
		if !gainsAt(-1) && !gainsAt(1) {
			return true
		}
	}
	return false
}

// findCounterexample tests a property. solutions are the equilibria that its proof may refer to.
func (r *refuter) findCounterexample(property game.Property, modulus float64, solutions [][][]float64) string {
	switch property {
	case game.UniqueEquilibrium:
		return r.refuteUniqueness()
	case game.VariationallyStable:
		for _, equilibrium := range r.findEquilibria() {
			if counterexample := r.refuteStability(equilibrium, 1); counterexample != "" {
				return counterexample
			}
		}
		return ""
	case game.LocallyStable:
		return r.refuteLocalStability(solutions)
	}
	for range trialCount {
		a, b := r.SampleProfile(r.rng), r.SampleProfile(r.rng)
		if r.rng.IntN(2) == 0 {
			b = interpolate(a, b, math.Pow(10, -4*r.rng.Float64()))
		}
		i, j := r.rng.IntN(len(a)), r.rng.IntN(len(a))
		var isViolated bool
		switch property {
		case game.OwnConcave:
			isViolated = r.violatesConcavity(a, randomgame.WithAction(a, i, b[i]), i)
		case game.Monotone, game.StronglyMonotone:
			isViolated = r.violatesMonotonicity(a, b, modulus)
		case game.Potential:
			isViolated = i != j && isNonzero(r.sumCycleGains(a, b, i, j))
		case game.ZeroSum:
			isViolated = isNonzero(r.sumRewards(a).Sub(r.sumRewards(b)))
		}
		if isViolated {
			return fmt.Sprintf("between %v and %v, players %d and %d", a, b, i, j)
		}
	}
	return ""
}

func interpolate(a, b [][]float64, fraction float64) (profile [][]float64) {
	for i := range a {
		difference := floats.SubTo(make([]float64, len(a[i])), b[i], a[i])
		profile = append(profile, floats.AddScaledTo(difference, a[i], fraction, difference))
	}
	return profile
}

func (r *refuter) sumRewards(profile [][]float64) (total number) {
	for i := range profile {
		total = total.Add(r.EvaluateReward(i, profile))
	}
	return total
}

// violatesConcavity also reports a reward that is defined at a and b and not between them.
func (r *refuter) violatesConcavity(a, b [][]float64, player int) bool {
	ends, middle := r.EvaluateReward(player, a).Add(r.EvaluateReward(player, b)), r.EvaluateReward(player, interpolate(a, b, 0.5))
	return isPositive(ends.Sub(middle).Sub(middle)) || ends.IsFinite() && math.IsNaN(middle.Value)
}

// dotGradient returns ⟨F(profile), a - b⟩, or NaN where a reward is undefined.
func (r *refuter) dotGradient(profile, a, b [][]float64) (total number) {
	for i := range a {
		for k, derivative := range r.EvaluateGradient(i, profile) {
			total = total.Add(derivative.Mul(number{Value: a[i][k] - b[i][k]}))
		}
	}
	if !r.sumRewards(profile).IsFinite() {
		total.Value = math.NaN()
	}
	return total
}

func (r *refuter) violatesMonotonicity(a, b [][]float64, modulus float64) bool {
	const modulusTolerance = 1e-9
	distance := floats.Distance(slices.Concat(a...), slices.Concat(b...), 2)
	return isPositive(r.dotGradient(a, a, b).Sub(r.dotGradient(b, a, b)).Add(number{Value: (1 - modulusTolerance) * modulus * distance * distance}))
}

// sumCycleGains adds up the movers' gains as players i and j move in turn from a to b, and back.
func (r *refuter) sumCycleGains(a, b [][]float64, i, j int) (total number) {
	profile := a
	for step, destination := range [][][]float64{b, b, a, a} {
		mover := []int{i, j}[step%2]
		next := randomgame.WithAction(profile, mover, destination[mover])
		total, profile = total.Add(r.EvaluateReward(mover, next).Sub(r.EvaluateReward(mover, profile))), next
	}
	return total
}

// findEquilibria returns the profiles at which best-response dynamics stop, from a few starts.
func (r *refuter) findEquilibria() (equilibria [][][]float64) {
	const startCount, maxMoves = 4, 30
	const maxError = 1e-9 // relative; a larger rounding error, as at a jump, could hide any gain
	for range startCount {
		profile := r.SampleProfile(r.rng)
		for move := 0; move < maxMoves && r.sumRewards(profile).IsFinite(); move++ {
			best := r.FindBestDeviation(profile)
			if best.Gain == 0 {
				if total := r.sumRewards(profile); total.Error <= maxError*(1+math.Abs(total.Value)) {
					equilibria = append(equilibria, profile)
				}
				break
			}
			profile = randomgame.WithAction(profile, best.Player, best.Action)
		}
	}
	return equilibria
}

// equilibriumAccuracy bounds the error of findEquilibria, as a fraction of the widest range. Rounding
// in that player's reward hides gains in narrower ranges.
const equilibriumAccuracy = 1e-2

func (r *refuter) maxWidth() (width float64) {
	for _, p := range r.Players {
		width = max(width, p.High-p.Low)
	}
	return width
}

func (r *refuter) refuteUniqueness() string {
	equilibria := r.findEquilibria()
	for _, other := range equilibria {
		if floats.Distance(slices.Concat(equilibria[0]...), slices.Concat(other...), math.Inf(1)) > equilibriumAccuracy*r.maxWidth() {
			return fmt.Sprintf("%v and %v are both equilibria", equilibria[0], other)
		}
	}
	return ""
}

// refuteStability tries profiles up to the fraction radius of the way from equilibrium to random ones.
func (r *refuter) refuteStability(equilibrium [][]float64, radius float64) string {
	for range trialCount {
		a := interpolate(equilibrium, r.SampleProfile(r.rng), radius)
		product := r.dotGradient(a, a, equilibrium)
		for i := range a {
			for _, derivative := range r.EvaluateGradient(i, a) {
				product.Error += math.Abs(derivative.Value) * equilibriumAccuracy * radius * r.maxWidth()
			}
		}
		if isPositive(product) {
			return fmt.Sprintf("at %v the gradients point away from the equilibrium %v", a, equilibrium)
		}
	}
	return ""
}

// refuteLocalStability must refute it at every one of equilibria.
func (r *refuter) refuteLocalStability(equilibria [][][]float64) (counterexample string) {
	const radius = 1e-7
	for _, equilibrium := range equilibria {
		if counterexample = r.refuteStability(equilibrium, radius); counterexample == "" {
			break
		}
	}
	return counterexample
}
