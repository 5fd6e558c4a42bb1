package tape

import "example.com/settle.git/internal/kernel/jit"

// A runner runs one step for some rounds, the first of which is at cursor in the [roundTable]. Only a program's
// single kernel gets more than one round.
type runner func(cursor, rounds int)

func newProgram(b *Batch, steps []step) *Program {
	p := &Program{batch: b}
	for _, stages := range steps {
		switch first := stages[0]; {
		case first.runsInGo():
			p.steps = append(p.steps, b.newGoStep(first.groups[0].tasks[0]))
		case first.isTiled():
			p.steps = append(p.steps, p.newTiledStep(first))
		default:
			p.isOneKernel = len(steps) == 1
			p.steps = append(p.steps, p.newKernelStep(stages))
		}
	}
	return p
}

// newKernelStep returns the runner of stages that are not tiled. It can skip columns of replicates if the program first runs
// under [Batch.RunOnReplicates], and has no step in Go, which may read every lane. Otherwise the kernel loops over the
// columns within each round, so that their latencies overlap.
func (p *Program) newKernelStep(stages []*stage) runner {
	b := p.batch
	columnLanes := b.countColumnLanes()
	if !p.isOneKernel || b.isColumnSelected == nil || columnLanes == b.width {
		return jit.Build(b.target, func(builder *jit.Builder, cursor jit.Position) {
			const neverUnrolled = 1 << 20
			l := newLowering(builder, p)
			l.For(b.width, columnLanes, neverUnrolled, func(column jit.Position, _ int) { l.recordStages(stages, cursor, column) })
		}).Run
	}
	kernel := jit.Build(b.target, func(builder *jit.Builder, cursor jit.Position) {
		newLowering(builder, p).recordStages(stages, cursor, builder.Parameter())
	})
	return func(cursor, rounds int) {
		for column := range b.width / columnLanes {
			if b.isColumnSelected == nil || b.isColumnSelected[column] {
				kernel.SetParameter(column * columnLanes)
				kernel.Run(cursor, rounds)
			}
		}
	}
}

func (b *Batch) newGoStep(t *task) runner {
	in, out, v := make([]Array, len(t.inputs)), t.newArray(t.memory), t.Value
	for i, input := range t.inputs {
		in[i] = input.newArray(input.getMemory())
	}
	switch t.kind {
	case call:
		return func(_, _ int) { v.call(in) }
	case goFunction:
		return func(_, _ int) { b.applyToEntries(v.apply, in[0], out) }
	}
	return func(_, _ int) { v.matrix.multiplyLong(in[0], out) }
}

// newTiledStep divides a crowd's tiles among the threads. Successive steps alternate their direction, so that each
// starts with the players that are still in the cache.
func (p *Program) newTiledStep(s *stage) runner {
	const minTilesPerWorker, tilesPerChunk = 4, 8
	b, tileSize := p.batch, s.crowd.tileSize
	buildKernel := func(playerCount int) *jit.Kernel {
		return jit.Build(b.target, func(builder *jit.Builder, tile jit.Position) {
			newLowering(builder, p).recordTiledStage(s, tile, playerCount)
		})
	}
	tileCount, kernels := s.crowd.playerCount/tileSize, []*jit.Kernel{buildKernel(tileSize)}
	for len(kernels) < min(b.pool.size, tileCount/minTilesPerWorker) {
		kernels = append(kernels, kernels[0].Clone())
	}
	var lastTile *jit.Kernel // if it is shorter
	if rest := s.crowd.playerCount % tileSize; rest > 0 {
		lastTile = buildKernel(rest)
	}
	var cursor int
	job := func(worker int) {
		if worker >= len(kernels) {
			return
		}
		first, end := worker*tileCount/len(kernels), (worker+1)*tileCount/len(kernels)
		kernels[worker].SetParameter(cursor)
		for done := 0; done < end-first; done += tilesPerChunk {
			if count := min(tilesPerChunk, end-first-done); b.isReversePass {
				kernels[worker].Run(end-done-count, count)
			} else {
				kernels[worker].Run(first+done, count)
			}
		}
		if worker == 0 && lastTile != nil {
			lastTile.SetParameter(cursor)
			lastTile.Run(tileCount, 1)
		}
	}
	return func(roundCursor, _ int) {
		if cursor, b.isReversePass = roundCursor, !b.isReversePass; len(kernels) == 1 {
			job(0)
		} else {
			b.pool.runOnAll(job)
		}
	}
}
