package interim

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// Values that stand in for the index of a player.
const (
	// focalPlayer is the one whose payoffs are computed.
	focalPlayer = -1
	// anyPlayer is every member of a group alike.
	anyPlayer = -2
)

// A source is a set of players: one member of a group, or all of them, or all but the focal player.
type source struct {
	group, player int
	excludesFocal bool
}

type statisticKind int

const (
	sumStatistic statisticKind = iota
	maximumStatistic
	tieCountStatistic // the number of players at the maximum
)

// A leaf is a variable, or else a statistic of term over the players of source. A variable belongs to the focal
// player, except within a term, where it belongs to each player of the source.
type leaf struct {
	variable *Variable
	source   source
	kind     statisticKind
	term     *symbolic.Node
}

func (m *Model) internLeaf(l leaf) *symbolic.Node {
	if m.leafNodes[l] == nil {
		m.leafNodes[l] = m.graph.InternLeaf(symbolic.Node{Op: symbolic.Input, Size: 1, Family: symbolic.Shared, Index: len(m.leaves)})
		m.leaves = append(m.leaves, l)
	}
	return m.leafNodes[l]
}

// dependsOnOthers reports whether a lowered expression contains a statistic.
func (m *Model) dependsOnOthers(n *symbolic.Node) bool {
	depends, isKnown := m.usesOthers[n]
	if !isKnown {
		depends = n.Op == symbolic.Input && m.leaves[n.Index].variable == nil || slices.ContainsFunc(n.Args, m.dependsOnOthers)
		m.usesOthers[n] = depends
	}
	return depends
}

// listLeaves returns the leaves of a lowered expression, in descending order of creation.
func (m *Model) listLeaves(root *symbolic.Node) []*symbolic.Node {
	nodes := symbolic.CollectNodes(root, func(*symbolic.Node) bool { return true })
	return slices.DeleteFunc(nodes, func(n *symbolic.Node) bool { return n.Op != symbolic.Input })
}

// A lowering rewrites a game's formula as a scalar expression of leaves, from the view of one player.
type lowering struct {
	*Model
	// player is the focal player's index in group, and every statistic is then over one player. It is anyPlayer if
	// statistics are over groups.
	group, player int
	replacements  map[*symbolic.Node]float64
	cache         map[loweringKey]*symbolic.Node
	// isNested says that statistics over groups cannot express the formula.
	isNested bool
	err      error
}

type loweringKey struct {
	node              *symbolic.Node
	component, member int
}

func (m *Model) newLowering(group, player int, replacements map[*symbolic.Node]float64) *lowering {
	return &lowering{Model: m, group: group, player: player, replacements: replacements, cache: map[loweringKey]*symbolic.Node{}}
}

// lowerNode returns a component of n for one member of the family that n varies over.
func (l *lowering) lowerNode(n *symbolic.Node, component, member int) *symbolic.Node {
	if l.graph.Len() > maxNodes {
		l.err = cmp.Or(l.err, ErrTooLarge)
	}
	if n.Family == symbolic.Shared || n.Family == l.group && member == l.player {
		member = focalPlayer
	}
	key := loweringKey{n, min(component, n.Size-1), member}
	if l.cache[key] == nil {
		l.cache[key] = l.lowerUncached(n, key.component, member)
	}
	return l.cache[key]
}

func (l *lowering) lowerUncached(n *symbolic.Node, component, member int) *symbolic.Node {
	if x, isReplaced := l.replacements[n]; isReplaced || l.err != nil {
		return l.graph.Number(x)
	}
	variable, err := l.resolver.ResolveVariable(n, component)
	switch {
	case err != nil:
		l.err = err
		return l.graph.Number(0)
	case variable != nil:
		return l.lowerVariable(variable, member)
	}
	switch n.Op {
	case symbolic.Repeat, symbolic.Concat:
		return l.lowerNode(n.Args[min(component, len(n.Args)-1)], 0, member)
	case symbolic.Component:
		return l.lowerNode(n.Args[0], n.Index, member)
	case symbolic.SumComponents:
		return l.sumTerms(n.Args[0].Size, func(k int) *symbolic.Node { return l.lowerNode(n.Args[0], k, member) })
	case symbolic.SumOverPlayers:
		return l.lowerSum(n, component)
	case symbolic.Neighbours:
		return l.lowerNeighbourSum(n, component, member)
	case symbolic.Input:
		return l.lowerContest(n, component, member)
	}
	args := make([]*symbolic.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = l.lowerNode(arg, component, member)
	}
	return l.graph.Apply(n.Op, args...)
}

func (l *lowering) sumTerms(count int, lowerTerm func(i int) *symbolic.Node) *symbolic.Node {
	sum := l.graph.Number(0)
	for i := range count {
		sum = l.graph.Apply(symbolic.Add, sum, lowerTerm(i))
	}
	return sum
}

func (l *lowering) countPlayers(group int) int { return l.Groups[group].Extents[PlayerAxis] }

func (l *lowering) lowerVariable(v *Variable, member int) *symbolic.Node {
	if len(v.Values.Values) == 1 && v.OffGridValues == nil {
		return l.graph.Number(v.Values.Values[0])
	}
	node := l.internLeaf(leaf{variable: v})
	if v.Values.Extents[PlayerAxis] > 1 {
		l.Groups[v.Group].IsAsymmetric = true
	}
	if v.Group == symbolic.Shared || member == anyPlayer || v.Group == l.group && member == focalPlayer {
		return node
	}
	return l.internLeaf(leaf{source: source{group: v.Group, player: max(member, 0)}, term: node})
}

// lowerGroupStatistic returns a statistic of term over a group, without the focal player.
func (l *lowering) lowerGroupStatistic(kind statisticKind, group int, term *symbolic.Node, component int) *symbolic.Node {
	lowered := l.lowerNode(term, component, anyPlayer)
	l.isNested = l.isNested || slices.ContainsFunc(l.listLeaves(lowered), func(n *symbolic.Node) bool {
		v := l.leaves[n.Index].variable
		return v == nil || v.Group != symbolic.Shared && v.Group != group
	})
	if group == l.group && l.countPlayers(group) == 1 {
		return l.graph.Number([...]float64{maximumStatistic: math.Inf(-1), tieCountStatistic: 0}[kind])
	}
	return l.internLeaf(leaf{source: source{group, anyPlayer, group == l.group}, kind: kind, term: lowered})
}

func (l *lowering) lowerSum(n *symbolic.Node, component int) *symbolic.Node {
	if l.player != anyPlayer {
		return l.sumTerms(l.countPlayers(n.Over), func(member int) *symbolic.Node { return l.lowerNode(n.Args[0], component, member) })
	}
	others := l.lowerGroupStatistic(sumStatistic, n.Over, n.Args[0], component)
	if n.Over != l.group {
		return others
	}
	return l.graph.Apply(symbolic.Add, l.lowerNode(n.Args[0], component, focalPlayer), others)
}

func (l *lowering) lowerNeighbourSum(n *symbolic.Node, component, member int) *symbolic.Node {
	if l.Groups[n.Over].IsAsymmetric = true; l.player == anyPlayer {
		l.isNested = true
		return l.graph.Number(0)
	}
	return l.sumTerms(l.countPlayers(n.Over), func(sender int) *symbolic.Node {
		if weight := l.resolver.FindWeight(n.Over, l.resolveMember(member), sender); weight != 0 {
			return l.graph.Scale(weight, l.lowerNode(n.Args[0], component, sender))
		}
		return l.graph.Number(0)
	})
}

func (l *lowering) resolveMember(member int) int {
	if member == focalPlayer {
		return l.player
	}
	return member
}

func (l *lowering) lowerContest(n *symbolic.Node, component, member int) *symbolic.Node {
	g, term := l.graph, n.Args[0]
	highest := g.Number(math.Inf(-1))
	var tieCount *symbolic.Node
	if l.player == anyPlayer {
		l.isNested = l.isNested || n.Over != l.group // the contest is then inside a statistic
		highest, tieCount = l.lowerGroupStatistic(maximumStatistic, n.Over, term, component), l.lowerGroupStatistic(tieCountStatistic, n.Over, term, component)
	} else {
		var rivals []*symbolic.Node
		for rival := range l.countPlayers(n.Over) {
			if rival != l.resolveMember(member) {
				rivals = append(rivals, l.lowerNode(term, component, rival))
				highest = g.Apply(symbolic.Max, highest, rivals[len(rivals)-1])
			}
		}
		tieCount = l.sumTerms(len(rivals), func(i int) *symbolic.Node { return g.Apply(symbolic.Equal, rivals[i], highest) })
	}
	if !l.resolver.IsWinShare(n) {
		return highest
	}
	own := l.lowerNode(term, component, member)
	tieShare := g.Apply(symbolic.Div, g.Apply(symbolic.Equal, highest, own), g.Apply(symbolic.Add, tieCount, g.Number(1)))
	return g.Apply(symbolic.Max, g.Apply(symbolic.Less, highest, own), tieShare)
}
