package extensive

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// SolveBySubgames returns a subgame-perfect equilibrium. It solves the smallest subgames first, and replaces each by
// its payoffs. If that leaves a single move, the player takes the first of its best actions. Any other remainder goes
// to solveGame, which returns an equilibrium of it. The game must have perfect recall.
func (g *Game) SolveBySubgames(solveGame func(*Game) [][]float64) [][]float64 {
	s := &subgameSolver{Game: g, profile: g.NewUniformProfile(), values: make([][]float64, len(g.nodes))}
	var isRoot []bool
	s.ends, isRoot = g.findSubgames()
	for index, n := range slices.Backward(g.nodes) {
		switch {
		case !isRoot[index] || n.player == terminalPlayer:
		case !slices.ContainsFunc(s.listChildren(int32(index)), func(child int32) bool { return !isRoot[child] }):
			s.solveMove(int32(index))
		case index == 0 && !s.hasSolvedSubgame:
			return solveGame(g)
		default:
			s.solveRemainder(int32(index), solveGame)
		}
	}
	return s.profile
}

// findSubgames returns, for each node, the index after its subtree, and whether that subtree contains all the nodes of
// each of its infosets.
func (g *Game) findSubgames() (ends []int32, isRoot []bool) {
	type span struct{ first, last int32 }
	infosetSpans := mapSlice(g.infosets, func(own []infoset) []span { return slices.Repeat([]span{{first: -1}}, len(own)) })
	for index, n := range g.nodes {
		if n.player >= 0 {
			s := &infosetSpans[n.player][n.infoset]
			if s.last = int32(index); s.first < 0 {
				s.first = s.last
			}
		}
	}
	ends, isRoot = make([]int32, len(g.nodes)), make([]bool, len(g.nodes))
	spans := slices.Repeat([]span{{first: MaxNodes}}, len(g.nodes)) // of the infosets in each subtree
	for index, n := range slices.Backward(g.nodes) {
		s := spans[index]
		if n.player >= 0 {
			s = span{min(s.first, infosetSpans[n.player][n.infoset].first), max(s.last, infosetSpans[n.player][n.infoset].last)}
		}
		ends[index] = max(ends[index], int32(index+1))
		if isRoot[index] = s.first >= int32(index) && s.last < ends[index]; index > 0 {
			spans[n.parent] = span{min(spans[n.parent].first, s.first), max(spans[n.parent].last, s.last)}
			ends[n.parent] = max(ends[n.parent], ends[index])
		}
	}
	return ends, isRoot
}

type subgameSolver struct {
	*Game
	ends    []int32
	profile [][]float64
	// values has the payoffs from the root of each solved subgame on, without that root's own outcome.
	values           [][]float64
	hasSolvedSubgame bool
}

func (s *subgameSolver) listChildren(index int32) (children []int32) {
	for child := index + 1; child < s.ends[index]; child = s.ends[child] {
		children = append(children, child)
	}
	return children
}

// computePayoffs returns the payoffs from a terminal node or a solved subgame on, with its own outcome.
func (s *subgameSolver) computePayoffs(index int32) []float64 {
	payoffs := make([]float64, len(s.Players))
	if copy(payoffs, s.values[index]); s.nodes[index].outcome != noOutcome {
		floats.Add(payoffs, s.outcomes[s.nodes[index].outcome].payoffs)
	}
	return payoffs
}

// solveMove solves a subgame each of whose children is solved or terminal.
func (s *subgameSolver) solveMove(index int32) {
	n, childPayoffs := s.nodes[index], mapSlice(s.listChildren(index), s.computePayoffs)
	probabilities := s.getInfoset(n).probabilities
	if n.player != chancePlayer {
		probabilities = s.treeplexes[n.player].SliceInfoset(s.profile[n.player], int(n.infoset))
		clear(probabilities)
		probabilities[floats.MaxIdx(mapSlice(childPayoffs, func(payoffs []float64) float64 { return payoffs[n.player] }))] = 1
	}
	s.values[index], s.hasSolvedSubgame = make([]float64, len(s.Players)), true
	for action, payoffs := range childPayoffs {
		floats.AddScaled(s.values[index], probabilities[action], payoffs)
	}
}

// solveRemainder solves a subgame as a game of its own, in which each solved subgame is a terminal node.
func (s *subgameSolver) solveRemainder(root int32, solveGame func(*Game) [][]float64) {
	b, indices := NewBuilder("", s.Players...), map[*infoset]int32{}
	originals := make([][]int32, len(s.Players)) // of the remainder's infosets
	for index := root; index < s.ends[root]; index++ {
		n := s.nodes[index]
		if n.player == terminalPlayer || s.values[index] != nil {
			b.game.outcomes = append(b.game.outcomes, outcome{payoffs: s.computePayoffs(index)})
			b.appendNode(node{player: terminalPlayer, outcome: int32(len(b.game.outcomes) - 1)})
			index = s.ends[index] - 1
			continue
		}
		original := s.getInfoset(n)
		if _, isCopied := indices[original]; !isCopied && n.player == chancePlayer {
			indices[original] = b.appendEvent(infoset{actions: original.actions, probabilities: slices.Clone(original.probabilities)})
		} else if !isCopied {
			indices[original] = b.appendInfoset(int(n.player), infoset{number: original.number, actions: original.actions})
			originals[n.player] = append(originals[n.player], n.infoset)
		}
		copied := node{player: n.player, infoset: indices[original], outcome: noOutcome}
		if n.outcome != noOutcome && index != root {
			copied.outcome = b.appendOutcome(s.outcomes[n.outcome])
		}
		b.appendNode(copied)
	}
	remainder := b.game
	remainder.completeTree()
	profile := solveGame(remainder)
	for player, own := range originals {
		for i, original := range own {
			copy(s.treeplexes[player].SliceInfoset(s.profile[player], int(original)), remainder.treeplexes[player].SliceInfoset(profile[player], i))
		}
	}
	s.values[root], s.hasSolvedSubgame = remainder.ComputeExpectedPayoffs(profile), true
}
