package formula

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// TabulateTableConstraint evaluates a comparison such as "effort <= 0.3" in each outcome of a table. It may name a
// quantity as NAME or c_NAME, in any case. The constraint's limit is what the comparison allows when every quantity is 0, as after
// the end of the game.
func TabulateTableConstraint(text Text, quantities []markov.Quantity) (markov.Constraint, error) {
	graph, leaves := symbolic.NewGraph(), map[*symbolic.Node][]float64{}
	nodes, names := map[string]*symbolic.Node{}, []string{}
	for k, quantity := range quantities {
		leaf := graph.InternLeaf(symbolic.Node{Op: symbolic.Input, Index: k, Size: 1, Family: symbolic.Shared, Dependencies: symbolic.OnActions})
		name := strings.ToLower(strings.ReplaceAll(quantity.Name, " ", "_"))
		leaves[leaf], nodes[name], nodes["c_"+name], names = quantity.Values, leaf, leaf, append(names, name)
	}
	r := &translator{}
	r.Translator = language.NewTranslator(graph, language.Formula{Source: text.Source, Description: "this constraint", Errorf: text.errorf}, language.Scope{
		ResolveName: func(name *ast.IdentifierNode) *symbolic.Node { return nodes[strings.ToLower(name.Value)] }, ListNames: func() []string { return names },
	})
	excess, err := r.Translate(r.translateConstraint)
	if err != nil {
		return markov.Constraint{}, err
	} else if excess.Size > 1 || excess.DependsOn(symbolic.OnRound) || !excess.DependsOn(symbolic.OnActions) {
		return markov.Constraint{}, text.errorf(0, "a constraint compares two numbers, which depend on the table's c_ columns and not on t")
	}
	excesses := evaluateOverRows(excess, leaves, len(quantities[0].Values))
	constraint := markov.Constraint{Name: text.Source, Values: excesses[:len(excesses)-1]}
	if index := slices.IndexFunc(constraint.Values, func(x float64) bool { return !tape.IsFinite(x) }); index >= 0 {
		return constraint, text.errorf(0, "this constraint is %v in some row of the table", constraint.Values[index])
	}
	if atZero := excesses[len(excesses)-1]; tape.IsFinite(atZero) {
		constraint.Limit = -atZero
		floats.AddConst(-atZero, constraint.Values)
	}
	return constraint, nil
}

// evaluateOverRows returns n for each of rowCount rows of its leaves' columns, and then for a row of zeros.
func evaluateOverRows(n *symbolic.Node, columns map[*symbolic.Node][]float64, rowCount int) (results []float64) {
	b := tape.NewBatch(tape.Options{Replicates: maxTabulationLanes})
	defer b.Close()
	values := map[*symbolic.Node]*tape.Value{}
	var recordNode func(n *symbolic.Node) *tape.Value
	recordNode = func(n *symbolic.Node) *tape.Value {
		if column, isLeaf := columns[n]; isLeaf && values[n] == nil {
			values[n] = b.Call(nil, []tape.Shape{{Size: 1}}, func(_ int, _, out []tape.Array) error {
				clear(out[0].Data)
				copy(out[0].Data[:maxTabulationLanes], column[len(results):])
				return nil
			})[0]
		} else if values[n] == nil {
			var arguments []*tape.Value
			for _, argument := range n.Args {
				arguments = append(arguments, recordNode(argument))
			}
			values[n] = symbolic.RecordNode(b, n, arguments)
		}
		return values[n]
	}
	result := b.Var(1, b.Number(0))
	program := b.Record(func() { result.Set(recordNode(n)) })
	for len(results) <= rowCount {
		_ = program.Run(1, 1) // its calls return no error
		results = append(results, result.Array().Data[:maxTabulationLanes]...)
	}
	return results[:rowCount+1]
}
