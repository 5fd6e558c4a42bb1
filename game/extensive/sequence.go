package extensive

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/space"
)

// pathEntry describes one node on the path from the root to the node being visited.
type pathEntry struct {
	node        int32
	lastAction  int32   // of the node's player, before the node
	probability float64 // the product of chance's probabilities before the node
}

// tabulateTerminals sets g.terminals and g.recallError, and returns the parent of each player's infosets as a flat
// index. It keeps the path in a slice, so the depth of the tree has no limit.
func (g *Game) tabulateTerminals() (parents [][]int32) {
	playerCount := len(g.Players)
	g.allocateTerminals()
	parents = make([][]int32, playerCount)
	lastActions := slices.Repeat([]int32{space.NoAction}, playerCount)
	var path []pathEntry
	payoffSums := make([]float64, playerCount) // before the root, and then after each node of path
	for index, n := range g.nodes {
		for ; len(path) > 0 && path[len(path)-1].node != n.parent; path = path[:len(path)-1] {
			if completed := path[len(path)-1]; g.nodes[completed.node].player >= 0 {
				lastActions[g.nodes[completed.node].player] = completed.lastAction
			}
		}
		entry := pathEntry{node: int32(index), probability: 1}
		if len(path) > 0 {
			parent := g.nodes[n.parent]
			if entry.probability = path[len(path)-1].probability; parent.player == chancePlayer {
				entry.probability *= g.events[parent.infoset].probabilities[n.action]
			} else {
				lastActions[parent.player] = g.getInfoset(parent).offset + n.action
			}
		}
		payoffSums = payoffSums[:(len(path)+1)*playerCount]
		payoffSums = append(payoffSums, payoffSums[len(path)*playerCount:]...)
		sums := payoffSums[(len(path)+1)*playerCount:]
		if n.outcome != noOutcome {
			for player, payoff := range g.outcomes[n.outcome].payoffs {
				sums[player] += payoff
			}
		}
		if n.player == terminalPlayer {
			g.terminals.appendTerminal(entry.probability, sums, lastActions)
			continue
		}
		if n.player >= 0 {
			if entry.lastAction = lastActions[n.player]; int(n.infoset) == len(parents[n.player]) {
				parents[n.player] = append(parents[n.player], entry.lastAction)
			} else if known := parents[n.player][n.infoset]; known != entry.lastAction && g.recallError == nil {
				g.recallError = g.newRecallError(n, known, entry.lastAction)
			}
		}
		path = append(path, entry)
	}
	return parents
}

func (g *Game) allocateTerminals() {
	count := 0
	for _, n := range g.nodes {
		if n.player == terminalPlayer {
			count++
		}
	}
	t := &g.terminals
	t.probabilities = make([]float64, 0, count)
	for range g.Players {
		t.payoffs, t.sequences = append(t.payoffs, make([]float64, 0, count)), append(t.sequences, make([]int32, 0, count))
	}
}

func (t *terminalTable) appendTerminal(probability float64, payoffs []float64, lastActions []int32) {
	t.probabilities = append(t.probabilities, probability)
	for player, payoff := range payoffs {
		t.payoffs[player], t.sequences[player] = append(t.payoffs[player], payoff), append(t.sequences[player], lastActions[player])
	}
}

// newRecallError describes an infoset whose nodes follow two different last actions of its player.
func (g *Game) newRecallError(n node, first, second int32) error {
	player := int(n.player)
	describeAction := func(flatIndex int32) string {
		if flatIndex == space.NoAction {
			return "no move of the player"
		}
		index, _ := slices.BinarySearchFunc(g.infosets[player], flatIndex+1, func(s infoset, target int32) int { return int(s.offset - target) })
		action := g.groups[player].Actions[index-1].Choices[flatIndex-g.infosets[player][index-1].offset]
		return source.QuoteTruncated(action) + " at " + g.describeInfoset(player, index-1)
	}
	return game.NewInputError("game", "%s has imperfect recall at %s: one of its nodes follows %s, and another follows %s; split the infoset, since a player must remember its own moves and all that it knew",
		source.QuoteTruncated(g.groups[player].Name), g.describeInfoset(player, int(n.infoset)), describeAction(first), describeAction(second))
}

func (g *Game) describeInfoset(player, index int) string {
	s := g.infosets[player][index]
	if s.label == "" {
		return fmt.Sprint("infoset ", s.number)
	}
	return fmt.Sprintf("infoset %d (%s)", s.number, source.QuoteTruncated(s.label))
}

// Terminal is a terminal node in sequence form.
type Terminal struct {
	// Probability is the product of chance's probabilities on the path.
	Probability float64
	// Sequences has the packed index of each player's sequence, and Payoffs each player's payoff.
	Sequences []int32
	Payoffs   []float64
}

// Terminals yields each terminal node that chance may reach, and reuses its slices. The game must have perfect recall.
func (g *Game) Terminals(yield func(Terminal) bool) {
	t := Terminal{Sequences: make([]int32, len(g.Players)), Payoffs: make([]float64, len(g.Players))}
	for index, probability := range g.terminals.probabilities {
		for player, sequences := range g.terminals.sequences {
			t.Sequences[player], t.Payoffs[player] = sequences[index], g.terminals.payoffs[player][index]
		}
		if t.Probability = probability; probability > 0 && !yield(t) {
			return
		}
	}
}

// ComputeExpectedPayoffs returns the players' payoffs under a profile. It does not need perfect recall.
func (g *Game) ComputeExpectedPayoffs(profile [][]float64) []float64 {
	payoffs := make([]float64, len(g.Players))
	for index, reach := range g.computeReachProbabilities(profile) {
		if n := g.nodes[index]; n.outcome != noOutcome {
			for player, payoff := range g.outcomes[n.outcome].payoffs {
				payoffs[player] += float64(reach * payoff)
			}
		}
	}
	return payoffs
}

// computeReachProbabilities returns the probability of each node under a profile.
func (g *Game) computeReachProbabilities(profile [][]float64) []float64 {
	reach := make([]float64, len(g.nodes))
	reach[0] = 1
	for index, n := range g.nodes[1:] {
		reach[index+1] = reach[n.parent] * g.getBranchProbability(profile, n)
	}
	return reach
}

// getBranchProbability returns the probability of the action that leads to n, which must not be the root.
func (g *Game) getBranchProbability(profile [][]float64, n node) float64 {
	parent := g.nodes[n.parent]
	if parent.player == chancePlayer {
		return g.events[parent.infoset].probabilities[n.action]
	}
	return profile[parent.player][g.getInfoset(parent).offset+n.action]
}
