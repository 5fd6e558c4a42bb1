package tape

import "slices"

// Iterate records a loop over values that belong to no crowd, and returns their final state. step is called
// once, with values of a separate batch, and may use no other values. Each replicate iterates until its own
// shouldContinue is zero, for at most maxSteps steps.
func Iterate(initial []*Value, maxSteps int, step func(state []*Value) (next []*Value, shouldContinue *Value)) []*Value {
	outer := initial[0].batch
	options := outer.options
	options.Threads = 1
	b := NewBatch(options)
	b.target = outer.target
	vars, state, shapes := make([]*Var, len(initial)), make([]*Value, len(initial)), make([]Shape, len(initial))
	for i, v := range initial {
		vars[i], shapes[i] = b.Var(v.Size, b.Number(0)), v.Shape
		state[i] = vars[i].Get()
	}
	isActive := b.Var(1, b.Number(0))
	next, shouldContinue := step(state)
	for i, v := range vars {
		if b.width == 1 {
			v.Set(next[i])
		} else {
			v.SetWhere(isActive.Get(), next[i])
		}
	}
	isActive.SetWhere(isActive.Get(), shouldContinue)
	program, flags := b.Compile(), isActive.Array().Data
	isSet := func(flag float64) bool { return flag != 0 }
	return outer.Apply(initial, shapes, func(_ int, in, out []Array) error {
		for i, v := range vars {
			copy(v.start.data, in[i].Data)
		}
		for lane := range flags {
			flags[lane] = 1
		}
		for n := 1; n <= maxSteps && slices.ContainsFunc(flags[:options.Replicates], isSet); n++ {
			program.runRounds(n, 1)
		}
		for i, v := range vars {
			copy(out[i].Data, v.start.data)
		}
		return b.err
	})
}
