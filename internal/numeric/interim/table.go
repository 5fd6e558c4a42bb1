package interim

import "iter"

// The axes of a [Table], from the slowest to the fastest varying.
const (
	PlayerAxis   = iota // the members of a group
	ScenarioAxis        // the joint values of the random parameters that all players share
	HiddenAxis          // the joint values of a player's own random parameters that it does not observe
	ChoiceAxis
	TypeAxis
	axisCount
)

// Index has a position on each axis.
type Index [axisCount]int

// Extents has the length of each axis. A table is constant along an axis of length 1.
type Extents [axisCount]int

// ScalarExtents are those of a single number.
var ScalarExtents = Extents{1, 1, 1, 1, 1}

// Select returns e with length 1 on every axis that is not among axes.
func (e Extents) Select(axes ...int) Extents {
	selected := ScalarExtents
	for _, axis := range axes {
		selected[axis] = e[axis]
	}
	return selected
}

// Union returns the extents that both e and other broadcast to.
func (e Extents) Union(other Extents) Extents {
	for axis := range e {
		e[axis] = max(e[axis], other[axis])
	}
	return e
}

// Count returns the number of indices.
func (e Extents) Count() int {
	count := 1
	for _, length := range e {
		count *= length
	}
	return count
}

// Indices yields every index, in the order of a table's values.
func (e Extents) Indices() iter.Seq[Index] {
	return func(yield func(Index) bool) {
		for index := (Index{}); yield(index); {
			axis := axisCount - 1
			for ; axis >= 0 && index[axis] == e[axis]-1; axis-- {
				index[axis] = 0
			}
			if axis < 0 {
				return
			}
			index[axis]++
		}
	}
}

// Table is an array that is broadcast along its axes of length 1.
type Table[V any] struct {
	Extents Extents
	Values  []V
	strides Index // 0 for an axis of length 1
}

func allocateTable[V any](extents Extents) *Table[V] {
	t, stride := &Table[V]{Extents: extents}, 1
	for axis := axisCount - 1; axis >= 0; axis-- {
		if extents[axis] > 1 {
			t.strides[axis], stride = stride, stride*extents[axis]
		}
	}
	t.Values = make([]V, stride)
	return t
}

// NewTable returns the table of getValue at every index.
func NewTable[V any](extents Extents, getValue func(Index) V) *Table[V] {
	t := allocateTable[V](extents)
	t.Values = t.Values[:0]
	for index := range extents.Indices() {
		t.Values = append(t.Values, getValue(index))
	}
	return t
}

func (t *Table[V]) computeOffset(i Index) int {
	s := &t.strides
	return i[PlayerAxis]*s[PlayerAxis] + i[ScenarioAxis]*s[ScenarioAxis] + i[HiddenAxis]*s[HiddenAxis] + i[ChoiceAxis]*s[ChoiceAxis] + i[TypeAxis]*s[TypeAxis]
}

// At returns an entry.
func (t *Table[V]) At(index Index) V { return t.Values[t.computeOffset(index)] }

// Row returns the entries along the type axis, from an index whose type is 0. It has one entry if the
// table is constant along that axis.
func (t *Table[V]) Row(index Index) []V {
	return t.Values[t.computeOffset(index):][:t.Extents[TypeAxis]]
}
