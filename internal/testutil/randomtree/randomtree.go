// Package randomtree draws game trees with perfect recall for tests, and evaluates them by plain recursion.
package randomtree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/settle.git/game/extensive"
)

// Options describe a random tree.
type Options struct {
	PlayerCount, Depth int
	// Visibility is the probability that a player observes another's move at a given depth.
	Visibility float64
	// PayoffLevels is the number of distinct integer payoffs. Few make a game degenerate.
	PayoffLevels int
	IsZeroSum    bool
}

// Tree is a game with the nodes from which it was built.
type Tree struct {
	*extensive.Game
	root *node
}

type node struct {
	player        int // -1 for chance
	offset        int // of its infoset in the player's strategy
	children      []*node
	probabilities []float64
	payoffs       []float64
}

type generator struct {
	Options
	rng      *rand.Rand
	builder  *extensive.Builder
	movers   []int    // by depth
	observes [][]bool // by depth and player
	// infosets has the offset and the action count of each label, and sizes the length of each strategy so far.
	infosets map[string][2]int
	sizes    []int
}

// Draw returns the tree for a seed. Infosets have from 1 to 3 actions, and some paths end early.
func Draw(t testing.TB, seed uint64, o Options) Tree {
	t.Helper()
	g := &generator{Options: o, rng: rand.New(rand.NewPCG(seed, 1)), infosets: map[string][2]int{}, sizes: make([]int, o.PlayerCount)}
	g.builder = extensive.NewBuilder("random", make([]string, o.PlayerCount)...)
	for depth := range o.Depth {
		g.movers, g.observes = append(g.movers, (depth+int(seed))%(o.PlayerCount+1)-1), append(g.observes, nil)
		for player := range o.PlayerCount {
			g.observes[depth] = append(g.observes[depth], player == g.movers[depth] || g.rng.Float64() < o.Visibility)
		}
	}
	root := g.addSubtree(0, make([]string, o.PlayerCount))
	built, err := g.builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	return Tree{built, root}
}

func (g *generator) addSubtree(depth int, observations []string) *node {
	n := &node{player: -1}
	if depth == g.Depth || depth > 2 && g.rng.IntN(8) == 0 {
		for range g.PlayerCount {
			n.payoffs = append(n.payoffs, float64(g.rng.IntN(g.PayoffLevels)))
		}
		if g.IsZeroSum {
			n.payoffs[1] = -n.payoffs[0]
		}
		g.builder.AddTerminal(n.payoffs...)
		return n
	}
	actions := []string{"a", "b", "c"}[:[]int{1, 2, 2, 2, 3, 3}[g.rng.IntN(6)]]
	if n.player = g.movers[depth]; n.player < 0 {
		n.probabilities = [][]float64{{1}, {0.25, 0.75}, {0.5, 0.125, 0.375}}[len(actions)-1]
		g.builder.AddChance(actions, n.probabilities)
	} else {
		label := fmt.Sprint(n.player, depth, observations[n.player])
		if _, isKnown := g.infosets[label]; !isKnown {
			g.infosets[label], g.sizes[n.player] = [2]int{g.sizes[n.player], len(actions)}, g.sizes[n.player]+len(actions)
		}
		n.offset, actions = g.infosets[label][0], actions[:g.infosets[label][1]]
		g.builder.AddDecision(n.player, label, actions...)
	}
	for _, action := range actions {
		next := slices.Clone(observations)
		for player, observes := range g.observes[depth] {
			if observes {
				next[player] += action
			}
		}
		n.children = append(n.children, g.addSubtree(depth+1, next))
	}
	return n
}

// ComputePayoff returns a player's expected payoff under a profile.
func (t Tree) ComputePayoff(profile [][]float64, player int) float64 {
	var computeValue func(n *node) float64
	computeValue = func(n *node) (value float64) {
		if n.children == nil {
			return n.payoffs[player]
		}
		for action, child := range n.children {
			value += n.getProbability(profile, action) * computeValue(child)
		}
		return value
	}
	return computeValue(t.root)
}

func (n *node) getProbability(profile [][]float64, action int) float64 {
	if n.player < 0 {
		return n.probabilities[action]
	}
	return profile[n.player][n.offset+action]
}

// ComputeBestPayoff returns the payoff of a player's best response to a profile.
func (t Tree) ComputeBestPayoff(profile [][]float64, player int) float64 {
	return computeBestValue(profile, player, []weightedNode{{t.root, 1}})
}

type weightedNode struct {
	*node
	weight float64
}

// computeBestValue returns the best total value of the nodes that follow one of the player's sequences.
func computeBestValue(profile [][]float64, player int, pending []weightedNode) (value float64) {
	infosets := map[int][]weightedNode{}
	for ; len(pending) > 0; pending = pending[1:] {
		switch n := pending[0]; {
		case n.children == nil:
			value += n.weight * n.payoffs[player]
		case n.player == player:
			infosets[n.offset] = append(infosets[n.offset], n)
		default:
			for action, child := range n.children {
				pending = append(pending, weightedNode{child, n.weight * n.getProbability(profile, action)})
			}
		}
	}
	for _, members := range infosets {
		var actionValues []float64
		for action := range members[0].children {
			var children []weightedNode
			for _, n := range members {
				children = append(children, weightedNode{n.children[action], n.weight})
			}
			actionValues = append(actionValues, computeBestValue(profile, player, children))
		}
		value += slices.Max(actionValues)
	}
	return value
}
