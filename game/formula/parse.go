package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
)

// A translator adds a game's names and functions to those of the language. Its methods panic with a
// [*language.Failure].
type translator struct {
	*language.Translator
	scope *scope
	// isInOtherFamily is true if scope is that of another family, inside a sum over it.
	isInOtherFamily bool
}

func parseFormula(s *scope, text Text, description string) (*symbolic.Node, error) {
	return parseWithRootFunction(s, text, description, (*translator).TranslateNode)
}

func parseWithRootFunction(s *scope, text Text, description string, root func(*translator, ast.Node) *symbolic.Node) (*symbolic.Node, error) {
	r, functions := &translator{scope: s}, map[string]language.Function{}
	for name, f := range listFunctions() {
		translate := func(at ast.Node, args []ast.Node) *symbolic.Node { return f.translate(r, at, args) }
		functions[name] = language.Function{MinArgs: f.minArgs, MaxArgs: f.maxArgs, Translate: translate}
	}
	r.Translator = language.NewTranslator(s.game.graph, language.Formula{Source: text.Source, Description: description, Errorf: text.errorf}, language.Scope{
		ResolveName: r.resolveName, ListNames: s.listVisibleNames, Functions: functions,
		LookupMatrix: r.lookupMatrix, ResolveQualifiedName: r.resolveQualifiedName,
		GetFamilyName: func(family int) string { return s.game.groups[family].Name },
	})
	return r.Translate(func(syntax ast.Node) *symbolic.Node { return root(r, syntax) })
}

// resolveName returns nil if the game does not define x.
func (r *translator) resolveName(x *ast.IdentifierNode) *symbolic.Node {
	found := r.scope.lookupName(x.Value)
	switch {
	case found == nil:
		return nil
	case x.Value == "t":
		panic(r.NewError(x, `"t" is both the round and a column of a table; rename the column`))
	case len(found) > 1:
		panic(r.NewError(x, "%s in %s belongs to several players; say whose, as in %s.%s", source.QuoteTruncated(x.Value), r.Description, found[0].scope.group.Name, x.Value))
	}
	return r.resolveBinding(x, found[0])
}

func (r *translator) resolveBinding(at ast.Node, b *binding) *symbolic.Node {
	if err := b.compileValue(); err != nil {
		panic(&language.Failure{Err: err})
	}
	if b.matrix != nil {
		panic(r.NewError(at, "%s is a matrix; use it as dot(%[2]s, x), or take a row with %[2]s[0]", source.QuoteTruncated(b.Name.Source), b.Name.Source))
	}
	return b.node
}

// lookupMatrix returns the rows of the matrix with the given name, or nil.
func (r *translator) lookupMatrix(name string) []*symbolic.Node {
	if found := r.scope.lookupName(name); len(found) == 1 && found[0].compileValue() == nil {
		return found[0].matrix
	}
	return nil
}

// resolveQualifiedName translates player.x, a name of another group.
func (r *translator) resolveQualifiedName(x *ast.MemberNode, name string) *symbolic.Node {
	owner, _ := x.Node.(*ast.IdentifierNode)
	i := slices.IndexFunc(r.scope.game.groups, func(p *group) bool { return owner != nil && p.Name == owner.Value })
	if i < 0 || r.scope.game.groups[i].scope.lookupLocal(name) == nil {
		panic(r.NewError(x, "in %s, a dot must stand between a player's name and one of its actions or parameters", r.Description))
	}
	return r.resolveBinding(x, r.scope.game.groups[i].scope.lookupLocal(name))
}
