package formula

import (
	"fmt"
	"math"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// An inputRecorder records the value of a node that the language has no operation for, given those of its arguments.
type inputRecorder func(e *evaluator, args []*tape.Value) *tape.Value

func (c *compiler) newInput(size int, record inputRecorder, args ...*symbolic.Node) *symbolic.Node {
	c.inputs = append(c.inputs, record)
	return c.graph.InternLeaf(symbolic.Node{Op: symbolic.Input, Index: len(c.inputs) - 1, Args: args, Size: size, Family: symbolic.Shared, Dependencies: symbolic.OnActions})
}

// broadcastNode returns n as a vector. Unlike a [symbolic.Repeat], its sum is not folded to a product, which would count
// unused slots.
func (c *compiler) broadcastNode(n *symbolic.Node, size int) *symbolic.Node {
	if n.Size == size {
		return n
	}
	return c.newInput(size, func(_ *evaluator, x []*tape.Value) *tape.Value { return x[0] }, n)
}

func (c *compiler) projectNode(n *symbolic.Node) *symbolic.Node {
	projected := c.newInput(c.size, func(e *evaluator, x []*tape.Value) *tape.Value { return e.seat.Set.Nearest(e.fillUnusedSlots(x[0], 0)) }, n)
	c.isFeasible[projected] = true
	return projected
}

// saveWithDecision returns the value that n, a node of decide, had in the decision that earned the feedback.
func (c *compiler) saveWithDecision(n *symbolic.Node) *symbolic.Node {
	// A rule that runs a learner in each state carries only vectors of the action's size, and broadcasts a scalar to one.
	if n.Size != 1 && n.Size != c.size {
		components := make([]*symbolic.Node, n.Size)
		for k := range components {
			components[k] = c.saveWithDecision(c.graph.Component(n, k))
		}
		return c.graph.Concat(components...)
	}
	index := len(c.memo)
	c.memo = append(c.memo, n)
	return c.newInput(n.Size, func(e *evaluator, _ []*tape.Value) *tape.Value { return e.savedValues[index].Slice(0, n.Size) })
}

// getBuiltin returns the value of one of setNames or feedbackNames.
func (c *compiler) getBuiltin(name string) *symbolic.Node {
	if c.builtins[name] == nil {
		c.builtins[name] = c.newBuiltin(name)
		c.isFeasible[c.builtins[name]] = name == "start"
	}
	return c.builtins[name]
}

func (c *compiler) newBuiltin(name string) *symbolic.Node {
	newLeaf := func(size int, record func(e *evaluator) *tape.Value) *symbolic.Node {
		return c.newInput(size, func(e *evaluator, _ []*tape.Value) *tape.Value { return record(e) })
	}
	switch name {
	case "start":
		return newLeaf(c.size, func(e *evaluator) *tape.Value { return e.seat.Start })
	case "low":
		return newLeaf(c.size, func(e *evaluator) *tape.Value { low, _ := e.seat.Set.Bounds(); return low })
	case "high":
		return newLeaf(c.size, func(e *evaluator) *tape.Value { _, high := e.seat.Set.Bounds(); return high })
	case "size":
		if !c.hasUnusedSlots {
			return c.graph.Number(float64(c.size))
		}
		return newLeaf(1, func(e *evaluator) *tape.Value { return e.available.Repeat(c.size).SumComponents() })
	case "gradient":
		return newLeaf(c.size, (*evaluator).recordGradient)
	case "payoff":
		return newLeaf(1, func(e *evaluator) *tape.Value { return e.outcome.Signal })
	case "choice":
		return newLeaf(c.size, func(e *evaluator) *tape.Value { return e.outcome.Choice.OneHot(c.size) })
	case "probability":
		return newLeaf(1, func(e *evaluator) *tape.Value { return e.outcome.Probability })
	case "reception":
		return newLeaf(1, func(e *evaluator) *tape.Value { return e.outcome.Reception })
	case "delay":
		round := newLeaf(1, func(e *evaluator) *tape.Value { return e.batch.Round() })
		return c.graph.Apply(symbolic.Sub, round, c.saveWithDecision(round))
	default: // update_count
		c.usesUpdateCount = true
		return newLeaf(1, func(e *evaluator) *tape.Value { return e.updateCount.Get() })
	}
}

// listFunctions returns the functions that learners add to the language, or replace in it.
func (r *translator) listFunctions() map[string]language.Function {
	unary := func(translate func(at ast.Node, x *symbolic.Node) *symbolic.Node) language.Function {
		return language.Function{MinArgs: 1, MaxArgs: 1, Translate: func(at ast.Node, args []ast.Node) *symbolic.Node { return translate(at, r.TranslateNode(args[0])) }}
	}
	return map[string]language.Function{
		"project": unary(func(at ast.Node, x *symbolic.Node) *symbolic.Node { return r.projectNode(r.requireActionSize(at, x)) }),
		"tangent": unary(r.translateTangent),
		"softmax": unary(r.newDistributionFunction(func(lag *tape.Value) *tape.Value { return lag.Exp() })),
		"argmax":  unary(r.newDistributionFunction(func(lag *tape.Value) *tape.Value { return lag.Equal(lag.Batch().Number(0)) })),
		"sum":     unary(func(_ ast.Node, x *symbolic.Node) *symbolic.Node { return r.SumComponents(x) }),
		"mean":    unary(r.translateMean),
		"norm": unary(func(_ ast.Node, x *symbolic.Node) *symbolic.Node {
			return r.Apply(symbolic.Sqrt, r.SumComponents(r.Apply(symbolic.Mul, x, x)))
		}),
		"sign": unary(func(_ ast.Node, x *symbolic.Node) *symbolic.Node {
			return r.Apply(symbolic.Sub, r.Apply(symbolic.Less, r.Number(0), x), r.Apply(symbolic.Less, x, r.Number(0)))
		}),
		"max":     r.newExtremumFunction(symbolic.Max, 1),
		"min":     r.newExtremumFunction(symbolic.Min, -1),
		"normal":  r.newDrawFunction(func(_ *evaluator, draws tape.Draws) *tape.Value { return draws.Normal() }),
		"uniform": r.newDrawFunction(func(_ *evaluator, draws tape.Draws) *tape.Value { return draws.Uniform() }),
		"sphere":  r.newDrawFunction(recordSphereDraw),
	}
}

// requireActionSize returns x as a vector with a component for each of the action's.
func (r *translator) requireActionSize(at ast.Node, x *symbolic.Node) *symbolic.Node {
	if x.Size != 1 && x.Size != r.size {
		panic(r.NewError(at, "in %s, the argument has %d numbers, and the player chooses %d", r.Description, x.Size, r.size))
	}
	return r.broadcastNode(x, r.size)
}

func (r *translator) translateTangent(at ast.Node, x *symbolic.Node) *symbolic.Node {
	return r.newInput(r.size, func(e *evaluator, x []*tape.Value) *tape.Value {
		return e.seat.Set.ProjectTangent(e.fillUnusedSlots(x[0], 0))
	}, r.requireActionSize(at, x))
}

func (r *translator) translateMean(_ ast.Node, x *symbolic.Node) *symbolic.Node {
	count := r.Number(float64(x.Size))
	if x.Size == r.size {
		count = r.getBuiltin("size")
	}
	return r.Apply(symbolic.Div, r.SumComponents(x), count)
}

// newDistributionFunction makes a function whose result is proportional to the weights of its argument's components,
// given their lags behind the largest. A single number stands for equal components.
func (r *translator) newDistributionFunction(recordWeights func(lag *tape.Value) *tape.Value) func(ast.Node, *symbolic.Node) *symbolic.Node {
	return func(_ ast.Node, scores *symbolic.Node) *symbolic.Node {
		if scores.Size == 1 {
			scores = r.broadcastNode(scores, r.size)
		}
		return r.newInput(scores.Size, func(e *evaluator, x []*tape.Value) *tape.Value {
			weights := e.fillUnusedSlots(recordWeights(x[0].Sub(e.recordMaxComponent(x[0]))), 0)
			return weights.Mul(weights.SumComponents().Reciprocal())
		}, scores)
	}
}

// newExtremumFunction makes max, with a sign of 1, or min, with -1. They are elementwise, and with one argument they
// range over its components.
func (r *translator) newExtremumFunction(op symbolic.Op, sign float64) language.Function {
	return language.Function{MinArgs: 1, MaxArgs: language.MaxVectorSize, Translate: func(at ast.Node, args []ast.Node) *symbolic.Node {
		if len(args) > 1 {
			return r.TranslateExtremum(at, op, args)
		}
		return r.newInput(1, func(e *evaluator, x []*tape.Value) *tape.Value {
			return e.recordMaxComponent(x[0].Times(sign)).Times(sign)
		}, r.TranslateNode(args[0]))
	}}
}

// newDrawFunction makes a function that draws a vector of the action's size, or of the size in its argument. Each call
// in a rule is independent of the others.
func (r *translator) newDrawFunction(sample func(*evaluator, tape.Draws) *tape.Value) language.Function {
	return language.Function{MaxArgs: 1, Translate: func(at ast.Node, args []ast.Node) *symbolic.Node {
		if r.section != decideSection && r.section != updateSection {
			panic(r.NewError(at, "%s has a random draw, which only decide and update may have; for random initial actions, set start: random", r.Description))
		}
		size := r.size
		if len(args) > 0 {
			size = r.translateDrawSize(args[0])
		}
		r.drawCounts[r.Description]++
		purpose := fmt.Sprint("learner ", r.section, " ", r.name, " ", r.drawCounts[r.Description])
		draw := r.newInput(size, func(e *evaluator, _ []*tape.Value) *tape.Value {
			return sample(e, e.seat.Set.Crowd.Draws(purpose, size))
		})
		if r.section == updateSection { // so that two messages that arrive in one round have different draws
			return r.saveWithDecision(draw)
		}
		return draw
	}}
}

func (r *translator) translateDrawSize(arg ast.Node) int {
	n := r.TranslateNode(arg)
	if n == r.getBuiltin("size") {
		return r.size
	}
	if n.Op != symbolic.Number || n.Number != math.Floor(n.Number) || n.Number < 1 || n.Number > language.MaxVectorSize {
		panic(r.NewError(arg, "in %s, the argument of a draw is its number of components, a constant from 1 to %d; scale and shift the result, as in 0.1 * normal()", r.Description, language.MaxVectorSize))
	}
	return int(n.Number)
}

// recordSphereDraw records a uniform point of the unit sphere.
func recordSphereDraw(e *evaluator, draws tape.Draws) *tape.Value {
	direction := e.fillUnusedSlots(draws.Normal(), 0)
	if direction.Size == 1 {
		return draws.Bernoulli(e.batch.Number(0.5)).Times(2).Plus(-1)
	}
	return direction.Mul(direction.Dot(direction).MaxScalar(space.MinDivisor).Sqrt().Reciprocal())
}
