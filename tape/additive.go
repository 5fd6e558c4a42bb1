package tape

import (
	"slices"

	"example.com/settle.git/internal/kernel/lanewise"
)

// IsAdditive reports whether recording update for two messages in turn has the same effect, up to rounding, as
// recording it once for their sum. That holds if each variable that it sets either gains a linear function of the
// message, or is computed from such variables. The assignments of update are undone.
func (c *Crowd) IsAdditive(size int, update func(message *Value)) bool {
	b := c.batch
	vars, assignedCount, effectCount := b.vars, len(b.assignedVars), len(b.effects)
	before := make([]*Value, len(vars))
	for i, v := range vars {
		before[i] = v.current
	}
	message := b.appendValue(Value{kind: stored, Shape: c.Shape(size), variability: dynamic})
	update(message)

	a, after := additivity{message: {isLinear: true}}, map[*Value]*Value{}
	isAdditive := len(b.effects) == effectCount && len(b.vars) == len(vars)
	for i, v := range vars {
		if v.current != before[i] {
			isAdditive = isAdditive && after[before[i]] == nil
			a[before[i]], after[before[i]], v.current = dependence{base: before[i]}, v.current, before[i]
		}
	}
	b.assignedVars, b.effects = b.assignedVars[:assignedCount], b.effects[:effectCount]

	// With the sums taken as given, every next value must be independent of the message and of the old state.
	given := additivity{message: {isLinear: true}}
	for old := range after {
		given[old] = dependence{isOther: true}
	}
	for old, next := range after {
		if a.classify(next).base == old {
			given[next] = dependence{}
		}
	}
	for _, next := range after {
		isAdditive = isAdditive && given.classify(next) == dependence{}
	}
	return isAdditive
}

// A dependence is how a value depends on the message and on the old state. The zero value is not at all.
type dependence struct {
	isLinear bool   // in the message alone
	base     *Value // it is this old value, plus a linear function of the message
	isOther  bool
}

// additivity holds the values that have been classified.
type additivity map[*Value]dependence

func (a additivity) classify(v *Value) dependence {
	d, isKnown := a[v]
	if !isKnown {
		args := make([]dependence, len(v.args))
		for i, arg := range v.args {
			args[i] = a.classify(arg)
		}
		d = combineDependences(v, args)
		a[v] = d
	}
	return d
}

func combineDependences(v *Value, args []dependence) dependence {
	independent, linear, other := dependence{}, dependence{isLinear: true}, dependence{isOther: true}
	multiply := func(x, y dependence) dependence {
		if x == independent && y == linear || x == linear && y == independent {
			return linear
		}
		return other
	}
	add := func(x, y dependence) dependence {
		if y == linear && x != independent {
			return x
		}
		return other
	}
	switch isElementwise := v.kind == elementwise; {
	case v.kind == call:
		return other
	case !slices.ContainsFunc(args, func(d dependence) bool { return d != independent }):
		return independent
	case isElementwise && v.op == lanewise.Mul, isElementwise && v.op == lanewise.Div && args[1] == independent:
		return multiply(args[0], args[1])
	case isElementwise && v.op == lanewise.MulAdd:
		return add(args[2], multiply(args[0], args[1]))
	case isElementwise && v.op == lanewise.Add && args[0] == linear:
		return add(args[1], args[0])
	case isElementwise && (v.op == lanewise.Add || v.op == lanewise.Sub):
		return add(args[0], args[1])
	case isElementwise && v.op == lanewise.Copy:
		return args[0]
	case v.kind == overComponents && v.op == lanewise.Add:
		return multiply(args[0], independent)
	}
	return other
}
