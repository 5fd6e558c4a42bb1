// Package dispatch finds the cheapest way to meet demand on a power network in the DC approximation,
// and the price at each bus.
//
// A [Model] computes, on demand, how much each offer loads each line that could be overloaded. A
// [Solver] works on the prices alone, of which there is one for each island and binding line.
package dispatch

import (
	"fmt"
	"math"
	"slices"
)

// Line carries Susceptance × (the angle at From - the angle at To) + Offset, in MW. An infinite
// Susceptance, with no Offset, is a zero reactance: see [Network.IsTie].
type Line struct {
	From, To            int
	Susceptance, Offset float64
	MinFlow, MaxFlow    float64 // of that flow; they may be infinite
}

// Network turns injections into flows. It is safe for concurrent use.
type Network struct {
	Lines       []Line
	Island      []int // by bus
	IslandCount int
	steps       []elimination
	ties        []tie
	isTie       []bool // by line
}

// An elimination replaces a bus by lines between its neighbours. The last bus of an island has none,
// and is its reference.
type elimination struct {
	bus    int
	total  float64 // of its susceptances
	shares []link  // of that total
}

type link struct {
	bus    int
	weight float64
}

// ZeroSusceptanceError says that the susceptances at a bus sum to zero, which leaves its angle undetermined.
type ZeroSusceptanceError struct{ Bus int }

func (e ZeroSusceptanceError) Error() string {
	return fmt.Sprint("the reactances cancel at bus number ", e.Bus)
}

// NewNetwork factorises a network, taking the buses with the fewest neighbours first.
func NewNetwork(buses int, lines []Line) (*Network, error) {
	n := &Network{Lines: lines, Island: make([]int, buses)}
	m, left := residualNetwork{links: make([][]link, buses), linkIndices: make([]int, buses)}, make([]int, 0, buses)
	roots := n.contractZeroReactanceLines()
	for bus, root := range roots {
		if root == bus {
			left = append(left, bus)
		}
	}
	for _, l := range lines {
		m.addLinks(roots[l.From], []link{{roots[l.To], l.Susceptance}}, 1)
		m.addLinks(roots[l.To], []link{{roots[l.From], l.Susceptance}}, 1)
	}
	for degree := 1; len(left) > 0; {
		before := len(left)
		left = slices.DeleteFunc(left, func(bus int) bool {
			if len(m.links[bus]) > degree {
				return false
			}
			step, stable := m.eliminateBus(bus)
			if stable {
				n.steps = append(n.steps, step)
			}
			return stable
		})
		if len(left) == before {
			if degree += 1 + degree/4; degree > 2*buses {
				return nil, ZeroSusceptanceError{left[0]}
			}
		}
	}
	for _, step := range slices.Backward(n.steps) {
		if len(step.shares) > 0 {
			n.Island[step.bus] = n.Island[step.shares[0].bus]
		} else {
			n.Island[step.bus] = n.IslandCount
			n.IslandCount++
		}
	}
	return n, nil
}

// A residualNetwork is the remainder of a network while it is factorised.
type residualNetwork struct {
	links       [][]link
	linkIndices []int // scratch: 1 + the index of a bus among another's links
}

// addLinks adds lines from a bus, in parallel with those that it has.
func (m residualNetwork) addLinks(bus int, more []link, scale float64) {
	links := m.links[bus]
	for i, l := range links {
		m.linkIndices[l.bus] = i + 1
	}
	for _, l := range more {
		if at := m.linkIndices[l.bus]; at > 0 {
			links[at-1].weight += scale * l.weight
		} else if l.bus != bus {
			links = append(links, link{l.bus, scale * l.weight})
		}
	}
	for _, l := range links {
		m.linkIndices[l.bus] = 0
	}
	m.links[bus] = links
}

// eliminateBus refuses a bus at which a series capacitor nearly cancels the other lines.
func (m residualNetwork) eliminateBus(bus int) (step elimination, stable bool) {
	links, gross := m.links[bus], 0.0
	step.bus = bus
	for _, l := range links {
		step.total, gross = step.total+l.weight, gross+math.Abs(l.weight)
	}
	if len(links) > 0 && math.Abs(step.total) <= 1e-6*gross {
		return step, false
	}
	for _, l := range links {
		m.links[l.bus] = slices.DeleteFunc(m.links[l.bus], func(back link) bool { return back.bus == bus })
		m.addLinks(l.bus, links, l.weight/step.total)
		step.shares = append(step.shares, link{l.bus, l.weight / step.total})
	}
	return step, true
}

// solveAngles turns injections into angles. Each island's reference takes up what is left over.
func (n *Network) solveAngles(values []float64) {
	for _, step := range n.steps {
		if injected := values[step.bus]; injected != 0 {
			for _, l := range step.shares {
				values[l.bus] += l.weight * injected
			}
		}
	}
	for i := len(n.steps) - 1; i >= 0; i-- {
		step, angle := &n.steps[i], 0.0
		if len(step.shares) > 0 {
			angle = values[step.bus] / step.total
		}
		for _, l := range step.shares {
			angle += l.weight * values[l.bus]
		}
		values[step.bus] = angle
	}
}

// solveFlows sets the flows that injections cause, without the lines' offsets. It overwrites injections.
func (n *Network) solveFlows(flows, injections []float64) {
	angles := injections
	if n.ties != nil {
		angles = slices.Clone(injections)
	}
	n.solveAngles(angles)
	for i := range n.Lines {
		if l := &n.Lines[i]; l.hasZeroReactance() {
			flows[i] = 0
		} else {
			flows[i] = l.Susceptance * (angles[l.From] - angles[l.To])
		}
	}
	if n.ties != nil {
		n.setTieFlows(flows, injections)
	}
}

// ComputeFlows returns the flow on each line, given the net injection at each bus.
func (n *Network) ComputeFlows(injections []float64) []float64 {
	shifted, flows := slices.Clone(injections), make([]float64, len(n.Lines))
	for _, l := range n.Lines {
		shifted[l.From] -= l.Offset
		shifted[l.To] += l.Offset
	}
	n.solveFlows(flows, shifted)
	for i, l := range n.Lines {
		flows[i] += l.Offset
	}
	return flows
}
