package tape

import (
	"math"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/internal/kernel/lanewise"
)

// A reducer combines items. Combining one with the identity leaves its bits unchanged.
type reducer struct {
	identity float64
	combine  func(a, b jit.Value) jit.Value
}

var (
	sumReducer = reducer{math.Copysign(0, -1), jit.Value.Add}
	maxReducer = reducer{math.Inf(-1), jit.Value.Max}
	minReducer = reducer{math.Inf(1), jit.Value.Min}
	reducers   = map[lanewise.Op]reducer{lanewise.Add: sumReducer, lanewise.Max: maxReducer}
)

// items holds a value for each of the reducers that share a pass.
type items [3]jit.Value

// The order of a reduction depends only on the number of items, so that neither the target nor the batch changes
// a sum. Items are combined pairwise, the most distant first. Beyond reductionBlock items, each block is combined
// down to jit.MaxLanes items, which are added to as many totals.
const reductionBlock = 32

// A reduction is one pass over an axis.
type reduction struct {
	*lowering
	reducers []reducer
	getItems func(at jit.Position) items
	unit     int // the items in a value: a vector's lanes if they run along the axis, or else 1
}

// laneMasks read from n lanes before its middle is the mask of the first n lanes.
var laneMasks = func() (masks [2 * jit.MaxLanes]float64) {
	for lane := range jit.MaxLanes {
		masks[lane] = math.Float64frombits(math.MaxUint64)
	}
	return masks
}()

// reduceComponents reduces count components of vectors of t's crowd.
func (l *lowering) reduceComponents(t *task, count int, reducers []reducer, getItems func(k jit.Position) items) items {
	l.isPacked = l.canPack(t)
	defer func() { l.isPacked = false }()
	return l.reduceAxis(count, l.isPacked, reducers, getItems)
}

// recordPlayerReduction reduces each component over the players of a crowd or a tile, or over a crowd's tiles.
func (l *lowering) recordPlayerReduction(t *task) {
	input := t.inputs[0]
	size, count := t.Size, input.Size/t.Size
	if t.kind == overTile {
		size, count = input.Size, l.playerCount
	} else if input.crowd != nil {
		count = input.crowd.playerCount
	}
	l.For(size, 1, count*l.parts, func(k jit.Position, _ int) {
		total := l.reduceAxis(count, l.width == 1, []reducer{reducers[t.op]}, func(at jit.Position) items {
			if input.kind == overTile {
				return items{l.Load(l.Offset(l.Offset(l.locate(input, jit.At(0)), k, count), at, 1), 1)}
			}
			l.player = at
			defer func() { l.player = jit.At(0) }()
			return items{l.load(input, k)}
		})[0]
		if t.kind == overTile {
			l.StoreUniform(l.Offset(l.Offset(l.locate(t, jit.At(0)), k, t.Size/size), l.tile, 1), total)
		} else {
			l.store(t, k, total)
		}
	})
}

// reduceAxis reduces count items. If the lanes run along the axis, every lane of a result has it.
func (l *lowering) reduceAxis(count int, isAlongLanes bool, reducers []reducer, getItems func(at jit.Position) items) items {
	r := reduction{l, reducers, getItems, 1}
	if isAlongLanes {
		r.unit = l.Lanes()
	}
	if count > reductionBlock {
		r, count = r.accumulateBlocks(count), jit.MaxLanes
	}
	totals := r.combineTree(jit.At(0), r.unit, count)
	for distance := r.unit / 2; distance > 0; distance /= 2 {
		for i, reducer := range reducers {
			totals[i] = reducer.combine(totals[i], totals[i].SwapLanes(distance))
		}
	}
	return totals
}

// accumulateBlocks records the loop over the blocks, and returns the reduction of its totals.
func (r reduction) accumulateBlocks(count int) reduction {
	var totals [jit.MaxLanes][len(items{})]scratch
	for first := 0; first < jit.MaxLanes; first += r.unit {
		for i, reducer := range r.reducers {
			totals[first][i] = r.newScratch(jit.Constant(reducer.identity))
		}
	}
	cost := 2 * reductionBlock / r.unit * r.parts * len(r.reducers) * len(r.reducers)
	r.For(count, reductionBlock, cost, func(block jit.Position, count int) {
		for first := 0; first < min(count, jit.MaxLanes); first += r.unit {
			partial := r.combineTree(block.Plus(first), jit.MaxLanes, count-first)
			for i, reducer := range r.reducers {
				totals[first][i].set(reducer.combine(totals[first][i].get(), partial[i]))
			}
		}
	})
	r.getItems = func(at jit.Position) (loaded items) {
		first, _ := at.Constant()
		for i := range r.reducers {
			loaded[i] = totals[first][i].get()
		}
		return loaded
	}
	return r
}

// combineTree combines the values at first and at every multiple of step after it, within count items.
func (r reduction) combineTree(first jit.Position, step, count int) items {
	if step >= count {
		leaves := r.getItems(first)
		for i := 0; count < r.unit && i < len(r.reducers); i++ {
			leaves[i] = r.Load(r.Buffer(laneMasks[:]).Plus(jit.MaxLanes-count), 1).Blend(leaves[i], jit.Constant(r.reducers[i].identity))
		}
		return leaves
	}
	even, odd := r.combineTree(first, 2*step, count), r.combineTree(first.Plus(step), 2*step, count-step)
	for i, reducer := range r.reducers {
		even[i] = reducer.combine(even[i], odd[i])
	}
	return even
}
