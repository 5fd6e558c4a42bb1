package randomgame

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
)

// A point is a profile, and the component of one player's action to differentiate in.
type point struct {
	profile           [][]float64
	player, component int
}

type evaluator func(*point) dual

var unaryFunctions = map[string]func(a dual) dual{
	"abs":  func(a dual) dual { return a.max(a.negate()) },
	"sqrt": func(a dual) dual { return a.pow(0.5) },
	"exp":  func(a dual) dual { return a.applyChainRule(a.value.apply(math.Exp), a.value.apply(math.Exp)) },
	"log":  func(a dual) dual { return a.applyChainRule(a.value.apply(math.Log), a.value.pow(-1)) },
	"sin":  func(a dual) dual { return a.applyChainRule(a.value.apply(math.Sin), a.value.apply(math.Cos)) },
	"tanh": func(a dual) dual {
		value := a.value.apply(math.Tanh)
		return a.applyChainRule(value, Number{Value: 1}.Sub(value.Mul(value)))
	},
	"floor": func(a dual) dual { return dual{value: a.value.apply(math.Floor)} },
}

// binaryFunctions is keyed by function name or operator. The exponent of pow must be a constant.
var binaryFunctions = map[string]func(a, b dual) dual{
	"+":   dual.add,
	"-":   func(a, b dual) dual { return a.add(b.negate()) },
	"*":   dual.mul,
	"/":   func(a, b dual) dual { return a.mul(b.pow(-1)) },
	"pow": func(a, b dual) dual { return a.pow(b.value.Value) },
	"max": dual.max,
	"min": func(a, b dual) dual { return a.negate().max(b.negate()).negate() },
	"<": func(a, b dual) (result dual) {
		difference := b.value.Sub(a.value)
		if difference.Value > 0 {
			result.value.Value = 1
		}
		if !(math.Abs(difference.Value) > difference.Error) { // rounding decides the comparison
			result.value.Error = math.Inf(1)
		}
		return result
	},
}

func (g *Game) compileReward(player int) evaluator {
	syntax, err := parser.ParseExpr(g.Players[player].Reward)
	if err != nil {
		panic(err)
	}
	return g.compileExpression(syntax, player)
}

// compileExpression compiles syntax. In a family, the name of the action refers to that of player.
func (g *Game) compileExpression(syntax ast.Expr, player int) evaluator {
	switch x := syntax.(type) {
	case *ast.ParenExpr:
		return g.compileExpression(x.X, player)
	case *ast.BasicLit:
		constant := dual{value: Number{Value: parseLiteral(x)}}
		return func(*point) dual { return constant }
	case *ast.Ident:
		return g.compileAction(x, 0, player)
	case *ast.IndexExpr:
		return g.compileAction(x.X, int(parseLiteral(x.Index)), player)
	case *ast.UnaryExpr:
		if operand := g.compileExpression(x.X, player); x.Op == token.SUB {
			return func(p *point) dual { return operand(p).negate() }
		}
	case *ast.BinaryExpr:
		return g.compileCall(x.Op.String(), []ast.Expr{x.X, x.Y}, player)
	case *ast.CallExpr:
		return g.compileCall(types.ExprString(x.Fun), x.Args, player)
	}
	panic(fmt.Sprintf("unsupported expression %s", types.ExprString(syntax)))
}

func parseLiteral(syntax ast.Expr) float64 {
	value, err := strconv.ParseFloat(types.ExprString(syntax), 64)
	if err != nil {
		panic(err)
	}
	return value
}

func (g *Game) compileAction(name ast.Expr, component, player int) evaluator {
	if !g.IsFamily {
		player = slices.IndexFunc(g.Players, func(p Player) bool { return p.Action == types.ExprString(name) })
	}
	return func(p *point) dual {
		result := dual{value: Number{Value: p.profile[player][component]}}
		if p.player == player && p.component == component {
			result.derivative.Value = 1
		}
		return result
	}
}

func (g *Game) compileCall(name string, arguments []ast.Expr, player int) evaluator {
	var operands []evaluator
	for _, argument := range arguments {
		operands = append(operands, g.compileExpression(argument, player))
	}
	if f := unaryFunctions[name]; f != nil {
		return func(p *point) dual { return f(operands[0](p)) }
	}
	if f := binaryFunctions[name]; f != nil {
		return func(p *point) dual { return f(operands[0](p), operands[1](p)) }
	}
	switch name {
	case "where":
		return func(p *point) dual {
			condition := operands[0](p).value
			result := operands[2-int(condition.Value)](p)
			result.value.Error += condition.Error
			result.derivative.Error += condition.Error
			return result
		}
	case "sum":
		var terms []evaluator
		for member := range g.Players {
			terms = append(terms, g.compileExpression(arguments[0], member))
		}
		return func(p *point) (total dual) {
			for _, term := range terms {
				total = total.add(term(p))
			}
			return total
		}
	}
	panic(fmt.Sprintf("unsupported function %s", name))
}
