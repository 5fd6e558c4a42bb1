// Package language parses the formula language and translates it to symbolic expressions. Games, learners and
// schedules share it, and each adds its own names and functions through a [Scope].
package language

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"example.com/settle.git/internal/numeric/symbolic"
)

// Limits on formulas, beyond which they are rejected.
const (
	MaxVectorSize   = 10_000  // components of a vector
	maxFormulaBytes = 100_000 // bytes of a formula
	maxNodes        = 500_000 // operations of all the formulas in one graph
)

// Formula is the text of a formula.
type Formula struct {
	Source string
	// Description identifies the formula in messages, as in `the reward of "firm"`.
	Description string
	// Errorf returns an error with the position of the character at offset in Source.
	Errorf func(offset int, format string, args ...any) error
}

// typographyReplacer maps the characters that word processors put in formulas to their plain forms.
var typographyReplacer = strings.NewReplacer("−", "-", "–", "-", "×", "*", "·", "*", "÷", "/", "\u00a0", " ")

// Translate parses the formula, and returns the result of translateRoot for its syntax tree.
func (r *Translator) Translate(translateRoot func(ast.Node) *symbolic.Node) (n *symbolic.Node, err error) {
	if len(r.Source) > maxFormulaBytes {
		return nil, r.Errorf(0, "%s is longer than the limit of %d bytes", r.Description, maxFormulaBytes)
	}
	for _, comment := range []string{"//", "/*"} { // the parser would drop what follows
		if before, _, found := strings.Cut(r.Source, comment); found {
			return nil, r.Errorf(utf8.RuneCountInString(before), "%s has %q, which is not an operator; use floor(a / b) to divide and round down", r.Description, comment)
		}
	}
	plain := typographyReplacer.Replace(r.Source)
	if offset, cause := findAmbiguousNumber(plain); cause != "" {
		return nil, r.Errorf(offset, "cannot read %s: %s", r.Description, cause)
	}
	tree, err := parser.Parse(plain)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, r.Errorf(syntax.From, "cannot read %s: %s", r.Description, explainSyntaxError(syntax.Message, r.Source))
	} else if err != nil {
		return nil, r.Errorf(0, "cannot read %s: %w", r.Description, err)
	}
	if failure := CatchFailure(func() { n = translateRoot(r.applyPythonPrecedence(tree.Node, plain)) }); failure != nil {
		return nil, failure.Err
	}
	return n, nil
}

// ListNames returns the identifiers in a formula, or nil if it has a syntax error.
func ListNames(formula string) []string {
	tree, err := parser.Parse(typographyReplacer.Replace(formula))
	if err != nil {
		return nil
	}
	var names nameCollector
	ast.Walk(&tree.Node, &names)
	return names
}

type nameCollector []string

// Visit implements [ast.Visitor].
func (names *nameCollector) Visit(node *ast.Node) {
	if identifier, ok := (*node).(*ast.IdentifierNode); ok {
		*names = append(*names, identifier.Value)
	}
}

func explainSyntaxError(message, formula string) string {
	const maxMessageLength = 100
	switch {
	case strings.HasSuffix(strings.TrimSpace(formula), "%"):
		return "write a percentage as a fraction, such as 0.5"
	case strings.HasSuffix(message, "EOF"):
		return "it ends too soon; is a bracket left open?"
	case strings.Contains(message, "token Identifier"), strings.Contains(message, "token Number"),
		strings.Contains(message, `Bracket("(")`), strings.HasPrefix(message, "bad number syntax"):
		return "an operator is missing here; write a product as 2 * x"
	case strings.Contains(message, `Operator(",")`):
		return "a comma is unexpected here; write a decimal as 0.5"
	}
	return fmt.Sprintf("%.*s", maxMessageLength, message)
}

// Failure is the value with which the methods of a [Translator] panic.
type Failure struct {
	Err error
	// Families is set if the cause is an operation on the players of these two families.
	Families []int
}

// CatchFailure calls f, and returns the failure with which it panics, or nil.
func CatchFailure(f func()) (failure *Failure) {
	defer func() {
		if cause := recover(); cause != nil {
			var isFailure bool
			if failure, isFailure = cause.(*Failure); !isFailure {
				panic(cause)
			}
		}
	}()
	f()
	return nil
}

// NewError returns a failure with the position of at.
func (r *Translator) NewError(at ast.Node, format string, args ...any) *Failure {
	return &Failure{Err: r.Errorf(at.Location().From, format, args...)}
}
