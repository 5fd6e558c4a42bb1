package extensive

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/gambit"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// efgReader reads the nodes of a .efg file into a builder.
type efgReader struct {
	*gambit.Scanner
	builder *Builder
	// These map the numbers in the file to indices. Chance's events precede the players' infosets.
	infosetIndices []map[int]int32
	outcomeIndices map[int]int32

	// Scratch for the lists of the current node, which are copied only if they define something new.
	names, numberTexts []string
	numbers            []float64
}

// Read parses data, the contents of the Gambit .efg file name. It accepts imperfect recall; see [Game.CheckRecall].
func Read(name string, data []byte) (*Game, error) {
	const bytesPerFileByte = 8 // of the tree and its sequence form, if each line of about 50 bytes defines something
	if err := memory.CheckAvailable(bytesPerFileByte * float64(len(data))); err != nil {
		return nil, source.Position{File: name}.Errorf("reading the tree %w", err)
	}
	r := &efgReader{Scanner: gambit.NewScanner(name, data), outcomeIndices: map[int]int32{}}
	const minNodeBytes = len(`t "" 0 `)
	r.readHeader()
	r.builder.game.nodes = make([]node, 0, min(bytes.Count(data, []byte("\n"))+1, len(data)/minNodeBytes, MaxNodes)) // usually one on each line
	for r.Err() == nil && !r.builder.isComplete() {
		r.readNode()
	}
	if r.ReadEnd("the last node of the tree"); r.Err() != nil {
		return nil, r.Err()
	}
	return r.builder.Build()
}

func (r *efgReader) readHeader() {
	for _, alternatives := range [][]string{{"EFG"}, {"2"}, {"R", "D"}} {
		if !slices.Contains(alternatives, r.ReadToken()) {
			r.RecordSyntaxError(`"EFG 2 R", with which a Gambit file in extensive form begins`)
		}
	}
	title := r.ReadQuotedString("the title")
	r.builder = NewBuilder(title, r.ReadNames("a player's name")...)
	if r.builder.err != nil {
		r.RecordError("%w", r.builder.err)
		return
	}
	if r.PeekByte() == '"' {
		r.builder.game.Comment = r.ReadQuotedString("the comment")
	}
	for range len(r.builder.game.Players) + 1 {
		r.infosetIndices = append(r.infosetIndices, map[int]int32{})
	}
}

func (r *efgReader) readNode() {
	g, kind := r.builder.game, r.ReadToken()
	if kind != "c" && kind != "p" && kind != "t" {
		r.RecordSyntaxError("a node, which begins with c, p or t" + r.describeMissingChild())
		return
	}
	n, offset := node{player: terminalPlayer}, r.TokenOffset()
	if label := r.ReadQuotedString("the node's name"); label != "" {
		g.nodeLabels[int32(len(g.nodes))] = label
	}
	switch kind {
	case "c":
		n.player, n.infoset = chancePlayer, r.readInfoset(chancePlayer)
	case "p":
		number := r.ReadInteger("a player's number", math.MaxInt32)
		if number < 1 || number > len(g.Players) {
			r.RecordError("the player's number is %d, and must be from 1 to %d", number, len(g.Players))
			return
		}
		n.player, n.infoset = int32(number-1), r.readInfoset(number-1)
	}
	if n.outcome = r.readOutcome(); r.Err() != nil {
		return
	}
	if r.builder.appendNode(n); r.builder.err != nil {
		r.RecordErrorAt(offset, "%w", r.builder.err)
	}
}

// describeMissingChild returns a clause that names the action whose subtree comes next, if there is one.
func (r *efgReader) describeMissingChild() string {
	g, pending := r.builder.game, r.builder.pending
	if len(pending) == 0 {
		return ""
	}
	parent := pending[len(pending)-1]
	return ", for the action " + source.QuoteTruncated(nameActions(g.getInfoset(g.nodes[parent.index]).actions)[parent.nextAction])
}

// readInfoset reads the number of an infoset and its optional description, and returns its index.
func (r *efgReader) readInfoset(player int) int32 {
	number := r.ReadInteger("an infoset's number", math.MaxInt)
	offset := r.TokenOffset()
	index, isKnown := r.infosetIndices[player+1][number]
	if r.PeekByte() != '"' {
		if !isKnown {
			r.RecordErrorAt(offset, "%s is new here, so its name and its actions must follow", formatInfosetNumber(player, number))
		}
		return index
	}
	label := r.ReadQuotedString("the infoset's name")
	r.names, r.numbers, r.numberTexts = r.names[:0], r.numbers[:0], r.numberTexts[:0]
	for r.ReadOpeningBrace("the actions"); r.HasNextItem(); {
		if r.names = append(r.names, r.ReadQuotedString("an action's name")); player == chancePlayer {
			r.readNumber("a probability, such as 0.5 or 1/3")
		}
	}
	if isKnown {
		if difference := r.findDifference(r.builder.game.getInfoset(node{player: int32(player), infoset: index}), label); difference != "" {
			r.RecordErrorAt(offset, "%s has %s at an earlier node; make the two descriptions equal, or give this one a new number", formatInfosetNumber(player, number), difference)
		}
		return index
	}
	s := infoset{label: label, number: number, actions: slices.Clone(r.names)}
	if player == chancePlayer {
		s.probabilities, s.probabilityTexts = slices.Clone(r.numbers), slices.Clone(r.numberTexts)
		index = r.builder.appendEvent(s)
	} else {
		index = r.builder.appendInfoset(player, s)
	}
	r.infosetIndices[player+1][number] = index
	return index
}

// findDifference describes how known differs from the infoset that has just been read, or returns "".
func (r *efgReader) findDifference(known *infoset, label string) string {
	switch {
	case known.label != label:
		return "the name " + source.QuoteTruncated(known.label)
	case !slices.Equal(known.actions, r.names):
		return "the actions " + source.QuoteTruncated(strings.Join(known.actions, ", "))
	case !slices.EqualFunc(known.probabilityTexts, r.numberTexts, areEqualNumbers):
		return "the probabilities " + source.QuoteTruncated(strings.Join(known.probabilityTexts, ", "))
	}
	return ""
}

func areEqualNumbers(a, b string) bool {
	x, _ := parseNumber(a) // readNumber has reported any error
	y, _ := parseNumber(b)
	return x == y
}

func formatInfosetNumber(player, number int) string {
	if player == chancePlayer {
		return fmt.Sprint("chance event ", number)
	}
	return fmt.Sprintf("infoset %d of player %d", number, player+1)
}

// readOutcome reads the number of an outcome and its optional description, and returns its index.
func (r *efgReader) readOutcome() int32 {
	number := r.ReadInteger("an outcome's number, or 0 for none", math.MaxInt)
	offset := r.TokenOffset()
	if number == 0 {
		if r.PeekByte() == '"' {
			r.RecordErrorAt(offset, "outcome 0 has no name and no payoffs; give this outcome another number")
		}
		return noOutcome
	}
	index, isKnown := r.outcomeIndices[number]
	if r.PeekByte() != '"' {
		if !isKnown {
			r.RecordErrorAt(offset, "outcome %d is new here, so its name and its payoffs must follow", number)
		}
		return index
	}
	label := r.ReadQuotedString("the outcome's name")
	r.numbers, r.numberTexts = r.numbers[:0], r.numberTexts[:0]
	for r.ReadOpeningBrace("the payoffs"); r.HasNextItem(); {
		r.readNumber("a payoff, such as -2, 0.5 or 1/3")
	}
	if !isKnown {
		index = r.builder.appendOutcome(outcome{label, slices.Clone(r.numbers), slices.Clone(r.numberTexts)})
		r.outcomeIndices[number] = index
	} else if known := &r.builder.game.outcomes[index]; !slices.Equal(known.payoffs, r.numbers) {
		r.RecordErrorAt(offset, "outcome %d has the payoffs %s at an earlier node; give this one a new number", number, source.QuoteTruncated(strings.Join(known.payoffTexts, ", ")))
	}
	return index
}

// readNumber appends the next token to r.numbers and r.numberTexts.
func (r *efgReader) readNumber(description string) {
	token := r.ReadToken()
	x, err := parseNumber(token)
	if errors.Is(err, numeral.ErrSyntax) {
		r.RecordSyntaxError(description)
	} else if err != nil {
		r.RecordError("%s %w", source.QuoteTruncated(token), err)
	}
	r.numbers, r.numberTexts = append(r.numbers, x), append(r.numberTexts, token)
}

// parseNumber is [numeral.Parse] without the exact value, and so faster on a fraction of short integers.
func parseNumber(token string) (float64, error) {
	const maxExactLength = 16 // both integers are then exact floats, so their quotient is correctly rounded
	if numerator, denominator, isFraction := strings.Cut(token, "/"); isFraction && len(token) <= maxExactLength && !strings.ContainsAny(token, ".eE") {
		x, numeratorErr := numeral.ParseFloat(numerator)
		if y, err := numeral.ParseFloat(denominator); err == nil && numeratorErr == nil && y != 0 {
			return x / y, nil
		}
	}
	x, _, err := numeral.Parse(token)
	return x, err
}
