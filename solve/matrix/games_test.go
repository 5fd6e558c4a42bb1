package matrix_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

// A family draws a player's payoff, given everyone's actions.
type family func(rng *rand.Rand, sizes []int) func(player int, actions []int) float64

func newIndependentFamily(draw func(rng *rand.Rand) float64) family {
	return func(rng *rand.Rand, _ []int) func(int, []int) float64 {
		return func(int, []int) float64 { return draw(rng) }
	}
}

// newKeyedFamily draws one payoff for all the profiles that share a key.
func newKeyedFamily(draw func(*rand.Rand) float64, key func(player int, sizes, actions []int) []int) family {
	return func(rng *rand.Rand, sizes []int) func(int, []int) float64 {
		seed := rng.Uint64()
		return func(player int, actions []int) float64 {
			hash := uint64(0)
			for _, part := range key(player, sizes, actions) {
				hash = hash*1_000_003 + uint64(part) + 1
			}
			return draw(rand.New(rand.NewPCG(seed, hash)))
		}
	}
}

func newIntegerSampler(n int) func(*rand.Rand) float64 {
	return func(rng *rand.Rand) float64 { return float64(rng.IntN(n + 1)) }
}

var families = map[string]family{
	"uniform":   newIndependentFamily((*rand.Rand).Float64),
	"win-lose":  newIndependentFamily(newIntegerSampler(1)),
	"digits":    newIndependentFamily(newIntegerSampler(9)),
	"sparse":    newIndependentFamily(func(rng *rand.Rand) float64 { return float64(rng.IntN(6) / 5) }),
	"wild":      newIndependentFamily(func(rng *rand.Rand) float64 { return rng.NormFloat64() * math.Pow(10, 12*rng.Float64()-6) }),
	"outliers":  newIndependentFamily(func(rng *rand.Rand) float64 { return rng.Float64() - 1e8*float64(rng.IntN(30)/29) }),
	"offset":    newIndependentFamily(func(rng *rand.Rand) float64 { return 1e6 + newIntegerSampler(20)(rng) }),
	"tiny":      newIndependentFamily(func(rng *rand.Rand) float64 { return 1e-200 * rng.Float64() }),
	"near-ties": newIndependentFamily(func(rng *rand.Rand) float64 { return newIntegerSampler(2)(rng) + 1e-9*rng.Float64() }),
	"twins": newKeyedFamily(newIntegerSampler(99), func(player int, _, actions []int) []int {
		key := []int{player}
		for _, action := range actions {
			key = append(key, action/2)
		}
		return key
	}),
	"cyclic": newKeyedFamily(newIntegerSampler(5), func(player int, sizes, actions []int) []int {
		next := (player + 1) % len(sizes)
		return []int{(actions[player] - actions[next] + sizes[next]) % sizes[player]}
	}),
	"smooth": func(rng *rand.Rand, sizes []int) func(int, []int) float64 {
		width := 0.02 + 0.2*rng.Float64()*rng.Float64()
		return func(player int, actions []int) float64 {
			next := (player + 1) % len(sizes)
			distance := (float64(actions[player])/float64(sizes[player]) - float64(actions[next])/float64(sizes[next])) / width
			return float64(1-2*(player%2)) * math.Exp(-distance*distance/2)
		}
	},
	"low-rank": func(rng *rand.Rand, sizes []int) func(int, []int) float64 {
		phase := rng.Float64()
		return func(player int, actions []int) float64 {
			return math.Sin(phase + float64(player) + 5*float64(actions[0])/float64(sizes[0]) - 7*float64(actions[len(sizes)-1])/float64(sizes[len(sizes)-1]))
		}
	},
}

// forEachProfile visits the profiles in the order of a table.
func forEachProfile(sizes []int, visit func(index int, actions []int)) {
	actions := make([]int, len(sizes))
	for index, player := 0, 0; player >= 0; index++ {
		visit(index, actions)
		for player = len(sizes) - 1; player >= 0; player-- {
			if actions[player] = (actions[player] + 1) % sizes[player]; actions[player] > 0 {
				break
			}
		}
	}
}

// generateRandomGame returns a game of a family. Each player also loses competition times the next one's payoff,
// which makes pure equilibria rare, and a two-player game zero-sum if competition is 1.
func (f family) generateRandomGame(t testing.TB, seed uint64, competition float64, sizes ...int) *finite.Table {
	payoff, payoffs := f(rand.New(rand.NewPCG(seed, 7)), sizes), make([][]float64, len(sizes))
	own := make([]float64, len(sizes))
	forEachProfile(sizes, func(_ int, actions []int) {
		for player := range sizes {
			own[player] = payoff(player, actions)
		}
		for player := range sizes {
			payoffs[player] = append(payoffs[player], own[player]-competition*own[(player+1)%len(sizes)])
		}
	})
	return mustNewTable(t, sizes, payoffs...)
}

func mustNewTable(t testing.TB, sizes []int, payoffs ...[]float64) *finite.Table {
	t.Helper()
	g, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func mustSolve(t testing.TB, g *finite.Table, options solve.Options) *solve.Solution {
	t.Helper()
	found, err := matrix.Solve(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	if found.Status != certify.Converged {
		t.Errorf("%v is %s at a gap of %g: %s", g.ActionCounts(), found.Status, found.Gap.Value, found.Reason)
	}
	return found
}

// computeRelativeGap is a player's maximum gain from deviating, as a fraction of its own payoff range.
func computeRelativeGap(g *finite.Table, profile [][]float64) float64 {
	worst := 0.0
	for player, payoffs := range g.Payoffs {
		low, high := slices.Min(payoffs), slices.Max(payoffs)
		means := make([]float64, len(profile[player]))
		forEachProfile(g.ActionCounts(), func(index int, actions []int) {
			term := payoffs[index] - low
			for other, action := range actions {
				if other != player {
					term *= profile[other][action]
				}
			}
			means[actions[player]] += term
		})
		gain, total := slices.Max(means), 0.0
		for action, probability := range profile[player] {
			gain, total = gain-probability*means[action], total+probability
		}
		if slices.Min(profile[player]) < 0 || !(math.Abs(total-1) < 1e-12) {
			return math.Inf(1)
		}
		if high > low {
			worst = max(worst, gain/(high-low))
		}
	}
	return worst
}

func isClose(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
