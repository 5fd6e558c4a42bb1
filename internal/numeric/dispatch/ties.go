package dispatch

import (
	"math"
	"slices"
)

// A tie is a line with zero reactance in a spanning forest of such lines. Its ends have equal angles,
// and it carries whatever the subtree of its child bus does not send through other lines.
type tie struct {
	line, child, parent int
	sign                float64 // 1 if the line runs from the child
}

func (l *Line) hasZeroReactance() bool { return math.IsInf(l.Susceptance, 0) }

// contractZeroReactanceLines finds the ties, children before parents, and eliminates their child buses. It returns the
// root of each bus's tree.
func (n *Network) contractZeroReactanceLines() (roots []int) {
	incident := map[int][]int{}
	for i, l := range n.Lines {
		if l.hasZeroReactance() {
			incident[l.From], incident[l.To] = append(incident[l.From], i), append(incident[l.To], i)
		}
	}
	roots, n.isTie = slices.Repeat([]int{-1}, len(n.Island)), make([]bool, len(n.Lines))
	for root := range roots {
		if roots[root] >= 0 {
			continue
		}
		roots[root] = root
		for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
			for _, line := range incident[queue[0]] {
				t := tie{line: line, child: n.Lines[line].From, parent: queue[0], sign: 1}
				if t.child == t.parent {
					t.child, t.sign = n.Lines[line].To, -1
				}
				if roots[t.child] < 0 {
					roots[t.child], n.isTie[line] = root, true
					n.ties, queue = append(n.ties, t), append(queue, t.child)
				}
			}
		}
	}
	slices.Reverse(n.ties)
	for _, t := range n.ties {
		n.steps = append(n.steps, elimination{bus: t.child, total: math.Inf(1), shares: []link{{t.parent, 1}}})
	}
	return roots
}

// IsTie reports whether the network determines the flow on a line with zero reactance. One that closes
// a loop of such lines carries nothing, since any flow could circulate there: model it as a transfer.
func (n *Network) IsTie(line int) bool { return n.isTie[line] }

// setTieFlows sets the flows on the ties from those on the other lines. It overwrites injections.
func (n *Network) setTieFlows(flows, injections []float64) {
	for i, flow := range flows {
		injections[n.Lines[i].From] -= flow
		injections[n.Lines[i].To] += flow
	}
	for _, t := range n.ties {
		flows[t.line] = t.sign * injections[t.child]
		injections[t.parent] += injections[t.child]
	}
}

// computeCongestionPrices returns the price at each bus that prices on the lines' flows imply. It is the
// transpose of [Network.solveFlows].
func (n *Network) computeCongestionPrices(linePrices []float64) []float64 {
	prices, tiePrices := make([]float64, len(n.Island)), make([]float64, len(n.Island))
	for _, t := range slices.Backward(n.ties) {
		tiePrices[t.child] = tiePrices[t.parent] + t.sign*linePrices[t.line]
	}
	for i, l := range n.Lines {
		if !l.hasZeroReactance() {
			weight := l.Susceptance * (linePrices[i] - tiePrices[l.From] + tiePrices[l.To])
			prices[l.From] += weight
			prices[l.To] -= weight
		}
	}
	n.solveAngles(prices)
	addScaled(prices, 1, tiePrices)
	return prices
}
