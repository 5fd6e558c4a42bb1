package space

import (
	"slices"

	"example.com/settle.git/tape"
)

// Policy is the set of one player's mixed strategies for every state: a product of simplices, whose components
// are concatenated. Its operations map the states to the lanes of a crowd, so that the cost of recording them
// does not grow with the number of states.
type Policy struct {
	// States has a lane for each state, and that state's simplex.
	States *Set
	// Choices is the number of choices in each state.
	Choices []int
	// StateIndices has the index of each component in the [tape.Array] of a value by state, for the first replicate.
	StateIndices []int
	// unflattenCache avoids a second copy when a flattened value is unflattened.
	unflattenCache map[*tape.Value]*tape.Value
}

// NewPolicy returns the policies of a player who has the given number of choices in each state. The
// states are numbered as a crowd's players, from firstIndex, in a range that no other crowd uses.
func NewPolicy(b *tape.Batch, firstIndex int, choices []int) *Policy {
	maxChoiceCount := slices.Max(choices)
	states := b.Crowd(firstIndex, len(choices), maxChoiceCount)
	available := states.Table(maxChoiceCount, func(state, choice int) float64 { return float64(min(max(choices[state]-choice, 0), 1)) })
	p := &Policy{Choices: choices, States: Product(states, Simplex{maxChoiceCount, available}), unflattenCache: map[*tape.Value]*tape.Value{}}
	layout := states.Broadcast(available, maxChoiceCount).Array()
	for state, count := range choices {
		for choice := range count {
			p.StateIndices = append(p.StateIndices, layout.DataIndex(state, choice, 0))
		}
	}
	return p
}

// Unflatten returns a vector of the policy's size state by state, with zero where there is no choice.
func (p *Policy) Unflatten(v *tape.Value) *tape.Value {
	if p.unflattenCache[v] == nil {
		p.unflattenCache[v] = v.Batch().Transform([]*tape.Value{v.Repeat(p.Size())}, p.States.Crowd.Shape(p.States.Size()), func(in []tape.Array, out tape.Array) {
			p.copyComponents(&in[0], &out, true)
		})
	}
	return p.unflattenCache[v]
}

// Flatten is the inverse of [Policy.Unflatten]. A scalar is broadcast to all choices of its state.
func (p *Policy) Flatten(v *tape.Value) *tape.Value {
	v = p.States.Crowd.Broadcast(v, p.States.Size())
	flattened := v.Batch().Transform([]*tape.Value{v}, tape.Shape{Size: p.Size()}, func(in []tape.Array, out tape.Array) {
		p.copyComponents(&out, &in[0], false)
	})
	_, available := p.States.Bounds()
	p.unflattenCache[flattened] = v.Mul(available)
	return flattened
}

func (p *Policy) copyComponents(flattened, byState *tape.Array, isUnflattening bool) {
	flat, lanes, width := flattened.Data[:len(p.StateIndices)*flattened.Width], byState.Data, flattened.Width
	switch {
	case width == 1 && isUnflattening:
		for k, index := range p.StateIndices {
			lanes[index] = flat[k]
		}
	case width == 1:
		for k, index := range p.StateIndices {
			flat[k] = lanes[index]
		}
	case isUnflattening:
		for k, index := range p.StateIndices {
			copy(lanes[index:], flat[k*width:][:width])
		}
	default:
		for k, index := range p.StateIndices {
			copy(flat[k*width:][:width], lanes[index:])
		}
	}
}

// Size implements [Factor].
func (p *Policy) Size() int { return len(p.StateIndices) }

// Project implements [Factor].
func (p *Policy) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	nearest, normalized = p.States.Project(p.Unflatten(point))
	return p.Flatten(nearest), p.Flatten(normalized)
}

// ProjectionDerivative implements [Factor].
func (p *Policy) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	return p.Flatten(p.States.ProjectionDerivative(p.Unflatten(point), p.Unflatten(direction)))
}

// MaxLinearGain implements [Factor].
func (p *Policy) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	return p.States.Crowd.SumOverPlayers(p.States.MaxLinearGain(p.Unflatten(direction), p.Unflatten(from)))
}

// ProjectTangent implements [Factor].
func (p *Policy) ProjectTangent(direction *tape.Value) *tape.Value {
	return p.Flatten(p.States.ProjectTangent(p.Unflatten(direction)))
}

// SumCoupledComponents implements [Factor].
func (p *Policy) SumCoupledComponents(v *tape.Value) *tape.Value {
	return p.Flatten(p.States.SumCoupledComponents(p.Unflatten(v)))
}

// Width implements [Factor].
func (p *Policy) Width() *tape.Value { return p.States.Width() }

// Bounds implements [Factor].
func (p *Policy) Bounds() (low, high *tape.Value) {
	b := p.States.Crowd.Batch()
	return b.Number(0), b.Number(1)
}

// Centre implements [Factor].
func (p *Policy) Centre() *tape.Value { return p.Flatten(p.States.Centre()) }
