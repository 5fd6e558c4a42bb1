package extensive

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
)

// MaxKuhnPlayers keeps the tree of Kuhn poker within [MaxNodes].
const MaxKuhnPlayers = 6

func namePlayers(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = "player " + strconv.Itoa(i+1)
	}
	return names
}

// dealCards adds count chance nodes in a row, each of which draws a card that is not in dealt, and calls addSubtree
// after each deal.
func dealCards(b *Builder, deck, dealt []string, count int, addSubtree func(dealt []string)) {
	if count == 0 {
		addSubtree(dealt)
		return
	}
	remaining := slices.DeleteFunc(slices.Clone(deck), func(card string) bool { return slices.Contains(dealt, card) })
	b.AddChance(remaining, nil)
	for _, card := range remaining {
		dealCards(b, deck, append(slices.Clip(dealt), card), count-1, addSubtree)
	}
}

// NewKuhnPoker returns Kuhn's poker (1950), extended to more players as by Abou Risk and Szafron (2010). Each antes 1
// and gets one card from a deck with one to spare. They pass in turn until one bets 1, which each other player then
// calls or folds to. The highest card that has not folded wins.
func NewKuhnPoker(playerCount int) (*Game, error) {
	if playerCount < 2 || playerCount > MaxKuhnPlayers {
		return nil, game.NewInputError("players", "Kuhn poker has from 2 to %d players", MaxKuhnPlayers)
	}
	ranks := []string{"7", "8", "9", "T", "J", "Q", "K"}
	b, deck := NewBuilder("Kuhn poker", namePlayers(playerCount)...), ranks[len(ranks)-playerCount-1:]
	var addBetting func(cards, history []string)
	addBetting = func(cards, history []string) {
		if player := len(history) % playerCount; len(history) < playerCount+max(slices.Index(history, "bet"), 0) {
			b.AddDecision(player, strings.Join(append([]string{cards[player]}, history...), " "), "pass", "bet")
			addBetting(cards, append(slices.Clip(history), "pass"))
			addBetting(cards, append(slices.Clip(history), "bet"))
			return
		}
		payoffs, pot, winner := slices.Repeat([]float64{-1}, playerCount), float64(playerCount), 0
		for turn, action := range history {
			if action == "bet" {
				payoffs[turn%playerCount], pot = -2, pot+1
			}
		}
		for player, payoff := range payoffs {
			if payoff < payoffs[winner] || payoff == payoffs[winner] && slices.Index(deck, cards[player]) > slices.Index(deck, cards[winner]) {
				winner = player
			}
		}
		payoffs[winner] += pot
		b.AddTerminal(payoffs...)
	}
	dealCards(b, deck, nil, playerCount, func(cards []string) { addBetting(cards, nil) })
	return b.Build()
}

var leducDeck = []string{"Jh", "Js", "Qh", "Qs", "Kh", "Ks"}

// leducState is a position in a betting round of Leduc poker.
type leducState struct {
	cards                 []string // the players', and then the board's in the second round
	history               string   // the public moves
	stakes                [2]float64
	moveCount, raiseCount int // in this round
}

// NewLeducPoker returns Leduc poker (Southey and others, 2005). Two players ante 1 and get one card each from two
// suits of three ranks. A round of at most two raises of 2 precedes a public card, and one with raises of 4 follows it.
// A pair wins, and otherwise the higher card.
func NewLeducPoker() (*Game, error) {
	b := NewBuilder("Leduc poker", namePlayers(2)...)
	dealCards(b, leducDeck, nil, 2, func(cards []string) { leducState{cards: cards, stakes: [2]float64{1, 1}}.addDecision(b) })
	return b.Build()
}

func (s leducState) addDecision(b *Builder) {
	const maxRaises = 2
	player, actions := s.moveCount%2, []string{"fold", "call", "raise"}
	switch s.raiseCount {
	case 0:
		actions = actions[1:]
	case maxRaises:
		actions = actions[:2]
	}
	b.AddDecision(player, s.cards[player]+s.history, actions...)
	for _, action := range actions {
		next := s
		next.history, next.moveCount, next.stakes[player] = s.history+" "+action, s.moveCount+1, s.stakes[1-player]
		switch {
		case action == "fold":
			payoff := s.stakes[player] * float64(2*player-1)
			b.AddTerminal(payoff, -payoff)
		case action == "raise":
			next.raiseCount, next.stakes[player] = s.raiseCount+1, next.stakes[player]+float64(2*(len(s.cards)-1))
			next.addDecision(b)
		case s.moveCount == 0:
			next.addDecision(b)
		default:
			next.addRoundEnd(b)
		}
	}
}

func (s leducState) addRoundEnd(b *Builder) {
	if len(s.cards) == 2 {
		dealCards(b, leducDeck, s.cards, 1, func(cards []string) {
			leducState{cards: cards, history: s.history + " " + cards[2], stakes: s.stakes}.addDecision(b)
		})
		return
	}
	computeStrength := func(card string) int {
		if card[0] == s.cards[2][0] {
			return len(leducDeck)
		}
		return slices.Index(leducDeck, card) / 2
	}
	sign := min(max(computeStrength(s.cards[0])-computeStrength(s.cards[1]), -1), 1)
	b.AddTerminal(s.stakes[0]*float64(sign), s.stakes[0]*float64(-sign))
}

// NewSignallingGame returns the beer and quiche game of Cho and Kreps (1987). The sender is strong with probability
// strongProbability, and gets 1 from its preferred breakfast, which is beer if it is strong, and 2 from avoiding a duel.
// The receiver sees only the breakfast, and gets 1 from a duel with the weak type or from peace with the strong one.
func NewSignallingGame(strongProbability float64) (*Game, error) {
	if !(strongProbability >= 0 && strongProbability <= 1) {
		return nil, game.NewInputError("prior", "the probability is %v, and must be from 0 to 1", strongProbability)
	}
	const scale = 1e15 // rounds the complement to a short decimal, so that the two add up to exactly 1
	b, types := NewBuilder("Beer and quiche", "sender", "receiver"), []string{"strong", "weak"}
	b.AddChance(types, []float64{strongProbability, math.Round((1-strongProbability)*scale) / scale})
	for senderType, typeName := range types {
		b.AddDecision(0, typeName, "beer", "quiche")
		for breakfast, breakfastName := range []string{"beer", "quiche"} {
			enjoyment := float64(1 - (senderType ^ breakfast))
			b.AddDecision(1, breakfastName, "duel", "peace")
			b.AddTerminal(enjoyment, float64(senderType))
			b.AddTerminal(enjoyment+2, float64(1-senderType))
		}
	}
	return b.Build()
}
