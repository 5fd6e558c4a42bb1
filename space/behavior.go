package space

import (
	"slices"

	"example.com/settle.git/tape"
)

// Behavior is the set of one player's behavior strategies in a game tree: a simplex for each infoset, in the flat
// layout of its [Treeplex]. The batch must have one replicate.
//
// It converts values between the layouts, and remembers each conversion. A learner and an arena that both work on packed
// values therefore exchange them directly, and the flat value between them is never computed.
type Behavior struct {
	Treeplex *Treeplex
	// BlockSets has a simplex for each of the treeplex's blocks, whose crowd has a lane for each infoset.
	BlockSets []*Set

	batch       *tape.Batch
	packed      map[*tape.Value]*tape.Value   // by flat value
	plans       map[*tape.Value]*tape.Value   // by packed strategy
	blockValues map[*tape.Value][]*tape.Value // by packed value
	joined      map[*tape.Value]*tape.Value   // by the value of the first block
}

// NewBehavior returns the behavior strategies on t. The infosets are numbered as a crowd's players, from firstIndex,
// in a range that no other crowd uses.
func NewBehavior(b *tape.Batch, firstIndex int, t *Treeplex) *Behavior {
	s := &Behavior{
		Treeplex: t, batch: b, packed: map[*tape.Value]*tape.Value{}, plans: map[*tape.Value]*tape.Value{},
		blockValues: map[*tape.Value][]*tape.Value{}, joined: map[*tape.Value]*tape.Value{},
	}
	for _, block := range t.Blocks {
		s.BlockSets = append(s.BlockSets, MixedStrategies(b.Crowd(firstIndex, len(block.Infosets), block.ActionCount), block.ActionCount))
		firstIndex += len(block.Infosets)
	}
	return s
}

// PackedShape returns the shape of a packed value.
func (s *Behavior) PackedShape() tape.Shape { return tape.Shape{Size: s.Treeplex.PackedSize()} }

// Pack records a flat value in the packed layout.
func (s *Behavior) Pack(flat *tape.Value) *tape.Value {
	if s.packed[flat] == nil {
		s.packed[flat] = s.batch.Transform([]*tape.Value{flat.Repeat(s.Size())}, s.PackedShape(), func(in []tape.Array, out tape.Array) {
			s.Treeplex.Pack(out.Data, in[0].Data)
		})
	}
	return s.packed[flat]
}

// Flatten records a packed value in the flat layout, with forcedValue for each infoset's only action.
func (s *Behavior) Flatten(packed *tape.Value, forcedValue float64) *tape.Value {
	flat := s.batch.Transform([]*tape.Value{packed}, tape.Shape{Size: s.Size()}, func(in []tape.Array, out tape.Array) {
		s.Treeplex.Flatten(out.Data, in[0].Data, forcedValue)
	})
	s.packed[flat] = packed
	return flat
}

// ComputePlan records the realization plan of a behavior strategy. Both are packed.
func (s *Behavior) ComputePlan(strategy *tape.Value) *tape.Value {
	if s.plans[strategy] == nil {
		s.plans[strategy] = s.batch.Transform(s.SplitBlocks(strategy), s.PackedShape(), func(in []tape.Array, out tape.Array) {
			s.Treeplex.computePlanFromBlocks(out.Data, in)
		})
	}
	return s.plans[strategy]
}

// SplitBlocks records a packed value as a value for each of BlockSets.
func (s *Behavior) SplitBlocks(packed *tape.Value) []*tape.Value {
	if s.blockValues[packed] == nil && len(s.BlockSets) > 0 {
		for i, set := range s.BlockSets {
			block := &s.Treeplex.Blocks[i]
			s.blockValues[packed] = append(s.blockValues[packed], s.batch.Transform([]*tape.Value{packed}, set.Crowd.Shape(set.Size()), func(in []tape.Array, out tape.Array) {
				copyRows(out.Data, out.Stride, in[0].Data[block.Offset:], len(block.Infosets), block)
			}))
		}
	}
	return s.blockValues[packed]
}

// JoinBlocks is the inverse of [Behavior.SplitBlocks]. A scalar is broadcast to all actions of its infoset.
func (s *Behavior) JoinBlocks(values []*tape.Value) *tape.Value {
	if len(values) == 0 {
		return s.batch.Number(0)
	}
	inputs := make([]*tape.Value, len(values))
	for i, set := range s.BlockSets {
		inputs[i] = set.Crowd.Broadcast(values[i], set.Size())
	}
	if packed := s.joined[inputs[0]]; slices.Equal(s.blockValues[packed], inputs) {
		return packed
	}
	packed := s.batch.Transform(inputs, s.PackedShape(), func(in []tape.Array, out tape.Array) {
		for i := range in {
			block := &s.Treeplex.Blocks[i]
			copyRows(out.Data[block.Offset:], len(block.Infosets), in[i].Data, in[i].Stride, block)
		}
	})
	s.joined[inputs[0]], s.blockValues[packed] = packed, inputs
	return packed
}

// copyRows copies a block's row of infosets for each action.
func copyRows(destination []float64, destinationStride int, source []float64, sourceStride int, block *Block) {
	for action := range block.ActionCount {
		copy(destination[action*destinationStride:][:len(block.Infosets)], source[action*sourceStride:])
	}
}

// mapBlocks records applying f to each block of the flat values.
func (s *Behavior) mapBlocks(forcedValue float64, f func(set *Set, parts []*tape.Value) *tape.Value, values ...*tape.Value) *tape.Value {
	results := make([]*tape.Value, len(s.BlockSets))
	for i, set := range s.BlockSets {
		parts := make([]*tape.Value, len(values))
		for k, v := range values {
			parts[k] = s.SplitBlocks(s.Pack(v))[i]
		}
		results[i] = f(set, parts)
	}
	return s.Flatten(s.JoinBlocks(results), forcedValue)
}

// Size implements [Factor].
func (s *Behavior) Size() int { return s.Treeplex.FlatSize() }

// Project implements [Factor].
func (s *Behavior) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	nearest = s.mapBlocks(1, func(set *Set, parts []*tape.Value) *tape.Value { return set.Nearest(parts[0]) }, point)
	return nearest, s.mapBlocks(1, func(set *Set, parts []*tape.Value) *tape.Value {
		_, normalized := set.Project(parts[0])
		return normalized
	}, point)
}

// ProjectionDerivative implements [Factor].
func (s *Behavior) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	return s.mapBlocks(0, func(set *Set, parts []*tape.Value) *tape.Value { return set.ProjectionDerivative(parts[0], parts[1]) }, point, direction)
}

// MaxLinearGain implements [Factor].
func (s *Behavior) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	gain := s.batch.Number(0)
	for i, set := range s.BlockSets {
		gain = gain.Add(set.Crowd.SumOverPlayers(set.MaxLinearGain(s.SplitBlocks(s.Pack(direction))[i], s.SplitBlocks(s.Pack(from))[i])))
	}
	return gain
}

// ProjectTangent implements [Factor].
func (s *Behavior) ProjectTangent(direction *tape.Value) *tape.Value {
	return s.mapBlocks(0, func(set *Set, parts []*tape.Value) *tape.Value { return set.ProjectTangent(parts[0]) }, direction)
}

// SumCoupledComponents implements [Factor].
func (s *Behavior) SumCoupledComponents(v *tape.Value) *tape.Value {
	return s.mapBlocks(0, func(set *Set, parts []*tape.Value) *tape.Value { return set.SumCoupledComponents(parts[0]) }, v)
}

// Width implements [Factor].
func (s *Behavior) Width() *tape.Value { return s.batch.Number(1) }

// Bounds implements [Factor].
func (s *Behavior) Bounds() (low, high *tape.Value) { return s.batch.Number(0), s.batch.Number(1) }

// Centre implements [Factor].
func (s *Behavior) Centre() *tape.Value {
	return s.mapBlocks(1, func(set *Set, _ []*tape.Value) *tape.Value { return set.Centre() })
}
