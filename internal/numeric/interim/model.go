// Package interim computes interim payoffs in a Bayesian game on a grid: what each choice pays a player of
// each type, in expectation over the other players' types and mixed strategies.
//
// Players are independent given the scenario. A formula is rewritten as a sum of products of
//
//   - a coefficient, which depends only on the scenario and on the player's own type and choice;
//   - a factor, which also depends on statistics of the others: sums, maxima and the sizes of ties;
//   - at most one further sum over the others, of which only the expectation is needed.
//
// The distribution of the statistics is built up one player at a time, so no profile is enumerated. Where
// one statistic lies inside another, each other player is a source of its own, and their joint
// distribution does grow exponentially.
//
// Products are converted with float64(…) before they are added, so that no processor fuses the two.
package interim

import (
	"errors"
	"fmt"

	"example.com/settle.git/internal/numeric/symbolic"
)

// Limits on the tables of one model, beyond which it returns [ErrTooLarge].
const (
	// MaxEntries limits the values of a formula that are tabulated.
	MaxEntries = 1 << 25
	// maxTransitions limits the pairs of a value of some statistics and a contribution to them.
	maxTransitions = 1 << 22
	// maxNodes limits the operations of formulas that are written out for each player.
	maxNodes = 200_000
)

// ErrTooLarge says that an expectation needs more than the limits allow.
var ErrTooLarge = fmt.Errorf("it has more than the limit of %d combinations of a player's own type and choice with what the others do", MaxEntries)

// ErrDependsOnOthers is returned for a formula that may use only a player's own values.
var ErrDependsOnOthers = errors.New("it depends on other players")

// NonFiniteError says where a formula is infinite or NaN.
type NonFiniteError struct {
	Index Index
	Value float64
}

func (e *NonFiniteError) Error() string { return fmt.Sprint("it is ", e.Value) }

// Group is a family of players with the same numbers of types and choices.
type Group struct {
	Extents Extents
	// OffGridChoiceCount is the length of the choice axis of [Variable.OffGridValues].
	OffGridChoiceCount int
	// TypeProbabilities are marginal. [Model.SetProbabilities] sets them.
	TypeProbabilities *Table[float64]
	// IsAsymmetric says that the probabilities, or some formula that has been compiled, distinguish the players.
	IsAsymmetric bool

	probabilities *Table[float64] // of the hidden values and the type, given the scenario
	posteriors    *Table[float64] // of the scenario and the hidden values, given the type
}

// Variable is a leaf of a formula.
type Variable struct {
	// Group is the index of the group that it belongs to, or [symbolic.Shared].
	Group  int
	Values *Table[float64]
	// OffGridValues replaces Values for an action of the player who deviates off the grid.
	OffGridValues *Table[float64]
}

// Resolver explains the leaves of a game's formulas.
type Resolver interface {
	// ResolveVariable returns a component of n as a variable, or nil if n is an operation or a contest. It
	// returns the same pointer for the same arguments.
	ResolveVariable(n *symbolic.Node, component int) (*Variable, error)
	// IsWinShare reports whether a contest is the share of a win, and not the highest of the others' terms.
	IsWinShare(contest *symbolic.Node) bool
	// FindWeight returns the weight of a link in a group's network.
	FindWeight(group, receiver, sender int) float64
}

// Model compiles the formulas of one game. It is not safe for concurrent use, and its [Plan]s are.
type Model struct {
	Groups []*Group

	resolver   Resolver
	graph      *symbolic.Graph // of scalar expressions, whose inputs index leaves
	leaves     []leaf
	leafNodes  map[leaf]*symbolic.Node
	usesOthers map[*symbolic.Node]bool
	tables     map[tableKey]*Table[float64]
	aggregates map[string]*aggregate
}

// NewModel returns a model whose probabilities are still to be set.
func NewModel(groups []*Group, resolver Resolver) *Model {
	return &Model{
		Groups: groups, resolver: resolver, graph: symbolic.NewGraph(), leafNodes: map[leaf]*symbolic.Node{},
		usesOthers: map[*symbolic.Node]bool{}, tables: map[tableKey]*Table[float64]{}, aggregates: map[string]*aggregate{},
	}
}

// SetProbabilities sets the distribution of a group's hidden values and types in each scenario. conditional
// must have the group's extents on the hidden and type axes.
func (m *Model) SetProbabilities(group int, scenarios, conditional *Table[float64]) {
	g, extents := m.Groups[group], conditional.Extents.Union(scenarios.Extents)
	g.probabilities, g.TypeProbabilities = conditional, allocateTable[float64](extents.Select(PlayerAxis, TypeAxis))
	g.IsAsymmetric = g.IsAsymmetric || extents[PlayerAxis] > 1
	for index := range extents.Indices() {
		g.TypeProbabilities.Values[g.TypeProbabilities.computeOffset(index)] += float64(scenarios.At(index) * conditional.At(index))
	}
	g.posteriors = NewTable(extents, func(index Index) float64 {
		if marginal := g.TypeProbabilities.At(index); marginal > 0 {
			return scenarios.At(index) * conditional.At(index) / marginal
		}
		return scenarios.At(index) / float64(extents[HiddenAxis]) // a type that never occurs keeps the prior
	})
}

// Tabulate returns a component of a formula of the scenario and of a player's own values. group may be [symbolic.Shared].
func (m *Model) Tabulate(group int, n *symbolic.Node, component int) (*Table[float64], error) {
	l := m.newLowering(group, anyPlayer, nil)
	lowered := l.lowerNode(n, component, focalPlayer)
	if l.err != nil {
		return nil, l.err
	} else if l.isNested || m.dependsOnOthers(lowered) {
		return nil, ErrDependsOnOthers
	}
	return m.tabulateOwnValues(lowered, false)
}
