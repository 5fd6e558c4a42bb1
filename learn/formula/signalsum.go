package formula

import (
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// SignalSum implements [learn.SignalAccumulator]. It saves the engine a check of every signal.
func (l *learner) SignalSum() *tape.Var {
	if l.signalSumIndex < 0 {
		return nil
	}
	return l.state[l.signalSumIndex]
}

// findSignalSum returns the index of a state variable that starts finite, and is never finite again after a signal that
// is not, or -1. state has the variables' values before a block. The scores of a mixed strategy may be -Inf, so it has none.
func (c *compiler) findSignalSum(state map[string]*symbolic.Node) int {
	for i, update := range c.update.stores {
		initial := c.initial.steps[i].node
		startsFinite := c.isFeasible[initial] || c.initial.steps[i].Formula == "0"
		if update == nil || c.decide.stores[i] != nil || c.isMixed || !startsFinite {
			continue
		}
		operands := listPropagatingOperands(update)
		hasSignal := slices.Contains(operands, c.builtins["gradient"]) || slices.Contains(operands, c.builtins["payoff"])
		if hasSignal && slices.Contains(operands, state[c.spec.State[i].Name]) {
			return i
		}
	}
	return -1
}

// listPropagatingOperands returns nodes that make root non-finite if they are.
func listPropagatingOperands(root *symbolic.Node) []*symbolic.Node {
	operands := []*symbolic.Node{root}
	for i := 0; i < len(operands); i++ {
		var args []*symbolic.Node
		switch n := operands[i]; n.Op {
		case symbolic.Add, symbolic.Sub, symbolic.Mul:
			args = n.Args
		case symbolic.Div:
			args = n.Args[:1]
		}
		for _, arg := range args {
			if !slices.Contains(operands, arg) {
				operands = append(operands, arg)
			}
		}
	}
	return operands
}
