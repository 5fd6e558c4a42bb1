package formula

import (
	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
)

// A function that games add to the language takes from minArgs to maxArgs arguments.
type function struct {
	minArgs, maxArgs int
	translate        func(r *translator, at ast.Node, args []ast.Node) *symbolic.Node
}

func listFunctions() map[string]function {
	return map[string]function{
		"sum":        {1, 1, (*translator).translateSum},
		"mean":       {1, 1, (*translator).translateMean},
		"previous":   {1, 2, (*translator).translatePrevious},
		"wins":       newContestFunction(recordWinShare, true),
		"rival":      newContestFunction(getHighestRival, false),
		"max_others": newContestFunction(getHighestRival, false),
		"neighbours": {1, 1, (*translator).translateNeighbours},
		"neighbors":  {1, 1, (*translator).translateNeighbours},
	}
}

// translateTerm translates the argument of a sum over players, and returns the family that it ranges over. A
// term of another family is translated in that family's scope.
func (r *translator) translateTerm(at, arg ast.Node) (term *symbolic.Node, family int) {
	if failure := language.CatchFailure(func() { term = r.TranslateNode(arg) }); failure != nil {
		if failure.Families == nil || r.isInOtherFamily {
			panic(failure)
		}
		term = r.translateInOtherFamily(arg, failure.Families)
	}
	if family = term.Family; family == symbolic.Shared {
		family = r.scope.familyIndex()
	}
	if family == symbolic.Shared {
		panic(r.NewError(at, "in %s, this ranges over the players of a family (an entry with count or table), and nothing in it belongs to one; total(…) adds up a vector", r.Description))
	}
	return term, family
}

// translateInOtherFamily translates arg in the scope of the first of families that is not the current one.
func (r *translator) translateInOtherFamily(arg ast.Node, families []int) *symbolic.Node {
	own, other := r.scope, r.scope.game.groups[families[0]]
	if other == own.group {
		other = own.game.groups[families[1]]
	}
	r.scope, r.isInOtherFamily = other.scope, true
	defer func() { r.scope, r.isInOtherFamily = own, false }()
	return r.TranslateNode(arg)
}

func (r *translator) translateSum(at ast.Node, args []ast.Node) *symbolic.Node {
	return r.SumOverPlayers(r.translateTerm(at, args[0]))
}

func (r *translator) translateMean(at ast.Node, args []ast.Node) *symbolic.Node {
	term, family := r.translateTerm(at, args[0])
	return r.Apply(symbolic.Div, r.SumOverPlayers(term, family), r.Number(float64(r.PlayerCounts[family])))
}

func (r *translator) translateNeighbours(at ast.Node, args []ast.Node) *symbolic.Node {
	term, family := r.translateTerm(at, args[0])
	if p := r.scope.game.groups[family]; p.network == nil {
		panic(r.NewError(at, "%s uses neighbours(…), and %s has no network", r.Description, source.QuoteTruncated(p.Name)))
	}
	return r.SumOverNeighbours(term, family, symbolic.Incoming)
}
