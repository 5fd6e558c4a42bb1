package finite

import (
	"errors"
	"math/big"
	"strconv"

	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/gambit"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// nfgScanner reads the parts of a .nfg file.
type nfgScanner struct{ *gambit.Scanner }

// readNFG reads Gambit's format for games in normal form.
func readNFG(name string, data []byte) (*Table, error) {
	s := &nfgScanner{gambit.NewScanner(name, data)}
	for _, alternatives := range [][]string{{"NFG"}, {"1"}, {"R", "D"}} {
		if token := s.ReadToken(); token != alternatives[0] && token != alternatives[len(alternatives)-1] {
			s.RecordSyntaxError(`"NFG 1 R", with which a Gambit file in normal form begins`)
		}
	}
	title := s.ReadQuotedString("the title")
	players := s.ReadNames("a player's name")
	sizes, actions := s.readStrategies(len(players))
	if s.PeekByte() == '"' {
		s.ReadQuotedString("the comment")
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	profiles, err := countProfiles(sizes)
	if err != nil {
		return nil, addFileNameToError(name, err)
	}
	if profiles > s.TextLength() {
		s.RecordError("the file is too short for the %d profiles of a %s game", profiles, formatShape(sizes))
		return nil, s.Err()
	}

	payoffs := make([][]float64, len(players))
	for player := range payoffs {
		payoffs[player] = memory.MakeFloats(profiles)
	}
	t, err := NewTable(sizes, payoffs)
	if err != nil {
		return nil, addFileNameToError(name, err)
	}
	if s.PeekByte() == '{' {
		s.readPayoffsByOutcome(t)
	} else {
		s.readPayoffsByProfile(t)
	}
	s.ReadEnd("all the profiles of a " + formatShape(sizes) + " game")
	if s.Err() != nil {
		return nil, s.Err()
	}
	t.Title = title
	return t, t.SetNames(players, actions)
}

// readStrategies reads each player's number of strategies, or their labels.
func (s *nfgScanner) readStrategies(players int) (sizes []int, labels [][]string) {
	for s.ReadOpeningBrace("the strategies"); s.HasNextItem(); {
		var playerLabels []string
		if s.PeekByte() == '{' {
			playerLabels = s.ReadNames("a strategy's label")
			sizes = append(sizes, len(playerLabels))
		} else {
			sizes = append(sizes, s.ReadInteger("a number of strategies", MaxPayoffs))
		}
		labels = append(labels, playerLabels)
	}
	if len(sizes) != players {
		s.RecordError("there are %d players, but strategies for %d", players, len(sizes))
	}
	return sizes, labels
}

// parsedPayoff is a payoff read from a file. exact is nil if the payoff equals the shortest decimal form of value.
type parsedPayoff struct {
	value float64
	exact *big.Rat
}

func (t *Table) setParsedPayoff(player, profile int, payoff parsedPayoff) {
	if t.Payoffs[player][profile] = payoff.value; payoff.exact != nil {
		t.SetExactPayoff(player, profile, payoff.exact)
	}
}

func (s *nfgScanner) readPayoffsByProfile(t *Table) {
	for profile := range iterateColumnMajor(t.ActionCounts()) {
		for player := range t.Players {
			t.setParsedPayoff(player, profile, s.readPayoff())
		}
		if s.Err() != nil {
			return
		}
	}
}

func (s *nfgScanner) readPayoffsByOutcome(t *Table) {
	players := len(t.Players)
	outcomes := make([]parsedPayoff, players) // outcome 0 has zero payoffs
	for s.ReadOpeningBrace("the outcomes"); s.HasNextItem(); {
		s.ReadOpeningBrace("an outcome")
		s.ReadQuotedString("the outcome's name")
		firstPayoff := len(outcomes)
		for s.HasNextItem() {
			outcomes = append(outcomes, s.readPayoff())
		}
		if got := len(outcomes) - firstPayoff; got != players {
			s.RecordError("this outcome has %d payoffs for %d players", got, players)
		}
	}
	last := len(outcomes)/players - 1
	description := "an outcome's number, from 0 to " + strconv.Itoa(last)
	for profile := range iterateColumnMajor(t.ActionCounts()) {
		outcome := s.ReadInteger(description, last)
		if s.Err() != nil {
			return
		}
		for player := range players {
			t.setParsedPayoff(player, profile, outcomes[outcome*players+player])
		}
	}
}

func (s *nfgScanner) readPayoff() parsedPayoff {
	token := s.ReadToken()
	value, exact, err := numeral.Parse(token)
	if errors.Is(err, numeral.ErrSyntax) {
		s.RecordSyntaxError("a payoff, such as -2, 0.5 or 1/3")
	} else if err != nil {
		s.RecordError("%s %w", source.QuoteTruncated(token), err)
	}
	return parsedPayoff{value, exact}
}
