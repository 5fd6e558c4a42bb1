package language

import (
	"math"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
)

// Scope supplies the names and functions that are not part of the language itself. Its functions report
// an error by panicking with a [*Failure]. Only the first two are required.
type Scope struct {
	// ResolveName returns the value of a name, or nil if the scope does not define it.
	ResolveName func(name *ast.IdentifierNode) *symbolic.Node
	// ListNames lists the names that ResolveName defines, for suggestions.
	ListNames func() []string
	Functions map[string]Function
	// LookupMatrix returns the rows of the matrix with the given name, or nil.
	LookupMatrix func(name string) []*symbolic.Node
	// ResolveQualifiedName returns the value of owner.name.
	ResolveQualifiedName func(at *ast.MemberNode, name string) *symbolic.Node
	// GetFamilyName returns the name of a family of players. It is required if there can be several.
	GetFamilyName func(family int) string
	// InfersSizes accepts a scalar as a vector of any size in an index and in dot, since its size is not yet known.
	InfersSizes bool
}

// A Translator converts one formula's syntax tree to an expression. Except for [Translator.Translate], its
// methods panic with a [*Failure].
type Translator struct {
	*symbolic.Graph
	Formula
	names Scope
	lets  map[string]*symbolic.Node
}

// NewTranslator returns a translator that adds the nodes of formula to graph.
func NewTranslator(graph *symbolic.Graph, formula Formula, scope Scope) *Translator {
	return &Translator{Graph: graph, Formula: formula, names: scope, lets: map[string]*symbolic.Node{}}
}

// TranslateNode returns the expression of a syntax tree.
func (r *Translator) TranslateNode(syntax ast.Node) *symbolic.Node {
	if r.Len() > maxNodes {
		panic(r.NewError(syntax, "the formulas have more than %d operations", maxNodes))
	}
	switch x := syntax.(type) {
	case *ast.IntegerNode:
		return r.Number(float64(x.Value))
	case *ast.FloatNode:
		return r.Number(x.Value)
	case *ast.IdentifierNode:
		return r.translateName(x)
	case *ast.UnaryNode:
		return r.translateUnary(x)
	case *ast.BinaryNode:
		return r.translateBinary(x)
	case *ast.BuiltinNode:
		return r.translateCall(x, x.Name, x.Arguments)
	case *ast.CallNode:
		if callee, ok := x.Callee.(*ast.IdentifierNode); ok {
			return r.translateCall(callee, callee.Value, x.Arguments)
		}
	case *ast.MemberNode:
		return r.translateMember(x)
	case *ast.ArrayNode:
		return r.translateList(x)
	case *ast.VariableDeclaratorNode:
		value, outer := r.TranslateNode(x.Value), r.lets[x.Name]
		r.lets[x.Name] = value
		defer func() { r.lets[x.Name] = outer }()
		return r.TranslateNode(x.Expr)
	}
	panic(r.NewError(syntax, "%s has something here that formulas do not have", r.Description))
}

// TranslateNodes returns the expression of each syntax tree.
func (r *Translator) TranslateNodes(syntax []ast.Node) []*symbolic.Node {
	nodes := make([]*symbolic.Node, len(syntax))
	for i, x := range syntax {
		nodes[i] = r.TranslateNode(x)
	}
	return nodes
}

func (r *Translator) translateName(x *ast.IdentifierNode) *symbolic.Node {
	if n := r.lets[x.Value]; n != nil {
		return n
	}
	if n := r.names.ResolveName(x); n != nil {
		return n
	}
	switch x.Value {
	case "t":
		return r.InternLeaf(symbolic.Node{Op: symbolic.Round, Size: 1, Family: symbolic.Shared, Dependencies: symbolic.OnRound})
	case "pi":
		return r.Number(math.Pi)
	case "inf":
		return r.Number(math.Inf(1))
	}
	panic(r.NewError(x, "unknown name %s in %s%s", source.QuoteTruncated(x.Value), r.Description, source.FormatSuggestion(x.Value, r.names.ListNames())))
}

// lookupMatrix returns the rows of the matrix that x names, or nil.
func (r *Translator) lookupMatrix(x ast.Node) []*symbolic.Node {
	if name, ok := x.(*ast.IdentifierNode); ok && r.lets[name.Value] == nil && r.names.LookupMatrix != nil {
		return r.names.LookupMatrix(name.Value)
	}
	return nil
}

// translateMember translates x[k], a component, and owner.x, a qualified name.
func (r *Translator) translateMember(x *ast.MemberNode) *symbolic.Node {
	if name, dotted := x.Property.(*ast.StringNode); dotted {
		if r.names.ResolveQualifiedName == nil {
			panic(r.NewError(x, "%s has a dot after a name; write a component as x[0]", r.Description))
		}
		return r.names.ResolveQualifiedName(x, name.Value)
	}
	index := func(size int) int {
		k := r.TranslateNode(x.Property)
		if k.Op != symbolic.Number || k.Number != math.Floor(k.Number) || k.Number < 0 || k.Number >= float64(size) {
			panic(r.NewError(x.Property, "in %s, this index must be a constant from 0 to %d; it counts components, not players", r.Description, size-1))
		}
		return int(k.Number)
	}
	if rows := r.lookupMatrix(x.Node); rows != nil {
		return rows[index(len(rows))]
	}
	vector := r.TranslateNode(x.Node)
	if vector.Size == 1 && r.names.InfersSizes {
		return vector
	}
	return r.Component(vector, index(vector.Size))
}

func (r *Translator) translateList(x *ast.ArrayNode) *symbolic.Node {
	components := r.TranslateNodes(x.Nodes)
	if size := r.CheckBroadcast(x, components...); size > 1 || len(components) == 0 || len(components) > MaxVectorSize {
		panic(r.NewError(x, "in %s, a list must have from 1 to %d entries, each a single number", r.Description, MaxVectorSize))
	}
	return r.Concat(components...)
}

// CheckBroadcast checks that some nodes can be combined elementwise, and returns the size of the result.
func (r *Translator) CheckBroadcast(at ast.Node, args ...*symbolic.Node) int {
	size, _, conflict := symbolic.ComputeBroadcastShape(args...)
	if conflict == nil {
		return size
	}
	if a, b := conflict[0].Size, conflict[1].Size; a != b && a > 1 && b > 1 {
		panic(r.NewError(at, "%s combines vectors of %d and %d numbers", r.Description, a, b))
	}
	a, b := conflict[0].Family, conflict[1].Family
	failure := r.NewError(at, "%s combines the players of %s with those of %s; put one part in sum(…) or mean(…)", r.Description, source.QuoteTruncated(r.names.GetFamilyName(a)), source.QuoteTruncated(r.names.GetFamilyName(b)))
	failure.Families = []int{a, b}
	panic(failure)
}

// ApplyWithBroadcastCheck returns an elementwise operation, after [Translator.CheckBroadcast].
func (r *Translator) ApplyWithBroadcastCheck(at ast.Node, op symbolic.Op, args ...*symbolic.Node) *symbolic.Node {
	r.CheckBroadcast(at, args...)
	return r.Apply(op, args...)
}

func (r *Translator) negateCondition(n *symbolic.Node) *symbolic.Node {
	return r.Apply(symbolic.Equal, n, r.Number(0))
}

func (r *Translator) translateUnary(x *ast.UnaryNode) *symbolic.Node {
	switch operand := r.TranslateNode(x.Node); x.Operator {
	case "+":
		return operand
	case "-":
		return r.Scale(-1, operand)
	default:
		return r.negateCondition(operand)
	}
}

var operators = map[string]symbolic.Op{
	"+": symbolic.Add, "-": symbolic.Sub, "*": symbolic.Mul, "/": symbolic.Div,
	"<": symbolic.Less, "<=": symbolic.LessEqual, "==": symbolic.Equal,
}

func (r *Translator) translateBinary(x *ast.BinaryNode) *symbolic.Node {
	a, b := r.TranslateNode(x.Left), r.TranslateNode(x.Right)
	r.CheckBroadcast(x, a, b)
	switch x.Operator {
	case ">":
		return r.Apply(symbolic.Less, b, a)
	case ">=":
		return r.Apply(symbolic.LessEqual, b, a)
	case "!=":
		return r.negateCondition(r.Apply(symbolic.Equal, a, b))
	case "and", "&&":
		return r.Apply(symbolic.Where, a, r.negateCondition(r.negateCondition(b)), r.Number(0))
	case "or", "||":
		return r.Apply(symbolic.Where, a, r.Number(1), r.negateCondition(r.negateCondition(b)))
	case "^", "**":
		return r.Power(a, b)
	case "%":
		return r.Apply(symbolic.Sub, a, r.Apply(symbolic.Mul, b, r.Apply(symbolic.Floor, r.Apply(symbolic.Div, a, b))))
	}
	op, known := operators[x.Operator]
	if !known {
		panic(r.NewError(x, "%s has the operator %q, which formulas do not have", r.Description, x.Operator))
	}
	return r.Apply(op, a, b)
}
