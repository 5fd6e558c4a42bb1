package language

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

// ambiguousNumbers lists spreadsheet notations that would parse with another meaning. The first
// group of each pattern is the position to report.
var ambiguousNumbers = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`\b[0-9.]+(%)\s*[-+]`), "% is the remainder operator; write a percentage as a fraction, such as 0.5"},
	{regexp.MustCompile(`\b[0-9]+(,)0[0-9]`), "a comma separates arguments; write a number as 1000 or 0.05"},
}

// findAmbiguousNumber returns the rune offset and the cause of an ambiguous notation in formula, or
// an empty cause.
func findAmbiguousNumber(formula string) (offset int, cause string) {
	for _, notation := range ambiguousNumbers {
		if match := notation.pattern.FindStringSubmatchIndex(formula); match != nil {
			return utf8.RuneCountInString(formula[:match[2]]), notation.cause
		}
	}
	return 0, ""
}

// A precedenceRewriter corrects the two rules in which the parser differs from Python: there `not`
// binds less tightly than arithmetic and comparisons, and == and != chain like < and >.
type precedenceRewriter struct {
	*Translator
	source []rune
	// depths has the bracket depth at each rune of source. The syntax tree has no parentheses, but
	// an operand is parenthesized exactly if its operator is deeper than its parent's.
	depths []int
}

func (r *Translator) applyPythonPrecedence(root ast.Node, formula string) ast.Node {
	w, depth := &precedenceRewriter{Translator: r, source: []rune(formula)}, 0
	for _, character := range w.source {
		switch character {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		w.depths = append(w.depths, depth)
	}
	ast.Walk(&root, w)
	return root
}

// Visit implements [ast.Visitor]. The operands of node have been rewritten already.
func (w *precedenceRewriter) Visit(node *ast.Node) {
	switch x := (*node).(type) {
	case *ast.UnaryNode:
		w.rejectNotCall(x)
	case *ast.BinaryNode:
		// The parser joins a chain with a && that is located at a comparison, so the source decides.
		if !strings.ContainsRune("ao&|", w.source[x.Location().From]) {
			*node = w.rewriteBinary(x)
		}
	}
}

func (w *precedenceRewriter) rewriteBinary(x *ast.BinaryNode) ast.Node {
	if w.isBareNot(x.Left, x) {
		negation := *x.Left.(*ast.UnaryNode)
		negation.Node = w.rewriteBinary(newBinary(x, x.Operator, negation.Node, x.Right))
		return &negation
	}
	if !isComparison(x.Operator) {
		return x
	}
	if w.endsInBareNot(x.Left, x) {
		panic(w.NewError(x, `in %s, it is ambiguous whether the "not" before this comparison applies to it; add parentheses`, w.Description))
	}
	previous, ok := x.Left.(*ast.BinaryNode)
	if !ok || !w.haveEqualDepth(previous, x) || previous.Operator != "&&" && !isComparison(previous.Operator) {
		return x
	}
	for previous.Operator == "&&" {
		previous = previous.Right.(*ast.BinaryNode)
	}
	return newBinary(x, "&&", x.Left, newBinary(x, x.Operator, previous.Right, x.Right))
}

// rejectNotCall rejects `not(a) * b`, which is not(a * b) in Python and (not a) * b in a spreadsheet.
func (w *precedenceRewriter) rejectNotCall(x *ast.UnaryNode) {
	start := x.Location().To
	if x.Operator != "not" && x.Operator != "!" || w.source[start] != '(' {
		return
	}
	next := start + slices.Index(w.depths[start:], w.depths[start]-1) + 1
	for next < len(w.source) && unicode.IsSpace(w.source[next]) {
		next++
	}
	if next < len(w.source) && strings.ContainsRune("+-*/%^", w.source[next]) {
		panic(w.NewError(x, "in %s, not(a) %c b is ambiguous; write (not a) %[2]c b or not (a %[2]c b)", w.Description, w.source[next]))
	}
}

// isBareNot reports whether node is a negation at the same bracket depth as the operator other.
func (w *precedenceRewriter) isBareNot(node, other ast.Node) bool {
	unary, ok := node.(*ast.UnaryNode)
	return ok && (unary.Operator == "not" || unary.Operator == "!") && w.haveEqualDepth(node, other)
}

// endsInBareNot reports whether the last operand of node is a negation at the depth of other.
func (w *precedenceRewriter) endsInBareNot(node, other ast.Node) bool {
	switch x := node.(type) {
	case *ast.UnaryNode:
		return w.isBareNot(x, other) || w.endsInBareNot(x.Node, other)
	case *ast.BinaryNode:
		return w.endsInBareNot(x.Right, other)
	}
	return false
}

func (w *precedenceRewriter) haveEqualDepth(a, b ast.Node) bool {
	return w.depths[a.Location().From] == w.depths[b.Location().From]
}

func isComparison(operator string) bool {
	return slices.Contains([]string{"<", "<=", "==", "!=", ">=", ">"}, operator)
}

func newBinary(at ast.Node, operator string, left, right ast.Node) *ast.BinaryNode {
	node := &ast.BinaryNode{Operator: operator, Left: left, Right: right}
	node.SetLocation(at.Location())
	return node
}
