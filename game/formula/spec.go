// Package formula makes games from formulas, which it differentiates exactly and runs as vector
// passes. The manual's page on formulas describes the language.
package formula

import (
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/language"
)

// Spec describes a game.
type Spec struct {
	Params  []Param
	Players []Player
	// Constraints are shared by the players, each a comparison such as "sum(x) <= cap".
	Constraints []Text
	// Context is shown to players on a grid before they choose. Each part changes with the round.
	Context []Text
	Metrics []Metric
	// Seed is for the parameters that are drawn once and size the game.
	Seed uint64

	isBayesian  bool         // set by [NewBayesian]
	markovModel *MarkovModel // set if these are the formulas of a Markov game
}

// Text is a formula.
type Text struct {
	Source string
	// WrapError, if set, returns cause with the file position of the character at offset in Source.
	WrapError func(offset int, cause error) error
}

// Of returns a formula with no file position.
func Of(source string) Text { return Text{Source: source} }

func (t Text) isSet() bool { return t.Source != "" }

func (t Text) errorf(offset int, format string, args ...any) error {
	if t.WrapError == nil {
		return game.NewInputError("game", format, args...)
	}
	return t.WrapError(offset, fmt.Errorf(format, args...))
}

// Player is one player, or a family of players who differ in their parameters alone.
type Player struct {
	Name Text
	// Count makes it a family.
	Count   Text
	Params  []Param
	Actions []Action
	// Private lists the values that each player sees before it acts, each a [Draw] or a [Discrete]. They make the
	// game [Bayesian].
	Private []Param
	// Give one of Reward and Cost.
	Reward, Cost Text
	// Constraints are comparisons on its own action, which a player on a grid has to learn.
	Constraints []Text
	// Network returns the links among the given number of players, for neighbours(…).
	Network func(players int) (Network, error)
}

// Action is a named part of what a player chooses: a range, a range with a bounded total, or a ball.
type Action struct {
	Name               Text
	Size               Text // 1 if not given
	Low, High          Text // from 0, if only the total is bounded
	MinTotal, MaxTotal Text // bounds on the total, which is fixed if they are the same formula
	Radius             Text
	// Points makes a grid, and so a finite game: a number of points spaced evenly over the range, or
	// a vector of them in place of a range.
	Points Text
}

// Param is a named value. Parameters may use one another, in any order.
type Param struct {
	Name  Text
	Value Value
}

// Value is one of [Text], [List], [Rows], [Column], [LinearSpacing], [Series], [Draw] and [Discrete].
type Value interface{ isValue() }

// List is a vector. In a family it has an entry for each player instead.
type List []Text

// Rows are numbers. In a family there is a row for each player. Elsewhere a single row or column is
// a vector, and more are a matrix, for dot(…).
type Rows [][]float64

// Column has a number for each player of a family. It is read only if it is used, and its name
// matches in any case.
type Column func() ([]float64, error)

// LinearSpacing spreads a family's players evenly from one number to another.
type LinearSpacing struct{ From, To Text }

// Series has a row for each round, and starts again when it runs out. In a family a row of several
// numbers has one for each player; elsewhere it is a vector.
type Series [][]float64

// Draw is a random parameter: shared by everyone or, in a family, independent for each player.
type Draw struct {
	Distribution string // one of [Distributions]
	Args         []Text // in the order of its keys
	Frequency    DrawFrequency
	Size         Text // that of the arguments if not given
	// In a [Bayesian] game it takes so many Points, evenly spaced from Low to High. All three are optional.
	Points, Low, High Text
}

// Discrete is a random value of a [Bayesian] game. Both formulas are vectors, and the probabilities are equal if not given.
type Discrete struct{ Values, Probabilities Text }

// DrawFrequency says how often a parameter is drawn.
type DrawFrequency string

// The zero value is EveryRound.
const (
	EveryRound     DrawFrequency = "round"
	EveryReplicate DrawFrequency = "replicate"
	Once           DrawFrequency = "once"
)

func (Text) isValue()          {}
func (List) isValue()          {}
func (Rows) isValue()          {}
func (Column) isValue()        {}
func (LinearSpacing) isValue() {}
func (Series) isValue()        {}
func (Draw) isValue()          {}
func (Discrete) isValue()      {}

// Limits on a game, beyond which it is rejected.
const (
	maxEntries    = 1 << 24                // numbers chosen in a round, by all the players together
	MaxVectorSize = language.MaxVectorSize // components of a vector
	maxGroups     = 1000
)
