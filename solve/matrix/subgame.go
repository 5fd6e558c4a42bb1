package matrix

import (
	"context"
	"math/big"
	"slices"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve/matrix/internal/exact"
)

// subgame keeps a subset of the actions of a parent game. Its players are those with more than one action left.
type subgame struct {
	*finite.Table
	parent      *finite.Table
	keptActions [][]int // by player of the parent
	players     []int   // their indices in the parent
}

func listAllActions(t *finite.Table) [][]int {
	actions := make([][]int, len(t.Players))
	for player, size := range t.ActionCounts() {
		for action := range size {
			actions[player] = append(actions[player], action)
		}
	}
	return actions
}

// listProfiles returns the indices of the profiles composed of actions, in order.
func listProfiles(t *finite.Table, actions [][]int) []int {
	profiles := []int{0}
	for player, stride := range t.Strides() {
		extended := make([]int, 0, len(profiles)*len(actions[player]))
		for _, profile := range profiles {
			for _, action := range actions[player] {
				extended = append(extended, profile+action*stride)
			}
		}
		profiles = extended
	}
	return profiles
}

// newSubgame restricts parent to the actions in kept. The result's Table is nil unless two or more players have a
// choice.
func newSubgame(parent *finite.Table, kept [][]int) *subgame {
	g := &subgame{parent: parent, keptActions: kept}
	var sizes []int
	for player, actions := range kept {
		if len(actions) > 1 {
			g.players, sizes = append(g.players, player), append(sizes, len(actions))
		}
	}
	switch {
	case len(sizes) < 2:
	case slices.Equal(sizes, parent.ActionCounts()):
		g.Table = parent
	default:
		payoffs, profiles := make([][]float64, len(sizes)), listProfiles(parent, kept)
		for i, player := range g.players {
			for _, profile := range profiles {
				payoffs[i] = append(payoffs[i], parent.Payoffs[player][profile])
			}
		}
		g.Table, _ = finite.NewTable(sizes, payoffs) // a restriction of a valid table is valid
	}
	return g
}

// eliminateDominatedActions returns the actions that survive iterated elimination of strictly dominated actions.
// No equilibrium plays the others.
func eliminateDominatedActions(ctx context.Context, t *finite.Table) [][]int {
	kept, strides := listAllActions(t), t.Strides()
	for player, unchanged := 0, 0; unchanged < len(kept); player = (player + 1) % len(kept) {
		own, payoffs := kept[player], t.Payoffs[player]
		kept[player] = []int{0}
		others := listProfiles(t, kept)
		dominates := func(a, b int) bool {
			better, worse := payoffs[a*strides[player]:], payoffs[b*strides[player]:]
			return !slices.ContainsFunc(others, func(index int) bool { return better[index] <= worse[index] })
		}
		kept[player] = nil
		for _, action := range own {
			// Beyond this, comparing all pairs takes longer than the smaller subgame saves.
			const maxComparisons = 1000
			if ctx.Err() != nil || len(kept[player]) > maxComparisons {
				kept[player] = append(kept[player], action)
			} else if !slices.ContainsFunc(kept[player], func(other int) bool { return dominates(other, action) }) {
				kept[player] = append(slices.DeleteFunc(kept[player], func(other int) bool { return dominates(action, other) }), action)
			}
		}
		if unchanged++; len(kept[player]) < len(own) {
			unchanged = 1
		}
	}
	return kept
}

// countActions returns the total action count of all players.
func (g *subgame) countActions() int {
	total := 0
	for _, size := range g.ActionCounts() {
		total += size
	}
	return total
}

func (g *subgame) newUniformCandidate() candidate {
	var c candidate
	for _, size := range g.ActionCounts() {
		c.profile = append(c.profile, newUniformStrategy(size))
	}
	return c
}

// buildExactGame returns a two-player subgame with its exact payoffs.
func (g *subgame) buildExactGame() *exact.Game {
	profiles, sizes := listProfiles(g.parent, g.keptActions), g.ActionCounts()
	return exact.New(sizes[0], sizes[1], func(player, row, column int) *big.Rat {
		return g.parent.ExactPayoff(g.players[player], profiles[row*sizes[1]+column])
	})
}

// liftToParent converts c, a profile of the subgame, to a profile of the parent.
func (g *subgame) liftToParent(c candidate) candidate {
	firstActions := make([]int, len(g.keptActions))
	for player, actions := range g.keptActions {
		firstActions[player] = actions[0]
	}
	lifted := newPureCandidate(g.parent.ActionCounts(), firstActions)
	if c.fractions == nil {
		lifted.fractions = nil
	}
	for i, player := range g.players {
		for k, action := range g.keptActions[player] {
			if lifted.profile[player][action] = c.profile[i][k]; c.fractions != nil {
				lifted.fractions[player][action] = c.fractions[i][k]
			}
		}
	}
	return lifted
}
