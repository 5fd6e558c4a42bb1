package rollout

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Policy is the form of a small neural network from a player's observation to its controls.
//
// The weights are first a row for each control, over the inputs and then the hidden units, and then a row for each
// input, over the hidden units. With no hidden units it is a matrix of gains. A unit clips its sum to ±1. An
// output of ±1 sets a bounded control to the ends of its range.
type Policy struct {
	Inputs, Hidden int
	Controls       []Variable
	// Unit is the scale of a significant change in the weights, and the unit of a [SearchScale]. The default is 1.
	Unit float64
}

// Size returns the number of weights.
func (p Policy) Size() int { return len(p.Controls)*(p.Inputs+p.Hidden) + p.Inputs*p.Hidden }

func (p Policy) weightUnit() float64 { return cmp.Or(p.Unit, 1) }

// A network is a policy on the tape, with weights of its own in each lane.
type network struct {
	Policy
	rows []*tape.Var
	// lanes holds the memory of each weight, and offsets what is added to it. The hidden units start at distinct
	// weights, so that a policy whose weights are all zero does nothing and yet can learn.
	lanes   [][]float64
	offsets []float64
}

func newNetwork(b *tape.Batch, p Policy) *network {
	n := &network{Policy: p, offsets: make([]float64, p.Size())}
	addRows := func(count, size int) {
		for i := 0; i < count && size > 0; i++ {
			row := b.Var(size, b.Number(0))
			n.rows = append(n.rows, row)
			for k := range size {
				n.lanes = append(n.lanes, row.Array().Data[k*Lanes:][:Lanes])
			}
		}
	}
	addRows(len(p.Controls), p.Inputs+p.Hidden)
	for i := len(n.lanes); i < p.Size(); i++ {
		n.offsets[i] = random.Seed(0).For("hidden units").With(uint64(i)).Normal() / math.Sqrt(float64(p.Inputs))
	}
	addRows(p.Inputs, p.Hidden)
	return n
}

// setWeights gives every lane the same weights.
func (n *network) setWeights(weights []float64) {
	for i, lanes := range n.lanes {
		weight := weights[i] + n.offsets[i]
		for l := range lanes {
			lanes[l] = weight
		}
	}
}

// computeControls records the controls that follow from some inputs.
func (n *network) computeControls(inputs []*tape.Value) []*tape.Value {
	b, features := inputs[0].Batch(), tape.Concat(inputs...)
	if n.Hidden > 0 {
		sums := b.Number(0)
		for j, row := range n.rows[len(n.Controls):] {
			sums = sums.Add(row.Get().Mul(inputs[j]))
		}
		features = tape.Concat(append(slices.Clip(inputs), sums.Clip(b.Number(-1), b.Number(1)))...)
	}
	controls := make([]*tape.Value, len(n.Controls))
	for k, c := range n.Controls {
		if controls[k] = n.rows[k].Get().Dot(features); c.isBounded() {
			controls[k] = c.clip(controls[k].Times((c.High - c.Low) / 2).Plus((c.High + c.Low) / 2))
		}
	}
	return controls
}
