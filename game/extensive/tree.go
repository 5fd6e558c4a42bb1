// Package extensive holds games in extensive form: trees of moves by players and by chance, with imperfect
// information. It reads and writes Gambit's .efg files, and evaluates profiles in sequence form.
//
// A profile has a behavior strategy for each player, as one list of probabilities: the player's infosets in order of
// first appearance, each with its actions.
package extensive

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
)

// Limits on a [Game].
const (
	MaxNodes   = 1 << 23
	maxPayoffs = 1 << 25 // nodes × players
	maxPlayers = 256
	// maxPayoff keeps sums of payoffs along a path, and weighted sums over rounds, finite.
	maxPayoff = 1e100
)

// Game is an immutable game tree. [Read] and [Builder] make one.
type Game struct {
	Title, Comment string
	Players        []string
	// Notices lists the input that the reader adjusted.
	Notices []string

	nodes      []node           // in preorder
	nodeLabels map[int32]string // those that are not empty
	infosets   [][]infoset      // by player, in order of first appearance
	events     []infoset        // the infosets of chance
	outcomes   []outcome

	// The rest follows from the tree.
	terminals   terminalTable
	recallError error             // nil under perfect recall
	treeplexes  []*space.Treeplex // by player; nil unless recall is perfect
	groups      []game.Group
	getMatrices func() []*payoffMatrix // by player, in a game of two
	getSampler  func() *episodeSampler
}

// The values of node.player that are not a player's index.
const (
	chancePlayer   = -1
	terminalPlayer = -2
)

const noOutcome = -1

type node struct {
	player  int32
	infoset int32 // an index of the player's infosets, or of events
	outcome int32 // whose payoffs add along the path
	// parent is the index of a node, or -1 for the root, and action is the index of its action that leads here.
	parent, action int32
}

type infoset struct {
	label   string
	number  int // in the file
	actions []string
	// Chance has a probability for each action, also as it was written.
	probabilities    []float64
	probabilityTexts []string
	offset           int32 // the flat index of a player's first action
	nodeCount        int32
}

type outcome struct {
	label       string
	payoffs     []float64
	payoffTexts []string
}

// terminalTable has an entry for each terminal node, in preorder.
type terminalTable struct {
	probabilities []float64   // the product of chance's probabilities on the path
	payoffs       [][]float64 // by player: the sum along the path
	// sequences has the packed index of each player's sequence. Until the treeplexes exist, it has the flat index of
	// the player's last action instead.
	sequences [][]int32
}

func (g *Game) getInfoset(n node) *infoset {
	if n.player == chancePlayer {
		return &g.events[n.infoset]
	}
	return &g.infosets[n.player][n.infoset]
}

// NodeCount returns the number of nodes.
func (g *Game) NodeCount() int { return len(g.nodes) }

// TerminalCount returns the number of terminal nodes.
func (g *Game) TerminalCount() int { return len(g.terminals.probabilities) }

// InfosetCounts returns each player's number of infosets.
func (g *Game) InfosetCounts() []int {
	counts := make([]int, len(g.Players))
	for player, own := range g.infosets {
		counts[player] = len(own)
	}
	return counts
}

// CheckRecall returns a [game.InputError] that names an infoset at which a player has forgotten one of its own moves
// or something that it knew, or nil. Only a game with perfect recall can be played or solved.
func (g *Game) CheckRecall() error { return g.recallError }

// HasPerfectInformation reports whether every infoset is a single node.
func (g *Game) HasPerfectInformation() bool {
	_, _, found := g.findSharedInfoset()
	return !found
}

// findSharedInfoset returns the first infoset that has several nodes.
func (g *Game) findSharedInfoset() (player, index int, found bool) {
	for player, own := range g.infosets {
		if index := slices.IndexFunc(own, func(s infoset) bool { return s.nodeCount > 1 }); index >= 0 {
			return player, index, true
		}
	}
	return 0, 0, false
}

// IsConstantSum reports whether the payoffs have the same sum at every terminal node, up to rounding error.
func (g *Game) IsConstantSum() bool {
	const relativeTolerance = 1e-14 // of the payoffs' magnitude; sums along a path have several rounding errors
	low, high, magnitude := g.computeSumRange()
	return high-low <= relativeTolerance*magnitude
}

// computeSumRange returns the range of the sum of the payoffs, and the maximum sum of their magnitudes.
func (g *Game) computeSumRange() (low, high, magnitude float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for terminal := range g.TerminalCount() {
		sum, absoluteSum := 0.0, 0.0
		for _, own := range g.terminals.payoffs {
			sum, absoluteSum = sum+own[terminal], absoluteSum+math.Abs(own[terminal])
		}
		low, high, magnitude = min(low, sum), max(high, sum), max(magnitude, absoluteSum)
	}
	return low, high, magnitude
}

// PayoffBounds returns a player's minimum and maximum payoff.
func (g *Game) PayoffBounds(player int) (low, high float64) {
	return slices.Min(g.terminals.payoffs[player]), slices.Max(g.terminals.payoffs[player])
}

// PayoffRange returns the maximum difference between two payoffs of one player.
func (g *Game) PayoffRange() (payoffRange float64) {
	for player := range g.Players {
		low, high := g.PayoffBounds(player)
		payoffRange = max(payoffRange, high-low)
	}
	return payoffRange
}

// Treeplex returns a player's infosets. The game must have perfect recall.
func (g *Game) Treeplex(player int) *space.Treeplex { return g.treeplexes[player] }

// Groups implements [game.Game]. A player who never moves has one infoset with one action.
func (g *Game) Groups() []game.Group { return g.groups }

// Traits implements [game.TraitSource].
func (g *Game) Traits() game.Traits {
	// A terminal node counts as an episode. That overstates its cost, so that counting takes 1% of a sampled run.
	return game.Traits{Unbatched: true, CounterfactualCost: g.TerminalCount()}
}

// NewUniformProfile returns the profile that takes all actions of an infoset with equal probability.
func (g *Game) NewUniformProfile() [][]float64 {
	profile := make([][]float64, len(g.groups))
	for player, group := range g.groups {
		for _, infoset := range group.Actions {
			for range infoset.Size {
				profile[player] = append(profile[player], 1/float64(infoset.Size))
			}
		}
	}
	return profile
}

// completeTree derives the rest of the game from its nodes.
func (g *Game) completeTree() {
	g.buildGroups()
	parents := g.tabulateTerminals()
	g.getMatrices, g.getSampler = sync.OnceValue(g.buildPayoffMatrices), sync.OnceValue(g.buildEpisodeSampler)
	if g.recallError != nil {
		return
	}
	for player, group := range g.groups {
		actionCounts := make([]int, len(group.Actions))
		for i, infoset := range group.Actions {
			actionCounts[i] = infoset.Size
		}
		if len(parents[player]) == 0 {
			parents[player] = []int32{space.NoAction}
		}
		g.treeplexes = append(g.treeplexes, space.NewTreeplex(actionCounts, parents[player]))
		for terminal, lastAction := range g.terminals.sequences[player] {
			g.terminals.sequences[player][terminal] = g.treeplexes[player].FindSequence(lastAction)
		}
	}
}

// buildGroups gives the players, infosets and actions distinct names.
func (g *Game) buildGroups() {
	for player, name := range makeDistinct(g.Players, func(i int) string { return "player " + strconv.Itoa(i+1) }) {
		own := g.infosets[player]
		labels := make([]string, len(own))
		for i := range own {
			labels[i] = own[i].label
		}
		group := game.Group{Name: name, Players: 1, Policy: true, Tree: true, Actions: make([]game.Action, len(own))}
		for i, label := range makeDistinct(labels, func(i int) string { return "infoset " + strconv.Itoa(own[i].number) }) {
			group.Actions[i] = game.Action{Name: label, Size: len(own[i].actions), Choices: nameActions(own[i].actions)}
		}
		if len(own) == 0 {
			group.Actions = []game.Action{{Name: "no move", Size: 1, Choices: []string{"wait"}}}
		}
		g.groups = append(g.groups, group)
	}
}

func nameActions(labels []string) []string {
	return makeDistinct(labels, func(i int) string { return strconv.Itoa(i + 1) })
}

// makeDistinct replaces each empty name by its default, and appends the default to each repeated one. It returns
// names itself if none changes.
func makeDistinct(names []string, getDefault func(index int) string) []string {
	const maxLinearSearch = 16 // names, up to which comparing all pairs is faster than a map
	isValid := len(names) <= maxLinearSearch
	for i := 0; i < len(names) && isValid; i++ {
		isValid = names[i] != "" && !slices.Contains(names[:i], names[i])
	}
	if isValid {
		return names
	}
	counts, distinct := make(map[string]int, len(names)), slices.Clone(names)
	for _, name := range names {
		counts[name]++
	}
	for i, name := range names {
		if name == "" {
			distinct[i] = getDefault(i)
		}
		for isRepeated := name != "" && counts[name] > 1; isRepeated || distinct[i] != name && counts[distinct[i]] > 0; isRepeated = false {
			distinct[i] += " (" + getDefault(i) + ")"
		}
		if distinct[i] != name {
			counts[distinct[i]]++
		}
	}
	return distinct
}
