package randomgame

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// The terms of a reward. Each upper-case letter is a placeholder:
//
//	X, Z  two components of the player's own action, which may be the same
//	Y     a component of another player's action or, in a family, an aggregate
//	K     a location inside, on the boundary of, or outside the range of X
//	C, S  a positive and a signed coefficient
//	T     another term
var (
	smoothTerms = []string{
		"S*X", "S*X*Y", "S*X*Y", "S*X*Z", "-C*pow(X - K, 2)", "-C*pow(X - Y, 2)", "-C*pow(X - K, 4)", "S*pow(X, 3)",
		"-C*exp(S*X)", "X*exp(-X - Y)", "C*tanh(X - K)", "C*sin(3*X + Y)", "C*log(1 + exp(S*X))", "S*Y", "X*(C - X - Y)",
	}
	kinkTerms = []string{
		"-C*abs(X - K)", "-C*max(X - K, 0)", "C*min(X, K)", "S*abs(X - K)", "C*min(X, Y)", "-C*abs(X - Y)", "S*max(X, Y)",
		"C*min(X, Z)", "-C*max(X + Y - K, 0)", "-C*pow(max(X - K, 0), 2)", "S*X*abs(Y - K)", "S*X*min(Y, K)",
		"X*max(K - X - Y, 0)", "-C*sqrt(pow(X - K, 2))", "-C*pow(abs(X - K), 1.5)", "S*sqrt(abs(X - K))", "min(max(X, K), K)",
	}
	poleTerms = []string{
		"C*log(X - K)", "C*log(K - X)", "C*log(1 + X)", "C*sqrt(X)", "C*sqrt(X*Y)", "S/(X - K)", "-C/pow(X - K, 2)", "C*X/(X + Y)",
		"C*X/(0.01 + X + Y)", "-X*log(X)", "C*pow(X, 0.3)", "S*X/(Y - K)", "C*log(pow(X - K, 2))", "C*sqrt(pow(X - K, 2) - 0.04)",
	}
	compositeTerms = []string{"min(T, T)", "max(T, T)", "(T)*(T)", "-pow(T, 2)", "-exp(T)", "log(1 + T)", "(T)/(T)", "-abs(T)", "sqrt(T)"}
	jumpTerms      = []string{"where(X < K, T, T)", "where(X < Y, T, 0)", "where(Y < K, T, T)", "S*floor(2*X)", "S*(X < Y)", "S*X*floor(2*Y)"}

	placeholder = regexp.MustCompile(`[XZYKCST]`)
)

// Options select the kinds of game that [Generate] may return.
type Options struct {
	// Jumps allows conditions and floor on actions, which make rewards discontinuous.
	Jumps bool
}

type generator struct {
	rng      *rand.Rand
	players  []Player
	isFamily bool
	// isNormalized is true if formulas divide each action by the width of its range.
	isNormalized bool
	termKinds    [][]string
}

// Generate returns the game with the given seed. It has 1 to 3 players with 1 to 3 components each.
// Its rewards may be NaN or infinite on part of the sets, or on all of them.
func Generate(seed uint64, options Options) *Game {
	rng := rand.New(rand.NewPCG(seed, 0))
	g := &generator{rng: rng, players: make([]Player, 1+rng.IntN(3)), isNormalized: rng.IntN(2) == 0}
	g.isFamily = len(g.players) > 1 && rng.IntN(4) == 0
	g.termKinds = chooseRandom(rng, [][]string{smoothTerms}, [][]string{smoothTerms, kinkTerms}, [][]string{kinkTerms},
		[][]string{smoothTerms, poleTerms}, [][]string{smoothTerms, kinkTerms, poleTerms, compositeTerms})
	if options.Jumps && rng.IntN(4) == 0 {
		g.termKinds = append(g.termKinds, jumpTerms)
	}
	for i := range g.players {
		g.players[i] = g.generateActionSet(string("xyz"[i]))
	}
	for i := range g.players {
		g.players[i].Reward = g.generateReward(i)
	}
	switch kind := rng.IntN(8); {
	case g.isFamily:
		for i := range g.players {
			g.players[i] = g.players[0]
		}
	case kind == 0 && len(g.players) == 2: // zero-sum
		g.players[0].Reward += " - (" + g.players[1].Reward + ")"
		g.players[1].Reward = "-(" + g.players[0].Reward + ")"
	case kind == 1: // identical interests
		var rewards []string
		for _, p := range g.players {
			rewards = append(rewards, p.Reward)
		}
		for i := range g.players {
			g.players[i].Reward = strings.Join(rewards, " + ")
		}
	}
	return New(g.isFamily, g.players...)
}

func chooseRandom[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func (g *generator) generateActionSet(name string) Player {
	width := chooseRandom(g.rng, 1, 1, 1, 2, 2, 10, 200, 1e4, 1e6, 0.01)
	p := Player{Action: name, Size: chooseRandom(g.rng, 1, 1, 1, 1, 2, 2, 3), Low: width * chooseRandom(g.rng, 0, 0, 0, -0.5, 0.25)}
	p.High = p.Low + width
	if p.Size > 1 && p.Low == 0 && g.rng.IntN(3) == 0 {
		p.MaxTotal = width
	}
	return p
}

// generateReward returns a few random terms, often with a concave quadratic so that proofs succeed.
func (g *generator) generateReward(player int) string {
	var terms []string
	for range 1 + g.rng.IntN(3) {
		terms = append(terms, g.generateTerm(player, 0))
	}
	if g.rng.IntN(3) > 0 {
		for k := range g.players[player].Size {
			terms = append(terms, fmt.Sprintf("(-%v*pow(%s, 2))", chooseRandom(g.rng, 0.25, 0.5, 1, 4), g.formatComponent(player, k)))
		}
	}
	return strings.Join(terms, " + ")
}

func (g *generator) generateTerm(player, depth int) string {
	const maxDepth = 2
	kind := chooseRandom(g.rng, g.termKinds...)
	if depth >= maxDepth {
		kind = smoothTerms
	}
	p := g.players[player]
	own, secondOwn := g.formatComponent(player, g.rng.IntN(p.Size)), g.formatComponent(player, g.rng.IntN(p.Size))
	other := g.generateOpponentExpression(player)
	return "(" + placeholder.ReplaceAllStringFunc(chooseRandom(g.rng, kind...), func(letter string) string {
		switch letter {
		case "X":
			return own
		case "Z":
			return secondOwn
		case "Y":
			return other
		case "K":
			location := p.Low + (p.High-p.Low)*chooseRandom(g.rng, -1, -0.25, 0, 0, 0.25, 0.5, 0.5, 0.75, 1, 1, 1.25, 2)
			if g.isNormalized {
				location /= p.High - p.Low
			}
			return fmt.Sprintf("(%v)", location)
		case "C":
			return fmt.Sprint(chooseRandom(g.rng, 0.1, 0.5, 1, 1, 2, 5))
		case "S":
			return fmt.Sprintf("(%v)", chooseRandom(g.rng, -3, -1, -0.5, 0.2, 1, 2))
		}
		return g.generateTerm(player, depth+1)
	}) + ")"
}

// generateOpponentExpression returns an expression of the actions of the other players, or a constant if there are none.
func (g *generator) generateOpponentExpression(player int) string {
	count := len(g.players)
	switch {
	case count == 1:
		return "0.5"
	case g.isFamily:
		own := g.formatComponent(player, g.rng.IntN(g.players[player].Size))
		return fmt.Sprintf(chooseRandom(g.rng, "sum(%s)", "(sum(%s) - %[1]s)", "(sum(%s)/3)"), own)
	}
	other := (player + 1 + g.rng.IntN(count-1)) % count
	return g.formatComponent(other, g.rng.IntN(g.players[other].Size))
}

func (g *generator) formatComponent(player, component int) string {
	p := g.players[player]
	text := p.Action
	if p.Size > 1 {
		text += fmt.Sprintf("[%d]", component)
	}
	if width := p.High - p.Low; g.isNormalized && width != 1 {
		return fmt.Sprintf("(%s/%v)", text, width)
	}
	return text
}
