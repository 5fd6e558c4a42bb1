package dispatch

import (
	"math"
	"slices"

	"example.com/settle.git/internal/memory"
)

// A lineMonitor tracks the loading of every line that could be overloaded.
type lineMonitor struct {
	loadings    []float64 // by monitored line
	hasLoadings bool      // false until they are first computed for a period

	// The remaining fields are scratch space.
	outputChanges     []outputChange
	injections, flows []float64
}

type outputChange struct {
	offer  int
	amount float64
}

// updateLoadings adds the changes of the outputs, by their columns if they are few and otherwise by a sparse solve.
func (s *Solver) updateLoadings() {
	s.outputChanges = s.outputChanges[:0]
	if !s.hasLoadings {
		s.loadings = memory.ResizeBuffer(s.loadings, len(s.monitoredLines))
		for i, withdrawal := range s.periodWithdrawals[s.period][s.IslandCount:] {
			s.loadings[i] = -(withdrawal + s.loadingCentres[i]) * s.loadingScales[i]
		}
		for offer, output := range s.Outputs {
			if output != 0 {
				s.outputChanges = append(s.outputChanges, outputChange{offer, output})
			}
		}
	}
	for i := range s.slots {
		if slot := &s.slots[i]; slot.output != slot.loadedOutput {
			if index := int(slot.offer) - len(s.offers); index >= 0 {
				addScaled(s.loadings, slot.output-slot.loadedOutput, s.aggregation.aggregateColumns[index])
			} else if s.hasLoadings {
				s.outputChanges = append(s.outputChanges, outputChange{int(slot.offer), slot.output - slot.loadedOutput})
			}
			slot.loadedOutput = slot.output
		}
	}
	if s.hasLoadings = true; len(s.outputChanges) <= s.maxColumnUses {
		for _, change := range s.outputChanges {
			addScaled(s.loadings, change.amount, s.getColumn(change.offer))
		}
		return
	}
	s.injections, s.flows = memory.ResizeBuffer(s.injections, len(s.Island)), memory.ResizeBuffer(s.flows, len(s.Lines))
	clear(s.injections)
	for _, change := range s.outputChanges {
		s.offers[change.offer].Inject(s.injections, change.amount)
	}
	s.addLoadings(s.loadings, s.injections, s.flows)
}

// findMostOverloadedLine returns the row of the line with the highest loading, if that is overloaded.
func (s *Solver) findMostOverloadedLine() (b Binding, shortfall float64, isOverloaded bool) {
	if len(s.monitoredLines) == 0 {
		return b, 0, false
	}
	s.updateLoadings()
	highest := findMaxMagnitude(s.loadings)
	if !(highest > 1) {
		return b, 0, false
	}
	index := slices.IndexFunc(s.loadings, func(loading float64) bool { return math.Abs(loading) == highest })
	b = Binding{Row: s.IslandCount + index, Upper: s.loadings[index] > 0}
	return b, s.getLimit(b) - s.loadingCentres[index] - s.loadings[index]/s.loadingScales[index], true
}
