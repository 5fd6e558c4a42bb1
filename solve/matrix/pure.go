package matrix

import (
	"iter"
	"math"
	"slices"

	"example.com/settle.git/game/finite"
)

// decodeProfile returns each player's action in a profile.
func decodeProfile(sizes []int, profile int) []int {
	actions := make([]int, len(sizes))
	for player, size := range slices.Backward(sizes) {
		actions[player], profile = profile%size, profile/size
	}
	return actions
}

func computeWelfare(t *finite.Table, profile int) float64 {
	total := 0.0
	for _, payoffs := range t.Payoffs {
		total += payoffs[profile]
	}
	return total
}

// findBestPureEquilibrium returns the first of the pure equilibria of highest welfare.
func findBestPureEquilibrium(t *finite.Table) (c candidate, found bool) {
	best, maxWelfare := -1, math.Inf(-1)
	for profile := range iterateStableProfiles(t) {
		if welfare := computeWelfare(t, profile); welfare > maxWelfare && isExactEquilibrium(t, profile) {
			best, maxWelfare = profile, welfare
		}
	}
	if best < 0 {
		return candidate{}, false
	}
	return newPureCandidate(t.ActionCounts(), decodeProfile(t.ActionCounts(), best)), true
}

// listPureEquilibria returns at most limit pure equilibria, and whether the list is complete.
func listPureEquilibria(t *finite.Table, limit int) (found []candidate, complete bool) {
	for profile := range iterateStableProfiles(t) {
		if !isExactEquilibrium(t, profile) {
			continue
		}
		if len(found) == limit {
			return found, false
		}
		found = append(found, newPureCandidate(t.ActionCounts(), decodeProfile(t.ActionCounts(), profile)))
	}
	return found, true
}

// iterateStableProfiles yields the profiles at which no player gains by deviating, in floating-point payoffs.
func iterateStableProfiles(t *finite.Table) iter.Seq[int] {
	isImprovable := make([]bool, len(t.Payoffs[0]))
	for player, stride := range t.Strides() {
		best := computeBestResponsePayoffs(t, player)
		for first, others := 0, 0; first < len(isImprovable); others += stride {
			for range t.Actions[player] {
				for k, bestPayoff := range best[others : others+stride] {
					isImprovable[first+k] = isImprovable[first+k] || t.Payoffs[player][first+k] < bestPayoff
				}
				first += stride
			}
		}
	}
	return func(yield func(int) bool) {
		for profile, improvable := range isImprovable {
			if !improvable && !yield(profile) {
				return
			}
		}
	}
}

// computeBestResponsePayoffs returns the best-response payoff of player against each opponent profile.
func computeBestResponsePayoffs(t *finite.Table, player int) []float64 {
	payoffs, size, stride := t.Payoffs[player], len(t.Actions[player]), t.Strides()[player]
	best := make([]float64, 0, len(payoffs)/size)
	for block := range slices.Chunk(payoffs, size*stride) {
		best = append(best, block[:stride]...)
		bestPayoffs := best[len(best)-stride:]
		for index := stride; index < len(block); index += stride {
			for k, payoff := range block[index : index+stride] {
				if payoff > bestPayoffs[k] {
					bestPayoffs[k] = payoff
				}
			}
		}
	}
	return best
}

// isExactEquilibrium checks the floating-point ties of a stable profile in exact arithmetic. Rounding can make two
// payoffs equal, but never reverses their order.
func isExactEquilibrium(t *finite.Table, profile int) bool {
	for player, stride := range t.Strides() {
		size := len(t.Actions[player])
		first := profile - profile/stride%size*stride
		for other := first; other < first+size*stride; other += stride {
			tied := other != profile && t.Payoffs[player][other] == t.Payoffs[player][profile]
			if tied && t.ExactPayoff(player, other).Cmp(t.ExactPayoff(player, profile)) > 0 {
				return false
			}
		}
	}
	return true
}
