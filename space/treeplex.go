package space

import (
	"cmp"
	"slices"

	"example.com/settle.git/tape"
)

// Treeplex is one player's infosets in a game tree with perfect recall. It is immutable.
//
// A vector over the player's actions has one of two layouts. The flat layout lists the infosets in order, each with
// its actions. The packed layout suits vector kernels: it has a [Block] for each number of actions, and then one entry
// for the empty sequence. An infoset with a single action has no packed entry, and its sequence is its parent's.
type Treeplex struct {
	// Offsets has the flat index of each infoset's first action, and then the flat size.
	Offsets []int32
	// Parents has the flat index of the player's last action before each infoset, or [NoAction].
	Parents []int32
	// Sequences has the packed index of each flat index's sequence.
	Sequences []int32
	Blocks    []Block
	// Root is the packed index of the empty sequence, which is the last.
	Root int

	levels []level // in order of depth
}

// NoAction is the flat index of the empty sequence.
const NoAction = -1

// Block holds the infosets that have ActionCount actions, in order of depth. Action a of its infoset i has the packed
// index Offset + a × len(Infosets) + i.
type Block struct {
	Offset, ActionCount int
	Infosets            []int32 // the index of each in the flat order
	Parents             []int32 // the packed index of each one's parent sequence
}

// A level is a range of a block's infosets of equal depth, none of which therefore precedes another.
type level struct {
	offset, stride, actionCount int // offset is the packed index of the first infoset's first action
	parents                     []int32
	depth                       int32
	block, firstLane            int // the index in Blocks, and there of the first infoset
}

// NewTreeplex returns the treeplex whose infosets have the given numbers of actions, and the given flat indices as
// parents. An infoset's parent must belong to an earlier infoset.
func NewTreeplex(actionCounts []int, parents []int32) *Treeplex {
	t := &Treeplex{Offsets: make([]int32, len(parents)+1), Parents: parents}
	var sequenceDepths, order []int32
	depths := make([]int32, len(parents))
	for i, count := range actionCounts {
		if t.Offsets[i+1] = t.Offsets[i] + int32(count); parents[i] != NoAction {
			depths[i] = sequenceDepths[parents[i]]
		}
		for range count {
			sequenceDepths = append(sequenceDepths, depths[i]+int32(min(count-1, 1)))
		}
		if count > 1 {
			order, t.Root = append(order, int32(i)), t.Root+count
		}
	}
	slices.SortFunc(order, func(i, j int32) int {
		return cmp.Or(actionCounts[i]-actionCounts[j], int(depths[i]-depths[j]), int(i-j))
	})
	t.assignSequences(order, actionCounts)
	for b, block := range t.Blocks {
		for from, to := 0, 0; from < len(block.Infosets); from = to {
			depth := depths[block.Infosets[from]]
			for to < len(block.Infosets) && depths[block.Infosets[to]] == depth {
				to++
			}
			t.levels = append(t.levels, level{block.Offset + from, len(block.Infosets), block.ActionCount, block.Parents[from:to], depth, b, from})
		}
	}
	slices.SortStableFunc(t.levels, func(a, b level) int { return int(a.depth - b.depth) })
	return t
}

// assignSequences sets Blocks and Sequences. order lists the infosets with several actions, by action count.
func (t *Treeplex) assignSequences(order []int32, actionCounts []int) {
	t.Sequences = make([]int32, t.FlatSize())
	for offset := 0; len(order) > 0; {
		count, length := actionCounts[order[0]], 0
		for length < len(order) && actionCounts[order[length]] == count {
			length++
		}
		for i, infoset := range order[:length] {
			for action := range count {
				t.Sequences[int(t.Offsets[infoset])+action] = int32(offset + action*length + i)
			}
		}
		t.Blocks = append(t.Blocks, Block{Offset: offset, ActionCount: count, Infosets: order[:length]})
		offset, order = offset+count*length, order[length:]
	}
	for i, count := range actionCounts {
		if count == 1 {
			t.Sequences[t.Offsets[i]] = t.FindSequence(t.Parents[i])
		}
	}
	for b := range t.Blocks {
		for _, infoset := range t.Blocks[b].Infosets {
			t.Blocks[b].Parents = append(t.Blocks[b].Parents, t.FindSequence(t.Parents[infoset]))
		}
	}
}

// FlatSize returns the length of a flat vector.
func (t *Treeplex) FlatSize() int { return int(t.Offsets[len(t.Parents)]) }

// PackedSize returns the length of a packed vector.
func (t *Treeplex) PackedSize() int { return t.Root + 1 }

// FindSequence returns the packed index of the sequence that ends with a flat index, which may be [NoAction].
func (t *Treeplex) FindSequence(flatIndex int32) int32 {
	if flatIndex == NoAction {
		return int32(t.Root)
	}
	return t.Sequences[flatIndex]
}

// SliceInfoset returns an infoset's part of a flat vector.
func (t *Treeplex) SliceInfoset(flat []float64, infoset int) []float64 {
	return flat[t.Offsets[infoset]:t.Offsets[infoset+1]]
}

// Pack copies flat to packed, except for the empty sequence's entry, and returns packed.
func (t *Treeplex) Pack(packed, flat []float64) []float64 {
	for _, block := range t.Blocks {
		for action := range block.ActionCount {
			row, shifted := packed[block.Offset+action*len(block.Infosets):][:len(block.Infosets)], flat[action:]
			for i, infoset := range block.Infosets {
				row[i] = shifted[t.Offsets[infoset]]
			}
		}
	}
	return packed
}

// Flatten copies packed to flat, with forcedValue for each infoset's only action, and returns flat.
func (t *Treeplex) Flatten(flat, packed []float64, forcedValue float64) []float64 {
	flat = flat[:len(t.Sequences)]
	for k, sequence := range t.Sequences {
		flat[k] = packed[sequence]
	}
	if len(flat) > t.Root {
		for i, offset := range t.Offsets[1:] {
			if offset-t.Offsets[i] == 1 {
				flat[offset-1] = forcedValue
			}
		}
	}
	return flat
}

// sliceRow returns the entries of a packed vector for one action of the level's infosets.
func (l *level) sliceRow(packed []float64, action int) []float64 {
	return packed[l.offset+action*l.stride:][:len(l.parents)]
}

// sliceBlockRow is [level.sliceRow] for the array of the level's block.
func (l *level) sliceBlockRow(block *tape.Array, action int) []float64 {
	return block.Data[l.firstLane+action*block.Stride:][:len(l.parents)]
}

// ComputePlan sets plan to the realization plan of a behavior strategy: the product of the player's own
// probabilities along each sequence. Both are packed.
func (t *Treeplex) ComputePlan(plan, strategy []float64) {
	blocks := make([]tape.Array, len(t.Blocks))
	for i, block := range t.Blocks {
		blocks[i] = tape.Array{Data: strategy[block.Offset:], Stride: len(block.Infosets)}
	}
	t.computePlanFromBlocks(plan, blocks)
}

// computePlanFromBlocks is [Treeplex.ComputePlan] for a strategy with an array for each block.
func (t *Treeplex) computePlanFromBlocks(plan []float64, strategy []tape.Array) {
	plan[t.Root] = 1
	for i := range t.levels {
		l := &t.levels[i]
		for action := 0; action < l.actionCount; action += 2 { // an odd count ends with three actions
			if action+3 == l.actionCount {
				l.multiplyThreeRows(plan, &strategy[l.block], action)
				break
			}
			l.multiplyTwoRows(plan, &strategy[l.block], action)
		}
	}
}

// multiplyTwoRows sets the plans of two actions, which share each read of a parent.
func (l *level) multiplyTwoRows(plan []float64, strategy *tape.Array, action int) {
	a, b, p, q := l.sliceRow(plan, action), l.sliceRow(plan, action+1), l.sliceBlockRow(strategy, action), l.sliceBlockRow(strategy, action+1)
	for i, parent := range l.parents {
		reach := plan[parent]
		a[i], b[i] = reach*p[i], reach*q[i]
	}
}

func (l *level) multiplyThreeRows(plan []float64, strategy *tape.Array, action int) {
	a, b, c := l.sliceRow(plan, action), l.sliceRow(plan, action+1), l.sliceRow(plan, action+2)
	p, q, r := l.sliceBlockRow(strategy, action), l.sliceBlockRow(strategy, action+1), l.sliceBlockRow(strategy, action+2)
	for i, parent := range l.parents {
		reach := plan[parent]
		a[i], b[i], c[i] = reach*p[i], reach*q[i], reach*r[i]
	}
}

// AddContinuationValues converts the utility of each sequence to its counterfactual value in place, by adding what
// strategy earns at the later infosets. The empty sequence's is then the expected payoff. values is packed, and
// strategy has an array for each block.
func (t *Treeplex) AddContinuationValues(values []float64, strategy []tape.Array) {
	for i := len(t.levels) - 1; i >= 0; i-- {
		l := &t.levels[i]
		for action := 0; action < l.actionCount; action += 2 {
			if action+3 == l.actionCount {
				l.addThreeRows(values, &strategy[l.block], action)
				break
			}
			l.addTwoRows(values, &strategy[l.block], action)
		}
	}
}

// addTwoRows adds the weighted values of two actions, which share each update of a parent.
func (l *level) addTwoRows(values []float64, strategy *tape.Array, action int) {
	a, b, p, q := l.sliceRow(values, action), l.sliceRow(values, action+1), l.sliceBlockRow(strategy, action), l.sliceBlockRow(strategy, action+1)
	for i, parent := range l.parents {
		values[parent] += float64(a[i]*p[i]) + float64(b[i]*q[i])
	}
}

func (l *level) addThreeRows(values []float64, strategy *tape.Array, action int) {
	a, b, c := l.sliceRow(values, action), l.sliceRow(values, action+1), l.sliceRow(values, action+2)
	p, q, r := l.sliceBlockRow(strategy, action), l.sliceBlockRow(strategy, action+1), l.sliceBlockRow(strategy, action+2)
	for i, parent := range l.parents {
		values[parent] += float64(a[i]*p[i]) + float64(b[i]*q[i]) + float64(c[i]*r[i])
	}
}

// AddBestValues is [Treeplex.AddContinuationValues] for a best response, and returns its payoff. It sets response to
// that pure strategy, unless response is nil. The first of several best actions is taken.
func (t *Treeplex) AddBestValues(values, response []float64) float64 {
	clear(response)
	for _, level := range slices.Backward(t.levels) {
		for i, parent := range level.parents {
			best := level.offset + i
			for k, end := best+level.stride, best+level.actionCount*level.stride; k < end; k += level.stride {
				if values[k] > values[best] {
					best = k
				}
			}
			if values[parent] += values[best]; response != nil {
				response[best] = 1
			}
		}
	}
	return values[t.Root]
}

// NormalizeWeights sets strategy to the behavior strategy that is proportional to weights at each infoset, or equal
// to fallback where they are all zero. A nil fallback is uniform. All three are packed, and may be the same vector.
func (t *Treeplex) NormalizeWeights(strategy, weights, fallback []float64) {
	for _, block := range t.Blocks {
		stride := len(block.Infosets)
		for first := block.Offset; first < block.Offset+stride; first++ {
			total, end := 0.0, first+block.ActionCount*stride
			for k := first; k < end; k += stride {
				total += weights[k]
			}
			for k := first; k < end; k += stride {
				switch {
				case total != 0:
					strategy[k] = weights[k] / total
				case fallback != nil:
					strategy[k] = fallback[k]
				default:
					strategy[k] = 1 / float64(block.ActionCount)
				}
			}
		}
	}
}
