package dispatch

import (
	"errors"
	"math"
	"slices"

	"example.com/settle.git/internal/memory"
)

// ErrInfeasible says that no outputs meet the demand within the limits.
var ErrInfeasible = errors.New("no dispatch meets the demand within the limits")

// tilt is the share by which a flat offer's price is made to rise over its range. The outputs are then
// unique, and tied offers share in proportion to their ranges. The prices are cleaned of it.
const tilt = 1e-9

// Binding is a row that is held at a limit, and its price: negative at the upper limit of a line.
type Binding struct {
	Row   int
	Upper bool
	Price float64
}

// A bindingRow is the solver's record of a [Binding], whose price includes the tilt.
type bindingRow struct {
	Binding
	*factorRow
	screenedPrice float64 // its price when the offers were screened
}

// Solver maximises the dual of the dispatch, by Newton steps with an exact line search. A line joins
// when it is overloaded and leaves when its price reaches zero. Any prices are a valid start, so a
// change of offers or of demand needs no other preparation.
type Solver struct {
	*Model
	// Outputs, by offer, and Prices are the answer of Solve.
	Outputs []float64
	Prices  []Binding

	outputs    []float64 // Outputs, and then those of any aggregates
	period     int
	binding    []bindingRow
	shortfalls []float64 // by binding row: how far it is below its limit

	// Outputs differs from that of source, at sourceVersion, only in the working set.
	version, sourceVersion int
	source                 *Solver

	workingSet
	lineMonitor
	basis
	newtonSystem
	ramps []ramp

	aggregation    *aggregation // nil unless the solver or its source is aggregated
	ownAggregation aggregation
}

// NewSolver returns a solver, to be started or copied into.
func (m *Model) NewSolver() *Solver {
	s := &Solver{Model: m, outputs: make([]float64, len(m.offers)+maxAggregateCount)}
	s.Outputs, s.slotIndices = s.outputs[:len(m.offers):len(m.offers)], slices.Repeat([]int32{-1}, len(s.outputs))
	return s
}

// Start begins a period from a guess of the prices times a factor. The guess may be nil. offers must not change
// while the solver or a copy of it is in use.
func (s *Solver) Start(period int, offers []Offer, guess []Binding, factor float64) {
	s.period, s.binding, s.source, s.aggregation = period, s.binding[:0], nil, nil
	s.version++
	for _, b := range guess {
		b.Price *= factor
		s.binding = append(s.binding, bindingRow{Binding: b, factorRow: s.getRow(b.Row)})
	}
	for island := len(guess); island < s.IslandCount; island++ {
		s.binding = append(s.binding, bindingRow{Row: island, factorRow: s.getRow(island)})
	}
	s.clearWorkingSet()
	s.screenOffers(offers)
	for j, price := range s.screenedPrices {
		o := &offers[j]
		if s.Outputs[j] = o.MinOutput; price > o.MarginalPriceAt(o.MaxOutput) {
			s.Outputs[j] = o.MaxOutput
		}
	}
	s.shortfalls = s.shortfalls[:0]
	for _, b := range s.binding {
		s.shortfalls = append(s.shortfalls, s.getLimit(b.Binding)+s.periodWithdrawals[period][b.Row]-dot(b.factors, s.Outputs))
	}
	s.hasLoadings = false
	s.activateOffers(s.priceScale, len(offers))
	s.resetBasis()
}

func (m *Model) getLimit(b Binding) float64 {
	if b.Upper {
		return m.rowMaxima[b.Row]
	}
	return m.rowMinima[b.Row]
}

// PrepareCopies shrinks the working set of a solver that was started and solved, so that a copy costs little.
func (s *Solver) PrepareCopies() {
	// A change of one offer reaches a few others. With many binding rows the bound on the drift is loose, and reaches most.
	const minSpareCount, squaredRowsPerSpare, maxDriftRatio = 4, 16, 8
	s.previousSlots = append(s.previousSlots[:0], s.slots...)
	s.clearWorkingSet()
	s.screenOffers(s.screen.offers)
	for _, previous := range s.previousSlots {
		if s.screen.classes[previous.offer] == 0 || previous.side == 0 {
			s.appendSlot(previous)
		}
	}
	s.activateOffers(maxDriftRatio*s.priceScale, len(s.slots)+minSpareCount+len(s.binding)*len(s.binding)/squaredRowsPerSpare)
	s.resetBasis()
	s.updateBasis()
}

// CopyFrom takes over the offers and the state of a solver of the model, after its [Solver.PrepareCopies].
func (s *Solver) CopyFrom(from *Solver) {
	if s.source != from || s.sourceVersion != from.version {
		copy(s.Outputs, from.Outputs)
		s.source, s.sourceVersion = from, from.version
	}
	for i := range s.slots {
		s.outputs[s.slots[i].offer] = from.outputs[s.slots[i].offer]
	}
	s.period, s.binding, s.shortfalls = from.period, append(s.binding[:0], from.binding...), append(s.shortfalls[:0], from.shortfalls...)
	s.Prices, s.loadings, s.hasLoadings = append(s.Prices[:0], from.Prices...), append(s.loadings[:0], from.loadings...), from.hasLoadings
	s.aggregation = from.aggregation
	s.copyWorkingSet(&from.workingSet)
	s.copyBasis(&from.basis)
}

// ComputeOfferPrice returns the price at an offer's bus or, for a transfer, the value of moving 1 MW.
func (s *Solver) ComputeOfferPrice(offer int) (price float64) {
	for i := range s.Prices {
		price += s.Prices[i].Price * s.binding[i].factors[offer]
	}
	return price
}

// ComputePriceBound returns a bound on the magnitude of every offer's price.
func (s *Solver) ComputePriceBound() (bound float64) {
	for i, b := range s.Prices {
		bound += math.Abs(b.Price) * s.binding[i].maxFactor
	}
	return bound
}

// ComputeCostChange returns how much more than at [Solver.CopyFrom] the offers outside [first, end) cost. None of them may
// have been replaced.
func (s *Solver) ComputeCostChange(first, end int) (change float64) {
	for i := range s.slots {
		if slot := &s.slots[i]; int(slot.offer) < first || int(slot.offer) >= end {
			previous := s.source.outputs[slot.offer]
			change += (slot.output - previous) * (slot.price + slot.slope*(slot.output+previous)/2)
		}
	}
	return change
}

// ComputeLoadPayment returns the value of the period's loads, at the prices of their buses.
func (s *Solver) ComputeLoadPayment() (bill float64) {
	for _, b := range s.Prices {
		bill += b.Price * s.periodWithdrawals[s.period][b.Row]
	}
	return bill
}

// Solve finds the cheapest outputs and their prices, or returns [ErrInfeasible]. After an error the solver must be
// started or copied into.
func (s *Solver) Solve() error {
	for range 1000 + 100*(len(s.offers)+s.ConstraintCount()) {
		s.clipOutputs()
		s.updateBasis()
		if findMaxMagnitude(s.shortfalls) <= s.computeMaxShortfall() {
			b, shortfall, isOverloaded := s.findMostOverloadedLine()
			if !isOverloaded {
				s.setUntiltedPrices()
				return nil
			} else if s.aggregation != nil {
				return ErrAggregateExceeded
			}
			s.bindRow(b, shortfall)
			s.updateBasis()
		}
		isBounded := s.ascendDualObjective()
		if s.aggregation != nil && (!isBounded || s.computePriceDrift(0) > s.aggregation.maxLinearDrift) {
			return ErrAggregateExceeded
		} else if !isBounded && !s.discardResidualShortfalls() {
			return ErrInfeasible
		}
	}
	return errors.New("the dispatch did not converge; the case may be nearly infeasible")
}

// computeMaxShortfall returns the shortfall up to which a binding row counts as met.
func (m *Model) computeMaxShortfall() float64 { return m.Tolerance() / 1000 }

// clipOutputs sets the outputs from the unclipped ones, and updates the shortfalls.
func (s *Solver) clipOutputs() {
	const vectorSpeedup = 16 // of a dense product over a strided one
	s.changes, s.changedSlots = memory.ResizeBuffer(s.changes, len(s.slots)), s.changedSlots[:0]
	clear(s.changes)
	for i := range s.slots {
		slot := &s.slots[i]
		if slot.side*(slot.unclipped-slot.output) > 0 {
			continue
		}
		previous := slot.output
		if slot.clipOutput(); slot.output != previous {
			s.changes[i], s.changedSlots, s.outputs[slot.offer] = slot.output-previous, append(s.changedSlots, i), slot.output
		}
		if slot.side == 0 && !slot.isInBasis {
			s.enteringSlots = append(s.enteringSlots, i)
		}
	}
	for r, factors := range s.slotFactors {
		if vectorSpeedup*len(s.changedSlots) > len(s.slots) {
			s.shortfalls[r] -= dot(factors, s.changes)
			continue
		}
		change := 0.0
		for _, i := range s.changedSlots {
			change += factors[i] * s.changes[i]
		}
		s.shortfalls[r] -= change
	}
}

// ascendDualObjective moves the prices along a direction for as long as the dual rises. It reports whether the ascent is bounded.
func (s *Solver) ascendDualObjective() bool {
	slope := s.computeDirection()
	maxStep, leaving := math.Inf(1), -1
	for r := s.IslandCount; r < len(s.binding); r++ {
		b, change := &s.binding[r], s.direction[r]
		if isVanishing := change != 0 && b.Upper == (change > 0); isVanishing && -b.Price/change < maxStep {
			maxStep, leaving = max(-b.Price/change, 0), r
		}
	}
	if limit := s.findBlockingStep(); limit < maxStep {
		maxStep, leaving = limit, -1
	}
	s.shifts = s.shifts[:0]
	var step float64
	for isScreenValid := false; !isScreenValid; {
		s.extendShifts()
		step = s.findBestStep(slope, maxStep)
		isScreenValid = !s.widenWorkingSet(s.computePriceDrift(step))
	}
	if math.IsInf(step, 1) {
		return false
	}
	for i, shift := range s.shifts {
		s.slots[i].unclipped += step * shift * s.slots[i].responsiveness
	}
	for r, change := range s.direction {
		s.binding[r].Price += step * change
	}
	if step == maxStep && leaving >= 0 {
		s.releaseRow(leaving)
	}
	return true
}

// bindRow appends a binding row, at a price of zero.
func (s *Solver) bindRow(b Binding, shortfall float64) {
	row := s.getRow(b.Row)
	s.binding, s.shortfalls = append(s.binding, bindingRow{Binding: b, factorRow: row}), append(s.shortfalls, shortfall)
	factors := s.slotFactors.appendRow(len(s.slots))
	for i := range factors {
		factors[i] = row.factors[s.slots[i].offer]
	}
	s.appendBasisRow(factors, b.Row)
}

// releaseRow removes the binding row at an index. Its price is zero.
func (s *Solver) releaseRow(index int) {
	s.removeBasisRow(index)
	s.releasedDrift += math.Abs(s.binding[index].screenedPrice) * s.binding[index].maxFactor
	s.binding, s.shortfalls = swapRemove(s.binding, index), swapRemove(s.shortfalls, index)
	s.slotFactors.removeRow(index)
}
