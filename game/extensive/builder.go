package extensive

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

// Builder makes a [Game] from its nodes in preorder: a chance or decision node is followed by the subtree of each of
// its actions. It retains the slices that it is given. After an error it ignores further nodes, and Build returns that
// error.
type Builder struct {
	game     *Game
	pending  []pendingNode // the inner nodes that lack some of their children
	infosets []map[string]int32
	err      error
}

type pendingNode struct{ index, nextAction, actionCount int32 }

// NewBuilder returns a builder of a game between the named players.
func NewBuilder(title string, players ...string) *Builder {
	b := &Builder{game: &Game{Title: title, Players: players, infosets: make([][]infoset, len(players)), nodeLabels: map[int32]string{}}}
	if len(players) < 1 || len(players) > maxPlayers {
		b.err = fmt.Errorf("the game has %d players, and must have from 1 to %d", len(players), maxPlayers)
	}
	for range min(len(players), maxPlayers) {
		b.infosets = append(b.infosets, map[string]int32{})
	}
	return b
}

// AddChance adds a chance node. Nil probabilities are equal ones.
func (b *Builder) AddChance(actions []string, probabilities []float64) {
	event := infoset{actions: actions, probabilities: slices.Clone(probabilities), probabilityTexts: formatNumbers(probabilities), number: len(b.game.events) + 1}
	if probabilities == nil {
		event.probabilities = slices.Repeat([]float64{1 / float64(len(actions))}, len(actions))
		event.probabilityTexts = slices.Repeat([]string{"1/" + strconv.Itoa(len(actions))}, len(actions))
	}
	b.appendNode(node{player: chancePlayer, infoset: b.appendEvent(event), outcome: noOutcome})
}

// AddDecision adds a node of the player with the given index. A player's nodes with equal labels form an infoset.
func (b *Builder) AddDecision(player int, label string, actions ...string) {
	if player < 0 || player >= len(b.infosets) {
		b.recordError("the player's index is %d, and must be from 0 to %d", player, len(b.infosets)-1)
		return
	}
	index, isKnown := b.infosets[player][label]
	if !isKnown {
		index = b.appendInfoset(player, infoset{label: label, number: len(b.infosets[player]) + 1, actions: actions})
		b.infosets[player][label] = index
	} else if known := b.game.infosets[player][index].actions; !slices.Equal(known, actions) {
		b.recordError("infoset %s has the actions %q here and %q at an earlier node", source.QuoteTruncated(label), actions, known)
	}
	b.appendNode(node{player: int32(player), infoset: index, outcome: noOutcome})
}

// AddTerminal adds a terminal node with a payoff for each player.
func (b *Builder) AddTerminal(payoffs ...float64) {
	b.appendNode(node{player: terminalPlayer, outcome: b.appendOutcome(outcome{payoffs: payoffs, payoffTexts: formatNumbers(payoffs)})})
}

// Build returns the game, or a [game.InputError]. The builder must not be used afterwards.
func (b *Builder) Build() (*Game, error) {
	if b.err == nil && !b.isComplete() {
		b.err = errors.New("the tree is incomplete: an action has no subtree")
	}
	if b.err != nil {
		return nil, &game.InputError{Key: "game", Cause: b.err}
	}
	b.game.completeTree()
	return b.game, nil
}

func formatNumbers(numbers []float64) []string {
	texts := make([]string, len(numbers))
	for i, x := range numbers {
		texts[i] = strconv.FormatFloat(x, 'f', -1, 64)
	}
	return texts
}

func (b *Builder) isComplete() bool { return len(b.game.nodes) > 0 && len(b.pending) == 0 }

func (b *Builder) recordError(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *Builder) appendNode(n node) {
	g := b.game
	if b.isComplete() {
		b.recordError("the tree is complete, and another node follows")
	}
	if limit := min(MaxNodes, maxPayoffs/max(len(g.Players), 1)); len(g.nodes) == limit {
		b.recordError("the tree has more than the limit of %d nodes for %d players", limit, len(g.Players))
	}
	if b.err != nil {
		return
	}
	if n.parent = -1; len(b.pending) > 0 {
		parent := &b.pending[len(b.pending)-1]
		n.parent, n.action = parent.index, parent.nextAction
		if parent.nextAction++; parent.nextAction == parent.actionCount {
			b.pending = b.pending[:len(b.pending)-1]
		}
	}
	if n.player != terminalPlayer {
		s := g.getInfoset(n)
		s.nodeCount++
		b.pending = append(b.pending, pendingNode{index: int32(len(g.nodes)), actionCount: int32(len(s.actions))})
	}
	g.nodes = append(g.nodes, n)
}

func (b *Builder) appendInfoset(player int, s infoset) (index int32) {
	if len(s.actions) == 0 {
		b.recordError("the infoset has no actions")
	}
	own := b.game.infosets[player]
	if len(own) > 0 {
		s.offset = own[len(own)-1].offset + int32(len(own[len(own)-1].actions))
	}
	b.game.infosets[player] = append(own, s)
	return int32(len(own))
}

// appendEvent scales probabilities that were rounded, as in 0.333, to add up to 1.
func (b *Builder) appendEvent(event infoset) (index int32) {
	const maxError, roundingError = 1.5e-3, 1e-9 // the error of three decimals in three terms; that of floats
	total := 0.0
	for _, probability := range event.probabilities {
		if total += probability; !(probability >= 0) {
			b.recordError("a probability is %v, and must be from 0 to 1", probability)
		}
	}
	switch deviation := math.Abs(total - 1); {
	case len(event.probabilities) != len(event.actions):
		b.recordError("there are %d probabilities for %d actions", len(event.probabilities), len(event.actions))
	case !(deviation <= maxError):
		b.recordError("the probabilities add up to %.6g, and must add up to 1; fractions such as 1/3 are exact", total)
	case deviation > roundingError && b.game.Notices == nil:
		b.game.Notices = []string{fmt.Sprintf("the probabilities of chance event %d add up to %.9g; all such rounded probabilities were scaled to add up to 1", event.number, total)}
	}
	for i := range event.probabilities {
		event.probabilities[i] /= total
	}
	b.game.events = append(b.game.events, event)
	return int32(len(b.game.events) - 1)
}

func (b *Builder) appendOutcome(o outcome) (index int32) {
	if len(o.payoffs) != len(b.game.Players) {
		b.recordError("the outcome has %d payoffs for %d players", len(o.payoffs), len(b.game.Players))
	}
	for _, payoff := range o.payoffs {
		if !(math.Abs(payoff) <= maxPayoff) {
			b.recordError("a payoff is %v, and its magnitude must be at most %v", payoff, maxPayoff)
		}
	}
	b.game.outcomes = append(b.game.outcomes, o)
	return int32(len(b.game.outcomes) - 1)
}
