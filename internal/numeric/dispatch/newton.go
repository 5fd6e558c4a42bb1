package dispatch

import (
	"math"
	"slices"

	"example.com/settle.git/internal/memory"
)

// newtonSystem holds a direction of the prices, and the space to compute it.
type newtonSystem struct {
	direction []float64 // by binding row
	shifts    []float64 // by slot: the change of its price in a step of 1
	// isNullStep says that the free offers cannot meet the shortfalls. The direction then changes the prices in a way
	// that none of them notices, until another offer comes free.
	isNullStep bool

	residuals, basicShifts []float64 // by position: the shortfalls and the direction, in the basis's coordinates
	scaled, cholesky       matrix
	inverseRoots, reduced  []float64
}

// computeDirection sets the direction, and returns the dual's slope along it.
func (s *Solver) computeDirection() float64 {
	size := len(s.binding)
	s.residuals, s.basicShifts, s.direction = memory.ResizeBuffer(s.residuals, size), memory.ResizeBuffer(s.basicShifts, size), memory.ResizeBuffer(s.direction, size)
	s.isNullStep = false
	for position, slot := range s.basicSlots {
		if s.residuals[position], s.basicShifts[position] = 0, 0; slot < 0 {
			if residual := dot(s.inverse[position], s.shortfalls); math.Abs(residual) > s.computeMaxShortfall()/2 {
				s.residuals[position], s.basicShifts[position], s.isNullStep = residual, residual, true
			}
		}
	}
	if !s.isNullStep {
		s.solveNewtonSystem()
	}
	s.inverse.combineRows(s.direction, s.basicShifts)
	return dot(s.basicShifts, s.residuals)
}

// solveNewtonSystem sets the shifts of the basic offers at which all free offers together meet the shortfalls. Scaled
// by the basic offers' roots, the matrix is I + M Mᵀ, where M holds the weighted coordinates of the superbasic ones.
func (s *Solver) solveNewtonSystem() {
	s.inverseRoots = memory.ResizeBuffer(s.inverseRoots, len(s.basicSlots))
	for position, slot := range s.basicSlots {
		if s.inverseRoots[position] = 0; slot >= 0 {
			s.residuals[position], s.inverseRoots[position] = dot(s.inverse[position], s.shortfalls), 1/s.slots[slot].root
			s.basicShifts[position] = s.residuals[position] * s.inverseRoots[position]
		}
	}
	switch size, count := len(s.basicSlots), len(s.superbasicSlots); {
	case count >= size:
		s.scaled.resize(size, count)
		for position, row := range s.coordinates {
			for index, coordinate := range row {
				s.scaled[position][index] = coordinate * s.inverseRoots[position] * s.slots[s.superbasicSlots[index]].root
			}
		}
		s.solveGramSystem(s.basicShifts)
	case count > 0: // by the Woodbury identity, on the transpose
		s.scaled.resize(count, size)
		s.reduced = s.reduced[:0]
		for index, row := range s.scaled {
			root := s.slots[s.superbasicSlots[index]].root
			for position := range row {
				row[position] = s.coordinates[position][index] * s.inverseRoots[position] * root
			}
			s.reduced = append(s.reduced, dot(row, s.basicShifts))
		}
		s.solveGramSystem(s.reduced)
		for index, row := range s.scaled {
			addScaled(s.basicShifts, -s.reduced[index], row)
		}
	}
	for position, inverseRoot := range s.inverseRoots {
		s.basicShifts[position] *= inverseRoot
	}
}

// solveGramSystem multiplies values by the inverse of I + scaled × scaledᵀ.
func (n *newtonSystem) solveGramSystem(values []float64) {
	n.cholesky.resize(len(values), len(values))
	for i, own := range n.cholesky {
		for earlier, other := range n.cholesky[:i] {
			own[earlier] = (dot(n.scaled[i], n.scaled[earlier]) - dot(own[:earlier], other[:earlier])) / other[earlier]
		}
		own[i] = math.Sqrt(max(1+dot(n.scaled[i], n.scaled[i])-dot(own[:i], own[:i]), 1))
		values[i] = (values[i] - dot(own[:i], values[:i])) / own[i]
	}
	for i, own := range slices.Backward(n.cholesky) {
		values[i] /= own[i]
		addScaled(values[:i], -values[i], own[:i])
	}
}

// extendShifts computes the shifts of the slots that have none. Those of the free offers come from the basis's
// coordinates, since their responsiveness would magnify the rounding of the direction.
func (s *Solver) extendShifts() {
	start := len(s.shifts)
	s.shifts = append(s.shifts, make([]float64, len(s.slots)-start)...)
	added := s.shifts[start:]
	for r, change := range s.direction {
		addScaled(added, change, s.slotFactors[r][start:])
	}
	if s.isNullStep {
		rounding := minPivot * findMaxMagnitude(s.direction)
		for i, shift := range added {
			if math.Abs(shift) < rounding {
				added[i] = 0
			}
		}
	}
	if start > 0 {
		return
	}
	s.reduced = memory.ResizeBuffer(s.reduced, len(s.superbasicSlots))
	if clear(s.reduced); !s.isNullStep && len(s.reduced) > 0 {
		s.coordinates.combineRows(s.reduced, s.basicShifts)
	}
	for index, slot := range s.superbasicSlots {
		s.shifts[slot] = s.reduced[index]
	}
	for position, slot := range s.basicSlots {
		if slot >= 0 {
			s.shifts[slot] = s.basicShifts[position]
		}
	}
}

// discardResidualShortfalls follows an unbounded ascent. It drops the shortfalls that no offer can meet if they are
// within the tolerance, and reports whether they were.
func (s *Solver) discardResidualShortfalls() bool {
	if !s.isNullStep || findMaxMagnitude(s.residuals) > s.Tolerance()/2 {
		return false
	}
	for position, slot := range s.basicSlots {
		if row := slices.IndexFunc(s.binding, func(b bindingRow) bool { return b.Row == ^slot }); row >= 0 {
			s.shortfalls[row] -= s.residuals[position]
		}
	}
	return true
}

// setUntiltedPrices sets the prices at which each basic offer is paid its own marginal price, without the tilt.
func (s *Solver) setUntiltedPrices() {
	size := len(s.binding)
	s.basicShifts, s.direction, s.Prices = memory.ResizeBuffer(s.basicShifts, size), memory.ResizeBuffer(s.direction, size), s.Prices[:0]
	s.shifts = memory.ResizeBuffer(s.shifts, len(s.slots))
	clear(s.shifts)
	for r := range s.binding {
		addScaled(s.shifts, s.binding[r].Price, s.slotFactors[r])
	}
	for position, index := range s.basicSlots {
		if s.basicShifts[position] = 0; index >= 0 {
			slot := &s.slots[index]
			s.basicShifts[position] = slot.price + slot.slope*slot.output - s.shifts[index]
		}
	}
	s.inverse.combineRows(s.direction, s.basicShifts)
	for r := range s.binding {
		s.Prices = append(s.Prices, s.binding[r].Binding)
		s.Prices[r].Price += s.direction[r]
	}
	for island := range s.IslandCount {
		s.lowerOpenPrice(island)
	}
}

// lowerOpenPrice determines the price of an island whose demand ends exactly where an offer does. Any
// price up to the next offer would clear it, and the convention is that of the last one accepted.
func (s *Solver) lowerOpenPrice(island int) {
	tolerance := s.Tolerance()
	for _, indices := range [2][]int{s.basicSlots, s.superbasicSlots} {
		for _, i := range indices {
			if i >= 0 && s.slotFactors[island][i] != 0 && s.slots[i].output > s.slots[i].low+tolerance && s.slots[i].output < s.slots[i].high-tolerance {
				return
			}
		}
	}
	margin := math.Inf(1)
	for start := 0; ; {
		for i := start; i < len(s.slots); i++ {
			// A transfer out of the island has a negative factor: a lower price would increase its output.
			if slot, factor := &s.slots[i], s.slotFactors[island][i]; factor > 0 && slot.output > slot.low+tolerance || factor < 0 && slot.output < slot.high-tolerance {
				margin = min(margin, (s.ComputeOfferPrice(int(slot.offer))-slot.price-slot.slope*slot.output)/factor)
			}
		}
		if start = len(s.slots); !s.widenWorkingSet(s.computePriceDrift(0) + margin) {
			break
		}
	}
	if !math.IsInf(margin, 1) {
		s.Prices[island].Price -= margin
	}
}
