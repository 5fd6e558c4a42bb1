// Package randomgame generates formula games with kinks, poles and wide ranges, for property tests.
// It evaluates their rewards in plain Go, and shares no code with the formula compiler.
package randomgame

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

// GameCount returns the number of games that a test should generate: the value of the environment
// variable SETTLE_RANDOM_GAMES, or defaultCount if that is not set to an integer.
func GameCount(defaultCount int) int {
	if count, err := strconv.Atoi(os.Getenv("SETTLE_RANDOM_GAMES")); err == nil {
		return count
	}
	return defaultCount
}

// Game is a formula game with a reference implementation of its rewards. A profile has one vector
// for each player.
type Game struct {
	Players []Player
	// IsFamily is true if the players are identical and are written as one entry with a count.
	IsFamily bool
	rewards  []evaluator
}

// Player is an action set and a reward formula.
type Player struct {
	Action    string  // the name of the action in formulas
	Size      int     // the number of components
	Low, High float64 // the range of each component
	MaxTotal  float64 // the upper bound on the sum of the components, or 0 for none; it requires Low = 0
	// Reward must also be a Go expression with the same meaning, so powers are written with pow.
	Reward string
}

// New compiles the reference implementation of a game. It panics if a reward is malformed.
func New(isFamily bool, players ...Player) *Game {
	g := &Game{Players: players, IsFamily: isFamily}
	for i := range players {
		g.rewards = append(g.rewards, g.compileReward(i))
	}
	return g
}

// YAML returns the game as the text of an experiment file.
func (g *Game) YAML() string {
	var text strings.Builder
	text.WriteString("game:\n  players:\n")
	for i, p := range g.Players {
		set := fmt.Sprintf("size: %d, range: [%v, %v]", p.Size, p.Low, p.High)
		if p.MaxTotal > 0 {
			set += fmt.Sprintf(", total: [0, %v]", p.MaxTotal)
		}
		entry := fmt.Sprintf("actions: {%s: {%s}}, reward: %q", p.Action, set, p.Reward)
		if g.IsFamily {
			return text.String() + fmt.Sprintf("    - {name: p, count: %d, %s}\n", len(g.Players), entry)
		}
		fmt.Fprintf(&text, "    - {name: p%d, %s}\n", i+1, entry)
	}
	return text.String()
}

// EvaluateReward evaluates the reward of player at profile.
func (g *Game) EvaluateReward(player int, profile [][]float64) Number {
	return g.rewards[player](&point{profile: profile, player: -1}).value
}

// EvaluateGradient evaluates the derivatives of player's reward in its own components. At a kink it returns
// those of one of the branches that meet there.
func (g *Game) EvaluateGradient(player int, profile [][]float64) []Number {
	gradient := make([]Number, g.Players[player].Size)
	for k := range gradient {
		gradient[k] = g.rewards[player](&point{profile: profile, player: player, component: k}).derivative
	}
	return gradient
}

// SampleProfile returns a random feasible profile. Bounds, multiples of a quarter of the range, where
// generated kinks and poles lie, and values near them have a positive probability.
func (g *Game) SampleProfile(rng *rand.Rand) [][]float64 {
	profile := make([][]float64, len(g.Players))
	for i, p := range g.Players {
		profile[i] = p.SampleAction(rng)
	}
	return profile
}
