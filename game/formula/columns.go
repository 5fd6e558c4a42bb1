package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// LazyTable is a table whose columns are computed only if a formula names them.
type LazyTable struct {
	RowCount int
	Names    []string
	// ComputeColumn returns the column of one of Names.
	ComputeColumn func(name string) []float64
}

// TabulateFormula evaluates a formula of the columns in each row. description names the formula in errors.
func (t LazyTable) TabulateFormula(text Text, description string) ([]float64, error) {
	graph, columns := symbolic.NewGraph(), map[*symbolic.Node][]float64{}
	resolveName := func(name *ast.IdentifierNode) *symbolic.Node {
		index := slices.Index(t.Names, name.Value)
		if index < 0 {
			return nil
		}
		leaf := graph.InternLeaf(symbolic.Node{Op: symbolic.Input, Index: index, Size: 1, Family: symbolic.Shared, Dependencies: symbolic.OnActions})
		if columns[leaf] == nil {
			columns[leaf] = t.ComputeColumn(name.Value)
		}
		return leaf
	}
	translator := language.NewTranslator(graph, language.Formula{Source: text.Source, Description: description, Errorf: text.errorf},
		language.Scope{ResolveName: resolveName, ListNames: func() []string { return t.Names }})
	n, err := translator.Translate(translator.TranslateNode)
	if err != nil {
		return nil, err
	} else if n.Size > 1 || n.DependsOn(symbolic.OnRound) {
		return nil, text.errorf(0, "%s must be one number for each outcome, and not depend on t", description)
	}
	values := evaluateOverRows(n, columns, t.RowCount)[:t.RowCount]
	if row := slices.IndexFunc(values, func(x float64) bool { return !tape.IsFinite(x) }); row >= 0 {
		return nil, text.errorf(0, "%s is %v in outcome %d of the table", description, values[row], row+1)
	}
	return values, nil
}
