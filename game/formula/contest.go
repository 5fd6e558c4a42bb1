package formula

import (
	"cmp"
	"math"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// A rivalSummary holds, for each player of a family, the highest of the other players' terms and the number
// of them that have it.
type rivalSummary struct {
	highest, tieCount *tape.Value
	isOnGrid          bool // where terms that differ by rounding tie
}

// recordTieBand records the terms that tie with x.
func (rivals rivalSummary) recordTieBand(x *tape.Value) (low, high *tape.Value) {
	if rivals.isOnGrid {
		return symbolic.RecordTieInterval(x, x.Abs())
	}
	return x, x
}

func summariseRivals(crowd *tape.Crowd, term *tape.Value, isOnGrid bool) rivalSummary {
	rivals := rivalSummary{isOnGrid: isOnGrid}
	term = crowd.Broadcast(term, term.Size)
	tiesWith := func(highest *tape.Value) *tape.Value {
		low, _ := rivals.recordTieBand(highest)
		return low.LessEqual(term)
	}
	first := crowd.MaxOverPlayers(term)
	leads := tiesWith(first)
	leaders, rest := crowd.SumOverPlayers(leads), tape.Where(leads, term.Batch().Number(math.Inf(-1)), term)
	second, isSoleLeader := crowd.MaxOverPlayers(rest), leads.Mul(leaders.Equal(term.Batch().Number(1)))
	rivals.highest, rivals.tieCount = tape.Where(isSoleLeader, second, first), tape.Where(isSoleLeader, crowd.SumOverPlayers(tiesWith(second)), leaders).Sub(leads)
	return rivals
}

// recordWinShare is 1 for the highest term, shared among ties.
func recordWinShare(rivals rivalSummary, own *tape.Value) *tape.Value {
	low, high := rivals.recordTieBand(rivals.highest)
	return high.Less(own).Max(low.LessEqual(own).Mul(rivals.tieCount.Plus(1).Reciprocal()))
}

func getHighestRival(rivals rivalSummary, _ *tape.Value) *tape.Value { return rivals.highest }

// newContestFunction makes a function that compares each player's term with those of the rest of its family.
// isStep is true if the outcome is constant between its jumps.
func newContestFunction(outcome func(rivals rivalSummary, own *tape.Value) *tape.Value, isStep bool) function {
	return function{1, 1, func(r *translator, at ast.Node, args []ast.Node) *symbolic.Node {
		term, family := r.translateTerm(at, args[0])
		g, leaf := r.scope.game, symbolic.Node{Args: []*symbolic.Node{term}, Size: term.Size, Family: family, Over: family}
		n := g.newInputNode(leaf, func(s *evaluator, own []*tape.Value) *tape.Value {
			return outcome(summariseRivals(s.crowds[family], cmp.Or(s.actual, s).recordNode(term), s.IsOnGrid()), own[0])
		})
		if g.contestNodes = append(g.contestNodes, n); isStep {
			g.stepNodes = append(g.stepNodes, n)
		}
		return n
	}}
}

// isWinsOrRivalCall reports whether n is a wins(…) or a rival(…) of the actions. No other input depends on them.
func isWinsOrRivalCall(n *symbolic.Node) bool {
	return n.Op == symbolic.Input && n.DependsOn(symbolic.OnActions)
}
