// Package lq holds linear-quadratic games. A state follows x ← Ax + Σ Bᵢuᵢ from a random start, and player i pays
// xᵀQᵢx + uᵀRᵢu + 2xᵀNᵢu at every step of an infinite horizon, where u is its own input or all the inputs. Its action
// is the gain Kᵢ in uᵢ = -Kᵢx.
package lq

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
)

// Limits of a game.
const (
	maxStates   = 100
	maxPlayers  = 100
	maxEntries  = 200_000 // players × states², with the inputs counted as states if there are cross terms
	MaxRollouts = 1000
)

// Spec describes a game. Matrices are lists of rows.
type Spec struct {
	A       [][]float64
	Players []Player
	// Discount is the weight of the next step's cost, in (0, 1]. The default is 1.
	Discount float64
	// StartCovariance is the expectation of xxᵀ in the initial state. The default is the identity.
	StartCovariance [][]float64
	// Rollouts is the number of initial states that a payoff signal averages over. The default is 1.
	Rollouts int
}

// Player is one controller of the state.
type Player struct {
	B, Q [][]float64
	// R and N each have a column for each of the player's own inputs, or for each input of all players in order.
	// The block of R for the player's own inputs is positive definite. N is optional.
	R, N [][]float64
	// ObservedStates lists the state components that the player's gain has a column for. The default is all.
	ObservedStates []int
}

// Game is a linear-quadratic game. It stores A and every B times √discount, which gives an undiscounted game with the
// same cost for all gains.
type Game struct {
	stateCount, rolloutCount int
	inputCount               int // of all players
	discount                 float64
	a, startCovariance       *mat.Dense
	players                  []*player
	nominalGains             [][]float64 // gains that stabilise the system
	margin                   float64     // the change in the closed loop, from nominalGains, that each player may safely cause
}

type player struct {
	inputCount int
	firstInput int        // the index of its first input among those of all players
	b, q, r    *mat.Dense // r is the block of its own inputs
	// jointCost is C in the cost zᵀCz of a step, where z is the state followed by all inputs. It is nil unless the game
	// has cross terms.
	jointCost *mat.Dense
	// indefiniteScale is 0 if no step can have a negative cost. Otherwise terms may cancel in the cost, and it is their
	// magnitude in the first step.
	indefiniteScale float64
	observed        []int
}

// New returns a game, or a [game.InputError].
func New(s Spec) (*Game, error) {
	n, players := len(s.A), len(s.Players)
	switch {
	case n == 0 || n > maxStates:
		return nil, game.NewInputError("game.A", "must have from 1 to %d rows", maxStates)
	case players == 0 || players > maxPlayers:
		return nil, game.NewInputError("game.B", "must have a matrix for each of 1 to %d players", maxPlayers)
	case players*n*n > maxEntries:
		return nil, game.NewInputError("game", "players × states² is %d, and the limit is %d", players*n*n, maxEntries)
	case s.Rollouts < 0 || s.Rollouts > MaxRollouts:
		return nil, game.NewInputError("game.rollouts", "must be between 1 and %d", MaxRollouts)
	case !(s.Discount >= 0 && s.Discount <= 1):
		return nil, game.NewInputError("game.discount", "must be above 0 and at most 1")
	}
	var r specValidator
	g := &Game{stateCount: n, rolloutCount: max(s.Rollouts, 1), discount: cmp.Or(s.Discount, 1), a: r.readMatrix("A", s.A, n, n), startCovariance: newIdentity(n)}
	if s.StartCovariance != nil {
		g.startCovariance = r.readSymmetricMatrix("start_covariance", s.StartCovariance, n)
		r.requireDefinite("start_covariance", "must be positive definite", g.startCovariance)
	}
	for i, p := range s.Players {
		g.players = append(g.players, r.readPlayer(i, p, n))
		g.players[i].firstInput = g.inputCount
		g.inputCount += g.players[i].inputCount
	}
	if r.readCosts(g, s.Players); r.err != nil {
		return nil, r.err
	}
	g.a.Scale(math.Sqrt(g.discount), g.a)
	for _, p := range g.players {
		p.b.Scale(math.Sqrt(g.discount), p.b)
	}
	if g.nominalGains = g.findStabilisingGains(); g.nominalGains == nil {
		return nil, game.NewInputError("game", "no gains were found that stabilise the system, so every cost is infinite; A has an unstable mode that no B controls, or that no player observes; a constant state needs a discount below 1")
	}
	if g.HasIndefiniteCosts() {
		g.nominalGains = g.findGainsWithFiniteGap()
	}
	g.margin = g.findStabilityMargin()
	return g, nil
}

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group {
	groups := make([]game.Group, len(g.players))
	for i, p := range g.players {
		groups[i] = game.Group{Name: fmt.Sprint("player ", i+1), Players: 1, Actions: []game.Action{{Name: "K", Size: p.size()}}}
	}
	return groups
}

func (p *player) size() int { return p.inputCount * len(p.observed) }

// HasIndefiniteCosts reports whether a step can have a negative cost for some player.
func (g *Game) HasIndefiniteCosts() bool {
	return slices.ContainsFunc(g.players, (*player).isIndefinite)
}

func (p *player) isIndefinite() bool { return p.indefiniteScale > 0 }

func (g *Game) hasCrossTerms() bool { return g.players[0].jointCost != nil }

// ComputeCostScale returns the magnitude to which the rounding error of payoffs is proportional.
func (g *Game) ComputeCostScale(payoffs []float64) (scale float64) {
	for i, p := range g.players {
		scale = max(scale, math.Abs(payoffs[i])+p.indefiniteScale)
	}
	return scale
}

// isFullyObserved reports whether every player observes every state component.
func (g *Game) isFullyObserved() bool {
	return !slices.ContainsFunc(g.players, func(p *player) bool { return len(p.observed) < g.stateCount })
}

func listIndices(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func newIdentity(n int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
}
