// Package barrier finds mixed Nash equilibria of games with any number of players, by path following.
//
// It adds a logarithmic barrier μ Σₐ wₐ log xₐ to each player's payoff, with random weights w. For large μ the
// unique equilibrium is near w, and for almost every w a smooth path of equilibria leads from there to μ = 0. The
// Nash gap along it is at most μ. The path is algebraic, so in the logarithms of x and μ it ends in a straight
// line, even if the game is degenerate.
//
// With entropy as the barrier, the path is that of logit equilibria; see [TraceLogitPath].
package barrier

import (
	"slices"

	"github.com/tphakala/simd/f64"
)

// equilibriumTolerance is the gain, as a fraction of a player's maximum loss, up to which a profile counts as an
// equilibrium. It is a tenth of the solvers' default target.
const equilibriumTolerance = 1e-10

// Game evaluates mixed profiles, which list all the players' probabilities in one vector.
type Game struct {
	Sizes []int // by player
	// A player's payoffs are divided by its element of Scales. That is its maximum loss relative to a best
	// response, unless that far exceeds the typical loss, as a penalty that forbids a profile does. In that case
	// its element of MaxScaledLosses, the maximum loss after scaling, exceeds 1.
	Scales, MaxScaledLosses []float64
	// Evaluate sets the scaled value of each action, up to a constant per player, and the Jacobian of those
	// values. jacobian is initially zero. profile may lie slightly outside the simplices.
	Evaluate func(profile, actionValues []float64, jacobian [][]float64)
	Cost     int // of one call of Evaluate, in numbers read
}

// A gameState is a [Game] with the results of its latest evaluation.
type gameState struct {
	Game
	offsets      []int // the offset of each player's actions in a profile, followed by the profile's length
	actionValues []float64
	jacobian     [][]float64
}

func newGameState(definition Game) *gameState {
	g := &gameState{Game: definition, offsets: []int{0}}
	for player, size := range definition.Sizes {
		g.offsets = append(g.offsets, g.offsets[player]+size)
	}
	g.actionValues = make([]float64, g.actionCount())
	g.jacobian = slices.Collect(slices.Chunk(make([]float64, g.actionCount()*g.actionCount()), g.actionCount()))
	return g
}

func (g *gameState) playerCount() int { return len(g.Sizes) }
func (g *gameState) actionCount() int { return g.offsets[g.playerCount()] }

// slicePlayer returns a player's entries of a vector.
func (g *gameState) slicePlayer(vector []float64, player int) []float64 {
	return vector[g.offsets[player]:g.offsets[player+1]]
}

func (g *gameState) evaluateProfile(profile []float64) {
	g.Evaluate(profile, g.actionValues, g.jacobian)
}

// point is a mixed profile with its Nash gap.
type point struct {
	profile       []float64
	gap           float64 // in payoff units
	scaledGap     float64 // with each player's gain divided by its scale
	isEquilibrium bool    // the gains are within equilibriumTolerance
}

// measurePoint returns the point whose probabilities are proportional to the positive weights.
func (g *gameState) measurePoint(weights []float64) point {
	p := point{profile: make([]float64, len(weights)), isEquilibrium: true}
	f64.ReLU(p.profile, weights)
	g.normaliseProfile(p.profile)
	g.evaluateProfile(p.profile)
	for player, scale := range g.Scales {
		actionValues := g.slicePlayer(g.actionValues, player)
		if gain := slices.Max(actionValues) - f64.DotProduct(actionValues, g.slicePlayer(p.profile, player)); !(gain <= 0) {
			p.gap, p.scaledGap, p.isEquilibrium = max(p.gap, gain*scale), max(p.scaledGap, gain), p.isEquilibrium && gain <= equilibriumTolerance*g.MaxScaledLosses[player]
		}
	}
	return p
}

func (p point) isBetterThan(q point) bool {
	return p.isEquilibrium && !q.isEquilibrium || p.isEquilibrium == q.isEquilibrium && p.scaledGap < q.scaledGap
}

func (g *gameState) normaliseProfile(weights []float64) {
	for player := range g.playerCount() {
		own := g.slicePlayer(weights, player)
		total := f64.Sum(own)
		for a := range own {
			own[a] /= total
		}
	}
}
