package barrier

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/memory"
)

// Bounds on a player's scale.
const (
	minScale         = 0x1p-1022 // the smallest normal number, whose reciprocal is finite
	maxScaleFactor   = 1000      // times the median smallest loss; larger losses are treated as penalties
	minRelativeScale = 1e-15     // of the maximum loss, below which differences are rounding error
)

// tableGame evaluates a finite game. It uses its gameState only for the layout.
type tableGame struct {
	gameState
	// losses has each action's payoff minus the best-response payoff against each opponent profile, divided by the
	// player's scale.
	losses [][]float64

	jointProbabilities, partial [][]float64 // scratch, by the number of marginalised opponents
}

// NewTableGame returns the [Game] that evaluates t.
func NewTableGame(t *finite.Table) Game {
	g := &tableGame{Sizes: t.ActionCounts(), offsets: []int{0}}
	for player, size := range g.Sizes {
		g.offsets = append(g.offsets, g.offsets[player]+size)
		g.addPlayer(t.PayoffsByAction(player))
	}
	g.jointProbabilities, g.partial = make([][]float64, g.playerCount()), make([][]float64, g.playerCount())
	g.Evaluate, g.Cost = g.evaluatePayoffs, g.playerCount()*len(t.Payoffs[0])
	return g.Game
}

func (g *tableGame) addPlayer(own [][]float64) {
	maxLoss, minLosses := minScale, []float64{}
	for others, best := range own[0] {
		for _, row := range own {
			best = max(best, row[others])
		}
		minLoss := math.Inf(1)
		for _, row := range own {
			if row[others] -= best; row[others] < 0 {
				minLoss, maxLoss = min(minLoss, -row[others]), max(maxLoss, -row[others])
			}
		}
		const sampleCount = 100
		if !math.IsInf(minLoss, 1) && others%(len(own[0])/sampleCount|1) == 0 {
			minLosses = append(minLosses, minLoss)
		}
	}
	scale := maxLoss
	if slices.Sort(minLosses); len(minLosses) > 0 {
		scale = max(min(maxScaleFactor*minLosses[len(minLosses)/2], maxLoss), minRelativeScale*maxLoss, minScale)
	}
	for _, row := range own {
		f64.Scale(row, row, 1/scale)
	}
	g.losses, g.Scales, g.MaxScaledLosses = append(g.losses, own...), append(g.Scales, scale), append(g.MaxScaledLosses, maxLoss/scale)
}

// evaluatePayoffs sets actionValues and jacobian at profile. It reads each payoff about twice.
func (g *tableGame) evaluatePayoffs(profile, actionValues []float64, jacobian [][]float64) {
	opponents := make([]int, g.playerCount()-1)
	for player := range g.playerCount() {
		for k := range opponents {
			if opponents[k] = k; k >= player {
				opponents[k]++
			}
		}
		g.computeJointProbabilities(profile, opponents)
		for a := g.offsets[player]; a < g.offsets[player+1]; a++ {
			table := g.losses[a]
			for k, opponent := range opponents {
				later, derivatives := g.jointProbabilities[k+1], g.slicePlayer(jacobian[a], opponent)
				for b := range derivatives {
					derivatives[b] = f64.DotProduct(table[b*len(later):], later)
				}
				g.partial[k] = memory.ResizeBuffer(g.partial[k], len(later))
				f64.VecMat(g.partial[k], g.slicePlayer(profile, opponent), table, len(later))
				table = g.partial[k]
			}
			actionValues[a] = table[0]
		}
	}
}

// computeJointProbabilities sets jointProbabilities[k], for k ≥ 1, to the joint distribution of opponents[k:].
func (g *tableGame) computeJointProbabilities(profile []float64, opponents []int) {
	g.jointProbabilities[len(opponents)] = append(g.jointProbabilities[len(opponents)][:0], 1)
	for k := len(opponents) - 1; k > 0; k-- {
		strategy, later := g.slicePlayer(profile, opponents[k]), g.jointProbabilities[k+1]
		g.jointProbabilities[k] = memory.ResizeBuffer(g.jointProbabilities[k], len(strategy)*len(later))
		for b, probability := range strategy {
			f64.Scale(g.jointProbabilities[k][b*len(later):], later, probability)
		}
	}
}
