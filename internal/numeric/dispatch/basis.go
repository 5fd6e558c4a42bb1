package dispatch

import (
	"math"
	"slices"

	"example.com/settle.git/internal/memory"
)

const (
	// minPivot is the coordinate below which an offer counts as dependent on the basic ones.
	minPivot = 1e-10
	// minStalePivot is the coordinate below which a pivot may be rounding error from earlier updates.
	minStalePivot = 1e-6
	// maxWeightedCoordinate bounds the entries of the scaled Newton system, and so its condition.
	maxWeightedCoordinate = 64
	// minUpdatesBeforeReset, plus a multiple of the dimension, is how many updates an inverse is trusted for.
	minUpdatesBeforeReset = 100
)

// A basis is a set of columns that span the binding rows: free offers, and unit vectors where those do not suffice.
// The other free offers are superbasic. Flat offers respond a billion times more than sloped ones, and the Newton
// system is well conditioned in the coordinates of a basis that prefers them. Each change is one pivot.
type basis struct {
	basicSlots      []int // by position: a slot, or ^row for the unit vector of one of the model's rows
	superbasicSlots []int
	inverse         matrix // by position, then binding row
	coordinates     matrix // by position, then superbasic offer
	updateCount     int
	enteringSlots   []int // free, and not yet in the basis

	column []float64 // scratch space
}

func (b *basis) copyBasis(from *basis) {
	b.basicSlots, b.superbasicSlots = append(b.basicSlots[:0], from.basicSlots...), append(b.superbasicSlots[:0], from.superbasicSlots...)
	b.inverse.copyFrom(from.inverse)
	b.coordinates.copyFrom(from.coordinates)
	b.updateCount, b.enteringSlots = from.updateCount, b.enteringSlots[:0]
}

// resetBasis makes the basis the identity, with every free offer entering.
func (s *Solver) resetBasis() {
	s.basicSlots, s.superbasicSlots, s.enteringSlots, s.updateCount = s.basicSlots[:0], s.superbasicSlots[:0], s.enteringSlots[:0], 0
	s.inverse.resize(len(s.binding), len(s.binding))
	s.coordinates.resize(len(s.binding), 0)
	for r, row := range s.inverse {
		clear(row)
		row[r], s.basicSlots = 1, append(s.basicSlots, ^s.binding[r].Row)
	}
	for i := range s.slots {
		if s.slots[i].isInBasis = false; s.slots[i].isFree() {
			s.enteringSlots = append(s.enteringSlots, i)
		}
	}
}

// isFree reports whether the offer is within its bounds. A slot that has not been clipped yet also has a side of 0.
func (s *slot) isFree() bool {
	return s.side == 0 && s.low <= s.unclipped && s.unclipped <= s.high && s.low < s.high
}

// updateBasis makes the basis match the free offers.
func (s *Solver) updateBasis() {
	if s.updateCount > minUpdatesBeforeReset+8*len(s.binding) {
		s.resetBasis()
	}
	isStale := s.updateCount > 0
	for index, slotIndex := range slices.Backward(s.superbasicSlots) {
		if slot := &s.slots[slotIndex]; slot.side != 0 {
			slot.isInBasis = false
			s.removeSuperbasic(index)
		}
	}
	for position, index := range s.basicSlots {
		if index >= 0 && s.slots[index].side != 0 {
			s.replaceByUnitVector(position)
		}
	}
	s.appendEnteringOffers(isStale)
	if !s.exchangeColumns(isStale) {
		s.resetBasis()
		s.appendEnteringOffers(false)
		s.exchangeColumns(false)
	}
}

func (b *basis) removeSuperbasic(index int) {
	b.superbasicSlots = swapRemove(b.superbasicSlots, index)
	b.coordinates.removeColumn(index)
}

// appendEnteringOffers makes them superbasic. Unless isStale, the inverse is the identity.
func (s *Solver) appendEnteringOffers(isStale bool) {
	s.column = memory.ResizeBuffer(s.column, len(s.binding))
	for _, index := range s.enteringSlots {
		if slot := &s.slots[index]; slot.isInBasis || slot.side != 0 {
			continue
		}
		s.slots[index].isInBasis, s.superbasicSlots = true, append(s.superbasicSlots, index)
		for r, factors := range s.slotFactors {
			s.column[r] = factors[index]
		}
		for position, row := range s.coordinates {
			coordinate := s.column[position]
			if isStale {
				coordinate = dot(s.inverse[position], s.column)
			}
			s.coordinates[position] = append(row, coordinate)
		}
	}
	s.enteringSlots = s.enteringSlots[:0]
}

// exchangeColumns makes a superbasic offer basic wherever it dominates. If isStale, it fails on a doubtful pivot.
func (s *Solver) exchangeColumns(isStale bool) bool {
	for hasExchanged := true; hasExchanged && len(s.superbasicSlots) > 0; {
		hasExchanged = false
		for position, leaving := range s.basicSlots {
			best, bestWeight := -1, 0.0
			if leaving >= 0 {
				bestWeight = maxWeightedCoordinate * s.slots[leaving].root
			}
			for index, coordinate := range s.coordinates[position] {
				if weight := math.Abs(coordinate) * s.slots[s.superbasicSlots[index]].root; weight > bestWeight && math.Abs(coordinate) > minPivot {
					best, bestWeight = index, weight
				}
			}
			if best < 0 {
				continue
			}
			target := s.selectPivotPosition(position, best)
			if isStale && math.Abs(s.coordinates[target][best]) < minStalePivot {
				return false
			}
			s.exchangeColumn(target, best)
			hasExchanged = true
		}
	}
	return true
}

// selectPivotPosition returns the unit vector on which a superbasic offer has its largest coordinate, if the given
// position holds one. Otherwise it returns that position.
func (b *basis) selectPivotPosition(position, index int) int {
	for other, slot := range b.basicSlots {
		if b.basicSlots[position] < 0 && slot < 0 && math.Abs(b.coordinates[other][index]) > math.Abs(b.coordinates[position][index]) {
			position = other
		}
	}
	return position
}

// exchangeColumn swaps the column at a position with the superbasic offer at an index.
func (b *basis) exchangeColumn(position, index int) {
	b.column = memory.ResizeBuffer(b.column, len(b.basicSlots))
	for i, row := range b.coordinates {
		b.column[i], row[index] = row[index], 0
	}
	b.coordinates[position][index] = 1
	if b.basicSlots[position], b.superbasicSlots[index] = b.superbasicSlots[index], b.basicSlots[position]; b.superbasicSlots[index] < 0 {
		b.removeSuperbasic(index)
	}
	b.pivotOnColumn(position)
}

func (b *basis) pivotOnColumn(position int) {
	b.inverse.pivot(position, b.column)
	b.coordinates.pivot(position, b.column)
	b.updateCount++
}

// replaceByUnitVector removes the offer at a position, for the unit vector that gives the largest pivot.
func (s *Solver) replaceByUnitVector(position int) {
	row := findMaxMagnitudeIndex(s.inverse[position])
	s.loadInverseColumn(row)
	s.slots[s.basicSlots[position]].isInBasis, s.basicSlots[position] = false, ^s.binding[row].Row
	s.pivotOnColumn(position)
}

func (b *basis) loadInverseColumn(row int) {
	b.column = b.column[:0]
	for _, entries := range b.inverse {
		b.column = append(b.column, entries[row])
	}
}

func findMaxMagnitudeIndex(values []float64) (index int) {
	for i, x := range values {
		if math.Abs(x) > math.Abs(values[index]) {
			index = i
		}
	}
	return index
}

// appendBasisRow borders the basis with a row, given by slot, and its unit vector.
func (b *basis) appendBasisRow(factors []float64, modelRow int) {
	size := len(b.basicSlots)
	inverse, coordinates := b.inverse.appendRow(size+1), b.coordinates.appendRow(len(b.superbasicSlots))
	clear(inverse)
	for index, slot := range b.superbasicSlots {
		coordinates[index] = factors[slot]
	}
	for position, slot := range b.basicSlots {
		if b.inverse[position] = append(b.inverse[position], 0); slot >= 0 {
			addScaled(inverse, -factors[slot], b.inverse[position])
			addScaled(coordinates, -factors[slot], b.coordinates[position])
		}
	}
	inverse[size], b.basicSlots = 1, append(b.basicSlots, ^modelRow)
	b.updateCount++
}

// removeBasisRow pivots a binding row's unit vector into the basis, and removes both. A displaced offer enters again.
func (s *Solver) removeBasisRow(row int) {
	s.loadInverseColumn(row)
	position := findMaxMagnitudeIndex(s.column)
	if slot := s.basicSlots[position]; slot >= 0 {
		s.slots[slot].isInBasis = false
	}
	s.pivotOnColumn(position)
	s.basicSlots = swapRemove(s.basicSlots, position)
	s.inverse.removeRow(position)
	s.inverse.removeColumn(row)
	s.coordinates.removeRow(position)
}
