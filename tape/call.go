package tape

// Call records a call of plain Go, for work that is not arithmetic. In each round f reads inputs and fills
// outputs of the given shapes, which keep their contents between rounds. The call is eliminated if it has
// outputs and none is used. An error from f stops the run.
//
// f may have hidden state, so a batch with a Call has no checkpoints.
func (b *Batch) Call(inputs []*Value, shapes []Shape, f func(round int, in, out []Array) error) []*Value {
	b.hasOpaqueState = true
	return b.Apply(inputs, shapes, f)
}

// Apply is [Batch.Call] for a function whose only state is its outputs and the objects registered with
// [Batch.Remember].
func (b *Batch) Apply(inputs []*Value, shapes []Shape, f func(round int, in, out []Array) error) []*Value {
	node := b.appendValue(Value{kind: call, Shape: scalar, variability: dynamic, args: inputs})
	outputs, arrays := make([]*Value, len(shapes)), make([]Array, len(shapes))
	for i, s := range shapes {
		v := b.newLeaf(s, dynamic)
		v.kind, v.args = output, []*Value{node}
		outputs[i], arrays[i] = v, v.newArray(v.data)
		b.outputs = append(b.outputs, v.data)
	}
	node.call = func(in []Array) {
		if b.err == nil {
			b.err = f(b.currentRound, in, arrays)
		}
	}
	if len(shapes) == 0 {
		b.effects = append(b.effects, node)
	}
	return outputs
}

// Apply returns f(v) for a pure function that is safe for concurrent use. It runs in Go, between two fused loops.
func (v *Value) Apply(f func(float64) float64) *Value {
	if v.kind == literal {
		return v.batch.Number(f(v.number))
	}
	return v.batch.recordOp(Value{kind: goFunction, apply: f, Shape: v.Shape, args: []*Value{v}})
}

// applyToEntries sets each entry of out to f of that of in.
func (b *Batch) applyToEntries(f func(float64) float64, in, out Array) {
	const chunkLength = 4096 // enough work for another thread
	length := (out.Size-1)*out.Stride + out.Players*out.Width
	b.ParallelFor((length+chunkLength-1)/chunkLength, func(_, chunk int) {
		for i := chunk * chunkLength; i < min((chunk+1)*chunkLength, length); i++ {
			if i%out.Stride < out.Players*out.Width {
				out.Data[i] = f(in.Data[i])
			}
		}
	})
}

// Transform is [Batch.Call] for a pure function with one output. On constants it runs only once.
func (b *Batch) Transform(inputs []*Value, shape Shape, f func(in []Array, out Array)) *Value {
	if combineVariability(inputs...) != constant {
		return b.Apply(inputs, []Shape{shape}, func(_ int, in, out []Array) error {
			f(in, out[0])
			return nil
		})[0]
	}
	in := make([]Array, len(inputs))
	for i, input := range inputs {
		in[i] = input.Array()
	}
	result := b.newLeaf(shape, constant)
	result.isPerReplicate = true
	f(in, result.Array())
	return result
}

// PerPlayer is [Batch.Transform] for a function of one player's components, run on the batch's
// threads. The result has size components. newFunc is called once for each thread.
func (c *Crowd) PerPlayer(inputs []*Value, size int, newFunc func() func(in [][]float64, out []float64)) *Value {
	type worker struct {
		f   func(in [][]float64, out []float64)
		in  [][]float64
		out []float64
	}
	b := c.batch
	workers := make([]worker, b.WorkerCount())
	for w := range workers {
		workers[w] = worker{f: newFunc(), out: make([]float64, size)}
		for _, input := range inputs {
			workers[w].in = append(workers[w].in, make([]float64, input.Size))
		}
	}
	return b.Transform(inputs, c.Shape(size), func(in []Array, out Array) {
		b.ParallelFor(c.tileCount(), func(thread, tile int) {
			w := workers[thread]
			for p := tile * c.tileSize; p < min((tile+1)*c.tileSize, c.playerCount); p++ {
				for r := range b.ReplicateCount() {
					for i := range in {
						in[i].ReadPlayer(w.in[i], p, r)
					}
					w.f(w.in, w.out)
					out.WritePlayer(w.out, p, r)
				}
			}
		})
	})
}
