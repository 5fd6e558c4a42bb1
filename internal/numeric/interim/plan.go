package interim

import (
	"errors"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// Plan computes the interim expectation of one formula for the players of one group.
type Plan struct {
	// Group is the index of that group, and ChoiceCount the number of choices of the result.
	Group, ChoiceCount int
	// IsApproximate says that some sum is rounded to a lattice.
	IsApproximate bool

	model *Model
	// terms has one list for all the players, or one for each.
	terms [][]*term
}

// Options modify the formula of a [Plan].
type Options struct {
	// IsOffGrid gives the focal player the choices of [Variable.OffGridValues].
	IsOffGrid bool
	// Replacements gives numbers to use in place of some subexpressions.
	Replacements map[*symbolic.Node]float64
}

// NewPlan compiles a scalar formula for the players of a group. Its error may be [ErrTooLarge], a
// [NonFiniteError], or that of the [Resolver].
func (m *Model) NewPlan(group int, n *symbolic.Node, o Options) (*Plan, error) {
	l := m.newLowering(group, anyPlayer, o.Replacements)
	if lowered := l.lowerNode(n, 0, focalPlayer); l.err != nil {
		return nil, l.err
	} else if !l.isNested {
		return m.compilePlan(group, o.IsOffGrid, lowered)
	}
	byPlayer := make([]*symbolic.Node, l.countPlayers(group))
	for player := range byPlayer {
		l = m.newLowering(group, player, o.Replacements)
		if byPlayer[player] = l.lowerNode(n, 0, focalPlayer); l.err != nil {
			return nil, l.err
		}
	}
	return m.compilePlan(group, o.IsOffGrid, byPlayer...)
}

// NewMaximumPlan compiles, for the first group, the maximum of 0 and of every player's value. values has a formula
// for each group. The error is [ErrDependsOnOthers] if one is not a formula of a player's own values.
func (m *Model) NewMaximumPlan(values []*symbolic.Node) (*Plan, error) {
	maximum := m.graph.Number(0)
	for group, value := range values {
		l := m.newLowering(group, anyPlayer, nil)
		own := l.lowerNode(value, 0, focalPlayer)
		if l.err != nil || l.isNested || m.dependsOnOthers(own) {
			return nil, ErrDependsOnOthers
		}
		if group == 0 {
			maximum = m.graph.Apply(symbolic.Max, maximum, own)
		}
		if s := (source{group, anyPlayer, group == 0}); m.countMembers(s) > 0 {
			maximum = m.graph.Apply(symbolic.Max, maximum, m.internLeaf(leaf{source: s, kind: maximumStatistic, term: own}))
		}
	}
	return m.compilePlan(0, false, maximum)
}

func (m *Model) compilePlan(group int, isOffGrid bool, lowered ...*symbolic.Node) (*Plan, error) {
	p := &Plan{Group: group, ChoiceCount: m.Groups[group].Extents[ChoiceAxis], model: m}
	if isOffGrid {
		p.ChoiceCount = m.Groups[group].OffGridChoiceCount
	}
	compiler, expander := &termCompiler{Model: m, isOffGrid: isOffGrid}, expansion{m, map[*symbolic.Node][]product{}}
	for _, n := range lowered {
		terms, err := compiler.compileTerms(expander.expandNode(n))
		if nonFinite, is := errors.AsType[*NonFiniteError](err); is { // perhaps only in the branch of a where(…) that is not taken
			if terms, err = compiler.compileTerms(m.wrapAsProduct(n)); errors.Is(err, ErrTooLarge) {
				err = nonFinite
			}
		}
		if err != nil {
			return nil, err
		}
		for _, t := range terms {
			p.IsApproximate = p.IsApproximate || slices.ContainsFunc(t.aggregates, func(a *aggregate) bool { return a.isApproximate })
		}
		p.terms = append(p.terms, terms)
	}
	return p, nil
}

func (c *termCompiler) compileTerms(products []product) (terms []*term, err error) {
	terms = make([]*term, len(products))
	for i, p := range products {
		if terms[i], err = c.compileTerm(p); err != nil {
			return nil, err
		}
	}
	return terms, nil
}
