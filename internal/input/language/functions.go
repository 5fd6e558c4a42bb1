package language

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
)

// Function is a function that a [Scope] adds to the language. It takes from MinArgs to MaxArgs arguments.
type Function struct {
	MinArgs, MaxArgs int
	Translate        func(at ast.Node, args []ast.Node) *symbolic.Node
}

// A function of the language itself takes from minArgs to maxArgs arguments.
type function struct {
	minArgs, maxArgs int
	translate        func(r *Translator, at ast.Node, args []ast.Node) *symbolic.Node
}

func listFunctions() map[string]function {
	return map[string]function{
		"abs": newElementwiseFunction(symbolic.Abs, 1), "sqrt": newElementwiseFunction(symbolic.Sqrt, 1), "floor": newElementwiseFunction(symbolic.Floor, 1),
		"exp": newElementwiseFunction(symbolic.Exp, 1), "log": newElementwiseFunction(symbolic.Log, 1), "ln": newElementwiseFunction(symbolic.Log, 1),
		"sin": newElementwiseFunction(symbolic.Sin, 1), "cos": newElementwiseFunction(symbolic.Cos, 1), "tanh": newElementwiseFunction(symbolic.Tanh, 1),
		"pow": {2, 2, (*Translator).translatePower}, "where": newElementwiseFunction(symbolic.Where, 3),
		"min": newExtremumFunction(symbolic.Min), "max": newExtremumFunction(symbolic.Max),
		"log2": newLogarithmFunction(2), "log10": newLogarithmFunction(10),
		"clip": {3, 3, (*Translator).translateClip},
		"total": {1, 1, func(r *Translator, _ ast.Node, args []ast.Node) *symbolic.Node {
			return r.SumComponents(r.TranslateNode(args[0]))
		}},
		"dot": {2, 2, (*Translator).translateDot},
	}
}

func (r *Translator) translateCall(at ast.Node, name string, args []ast.Node) *symbolic.Node {
	all := listFunctions()
	for name, added := range r.names.Functions {
		all[name] = function{added.MinArgs, added.MaxArgs, func(_ *Translator, at ast.Node, args []ast.Node) *symbolic.Node { return added.Translate(at, args) }}
	}
	f, known := all[name]
	switch {
	case !known && slices.Contains(r.names.ListNames(), name):
		panic(r.NewError(at, "%s in %s is not a function; write a product as %s * (…)", source.QuoteTruncated(name), r.Description, name))
	case !known:
		panic(r.NewError(at, "unknown function %s in %s%s", source.QuoteTruncated(name), r.Description, source.FormatSuggestion(name, slices.Sorted(maps.Keys(all)))))
	case len(args) < f.minArgs:
		panic(r.NewError(at, "%s(…) in %s needs %d arguments, and has %d", name, r.Description, f.minArgs, len(args)))
	case len(args) > f.maxArgs:
		panic(r.NewError(at, "%s(…) in %s has %d arguments, and takes %d", name, r.Description, len(args), f.maxArgs))
	}
	return f.translate(r, at, args)
}

func newElementwiseFunction(op symbolic.Op, arity int) function {
	return function{arity, arity, func(r *Translator, at ast.Node, args []ast.Node) *symbolic.Node {
		return r.ApplyWithBroadcastCheck(at, op, r.TranslateNodes(args)...)
	}}
}

func newExtremumFunction(op symbolic.Op) function {
	return function{2, MaxVectorSize, func(r *Translator, at ast.Node, args []ast.Node) *symbolic.Node {
		return r.TranslateExtremum(at, op, args)
	}}
}

// TranslateExtremum returns the elementwise minimum or maximum of args, as op says.
func (r *Translator) TranslateExtremum(at ast.Node, op symbolic.Op, args []ast.Node) *symbolic.Node {
	result := r.TranslateNode(args[0])
	for _, arg := range args[1:] {
		result = r.ApplyWithBroadcastCheck(at, op, result, r.TranslateNode(arg))
	}
	return result
}

func newLogarithmFunction(base float64) function {
	return function{1, 1, func(r *Translator, _ ast.Node, args []ast.Node) *symbolic.Node {
		return r.Logarithm(r.TranslateNode(args[0]), base)
	}}
}

func (r *Translator) translatePower(at ast.Node, args []ast.Node) *symbolic.Node {
	operands := r.TranslateNodes(args)
	r.CheckBroadcast(at, operands...)
	return r.Power(operands[0], operands[1])
}

func (r *Translator) translateClip(at ast.Node, args []ast.Node) *symbolic.Node {
	x := r.TranslateNodes(args)
	return r.ApplyWithBroadcastCheck(at, symbolic.Min, r.ApplyWithBroadcastCheck(at, symbolic.Max, x[0], x[1]), x[2])
}

// translateDot multiplies two vectors, or a matrix and a vector in either order.
func (r *Translator) translateDot(at ast.Node, args []ast.Node) *symbolic.Node {
	if rows := r.lookupMatrix(args[1]); rows != nil {
		weights, sum := r.TranslateNode(args[0]), r.Number(0)
		if weights.Size != len(rows) {
			panic(r.NewError(at, "%s multiplies %d numbers by a matrix of %d rows", r.Description, weights.Size, len(rows)))
		}
		for i, row := range rows {
			sum = r.Apply(symbolic.Add, sum, r.Apply(symbolic.Mul, r.Component(weights, i), row))
		}
		return sum
	}
	rows := slices.Clone(r.lookupMatrix(args[0]))
	if rows == nil {
		rows = r.TranslateNodes(args[:1])
	}
	vector := r.TranslateNode(args[1])
	for i, row := range rows {
		if row.Size != vector.Size && !r.names.InfersSizes {
			panic(r.NewError(at, "%s multiplies vectors of %d and %d numbers", r.Description, row.Size, vector.Size))
		}
		rows[i] = r.SumComponents(r.ApplyWithBroadcastCheck(at, symbolic.Mul, row, vector))
	}
	return r.Concat(rows...)
}
