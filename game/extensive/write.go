package extensive

import (
	"bufio"
	"fmt"
	"io"
	"math/big"
	"strings"

	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/gambit"
)

// WriteEFG writes the game to w in Gambit's format, with its exact payoffs. The probabilities of each chance node add
// up to exactly 1, and labels are changed where Gambit would reject them.
func (g *Game) WriteEFG(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "EFG 2 R %s %s\n%s\n\n", quoteLabel(g.Title), gambit.FormatList(gambit.SanitizeLabels(g.Players)), gambit.Quote(g.Comment))
	// Some other readers need the description at every node, so each is formatted once and repeated.
	descriptions, outcomeDescriptions := map[*infoset]string{}, make([]string, len(g.outcomes))
	for i, o := range g.outcomes {
		outcomeDescriptions[i] = fmt.Sprintf("%d %s { %s }", i+1, quoteLabel(o.label), strings.Join(mapSlice(o.payoffTexts, formatNumberToken), ", "))
	}
	for index, n := range g.nodes {
		kind, description, outcomeDescription := "t", "", "0"
		if n.player != terminalPlayer {
			if kind = "p"; n.player == chancePlayer {
				kind = "c"
			}
			s := g.getInfoset(n)
			if descriptions[s] == "" {
				descriptions[s] = formatInfoset(n, s)
			}
			description = descriptions[s]
		}
		if n.outcome != noOutcome {
			outcomeDescription = outcomeDescriptions[n.outcome]
		}
		fmt.Fprintln(out, kind, quoteLabel(g.nodeLabels[int32(index)]), description+outcomeDescription)
	}
	return out.Flush()
}

func quoteLabel(label string) string { return gambit.Quote(gambit.SanitizeLabel(label)) }

// formatInfoset returns the part of n's line between its name and its outcome.
func formatInfoset(n node, s *infoset) string {
	actions := gambit.SanitizeLabels(s.actions)
	if n.player != chancePlayer {
		return fmt.Sprintf("%d %d %s %s ", n.player+1, n.infoset+1, quoteLabel(s.label), gambit.FormatList(actions))
	}
	for i, probability := range s.computeExactProbabilities() {
		actions[i] = gambit.Quote(actions[i]) + " " + probability.RatString()
	}
	return fmt.Sprintf("%d %s { %s } ", n.infoset+1, quoteLabel(s.label), strings.Join(actions, " "))
}

// formatNumberToken returns a plain decimal as it is, and any other number as a fraction of integers.
func formatNumberToken(text string) string {
	if !strings.ContainsAny(text, "/eE+") && !strings.HasSuffix(text, ".") && !strings.HasPrefix(strings.TrimPrefix(text, "-"), ".") {
		return text
	}
	return parseExactNumber(text).RatString()
}

// parseExactNumber parses a text that the reader or the builder has accepted.
func parseExactNumber(text string) *big.Rat {
	x, exact, _ := numeral.Parse(text)
	return numeral.ToRational(x, exact)
}

// computeExactProbabilities returns chance's probabilities, scaled to add up to exactly 1.
func (s *infoset) computeExactProbabilities() []*big.Rat {
	probabilities, total := mapSlice(s.probabilityTexts, parseExactNumber), new(big.Rat)
	for _, probability := range probabilities {
		total.Add(total, probability)
	}
	for _, probability := range probabilities {
		probability.Quo(probability, total)
	}
	return probabilities
}

func mapSlice[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
