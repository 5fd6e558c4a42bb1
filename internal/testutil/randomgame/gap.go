package randomgame

import (
	"math"
	"math/rand/v2"
	"slices"
)

// SampleAction returns a random feasible action; see [Game.SampleProfile].
func (p Player) SampleAction(rng *rand.Rand) []float64 {
	action := make([]float64, p.Size)
	for k := range action {
		quarter := float64(rng.IntN(5)) / 4
		fraction := chooseRandom(rng, rng.Float64(), rng.Float64(), quarter, quarter+(2*rng.Float64()-1)*math.Pow(10, -7*rng.Float64()))
		action[k] = p.Low + fraction*(p.High-p.Low)
	}
	return p.clamp(action)
}

// clamp makes action feasible in place, and returns it.
func (p Player) clamp(action []float64) []float64 {
	total := 0.0
	for k, x := range action {
		action[k] = min(max(x, p.Low), p.High)
		total += action[k]
	}
	if p.MaxTotal > 0 && total > p.MaxTotal {
		for k := range action {
			action[k] *= p.MaxTotal / total
		}
	}
	return action
}

// WithAction returns a shallow copy of profile in which player takes action.
func WithAction(profile [][]float64, player int, action []float64) [][]float64 {
	profile = slices.Clone(profile)
	profile[player] = action
	return profile
}

// Deviation is a feasible unilateral change of action.
type Deviation struct {
	Player int
	Action []float64
	Gain   float64 // net of the rounding error of both rewards
}

// FindBestDeviation searches every player's set by brute force: random samples, then a random local
// search with a shrinking radius. Its Gain is a lower bound on the Nash gap of profile, and is 0 if it
// finds no improvement. Actions at which the reward is not finite are skipped.
func (g *Game) FindBestDeviation(profile [][]float64) (best Deviation) {
	const samplesPerComponent, stepsPerComponent, minRadiusExponent = 400, 400, -10
	rng := rand.New(rand.NewPCG(0, 0))
	for i, p := range g.Players {
		current, own := g.EvaluateReward(i, profile), Deviation{Player: i, Action: profile[i]}
		tryAction := func(action []float64) {
			if gain := g.EvaluateReward(i, WithAction(profile, i, action)).Sub(current); gain.IsFinite() && gain.Value-gain.Error > own.Gain {
				own.Action, own.Gain = action, gain.Value-gain.Error
			}
		}
		for range samplesPerComponent * p.Size {
			tryAction(p.SampleAction(rng))
		}
		stepCount := stepsPerComponent * p.Size
		for step := range stepCount {
			radius := (p.High - p.Low) * math.Pow(10, minRadiusExponent*float64(step)/float64(stepCount))
			action := slices.Clone(own.Action)
			for range 1 + rng.IntN(p.Size) {
				action[rng.IntN(p.Size)] += radius * rng.NormFloat64()
			}
			tryAction(p.clamp(action))
		}
		if own.Gain > best.Gain {
			best = own
		}
	}
	return best
}
