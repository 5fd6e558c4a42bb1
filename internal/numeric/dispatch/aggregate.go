package dispatch

import (
	"errors"
	"math"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/memory"
)

// ErrAggregateExceeded says that a change reaches beyond what [Solver.Aggregate] assumed. It must be solved from the
// original solver instead.
var ErrAggregateExceeded = errors.New("the prices left the range in which the aggregated offers are linear")

const (
	// maxAggregateCount limits the binding rows of a solver that aggregates. With more, the bound on the drift is too loose.
	maxAggregateCount = 12
	// minAggregatedCount is the number of offers below which aggregating saves less than it costs.
	minAggregatedCount = 24
	// linearDriftRatio is the drift that an aggregate allows for each binding row, as a multiple of what an offer's
	// whole range would cause without congestion.
	linearDriftRatio = 3
)

// An aggregation replaces sloped offers that are far from their bounds by at most one unbounded offer for each binding
// row, which together respond to the prices in the same way. Their indices follow those of the model's offers.
type aggregation struct {
	maxLinearDrift   float64 // at which some member could reach a bound
	aggregateColumns matrix  // by aggregate: the loadings that a unit of it adds

	// These are scratch space. members has the slots that were replaced, and memberWeights an orthonormal row for each aggregate.
	members          []slot
	memberWeights    matrix
	aggregateFactors matrix // by binding row, then aggregate
}

// Aggregate makes s a smaller equivalent of from, after its [Solver.PrepareCopies], for changes of the offers in
// [first, end). It reports whether that is worth while. A copy of s keeps only the outputs of its working set current.
func (s *Solver) Aggregate(from *Solver, first, end int) bool {
	if len(from.binding) > maxAggregateCount || len(from.superbasicSlots) < minAggregatedCount {
		return false
	}
	s.CopyFrom(from)
	s.version++
	a := &s.ownAggregation
	s.previousSlots, a.members = append(s.previousSlots[:0], s.slots...), a.members[:0]
	a.maxLinearDrift = s.estimateDrift(first, end)
	s.clearWorkingSet()
	for i := range s.previousSlots {
		slot := &s.previousSlots[i]
		isLinear := slot.side == 0 && slot.slope > 0 && min(slot.output-slot.low, slot.high-slot.output) > a.maxLinearDrift*slot.responsiveness
		if isLinear && (int(slot.offer) < first || int(slot.offer) >= end) {
			a.members = append(a.members, *slot)
		} else {
			s.appendSlot(*slot)
		}
	}
	if len(a.members) < minAggregatedCount {
		return false
	}
	s.orthogonaliseMembers()
	s.appendAggregates()
	s.aggregation = a
	s.resetBasis()
	s.updateBasis()
	return true
}

// estimateDrift returns a drift that a change of one offer in [first, end) seldom exceeds.
func (s *Solver) estimateDrift(first, end int) float64 {
	var responsiveness, maxRange float64
	for i := range s.slots {
		if slot := &s.slots[i]; slot.side == 0 && slot.slope > 0 {
			responsiveness += slot.responsiveness
		}
	}
	for _, o := range s.screen.offers[first:end] {
		maxRange = max(maxRange, o.MaxOutput-o.MinOutput)
	}
	return linearDriftRatio * float64(len(s.binding)) * maxRange / responsiveness
}

// orthogonaliseMembers factorises the members' weighted factors as aggregateFactors × memberWeights, by Gram-Schmidt.
func (s *Solver) orthogonaliseMembers() {
	a := &s.ownAggregation
	a.memberWeights.resize(0, 0)
	a.aggregateFactors.resize(len(s.binding), len(s.binding))
	for r, factors := range a.aggregateFactors {
		clear(factors)
		count := len(a.memberWeights)
		weights := a.memberWeights.appendRow(len(a.members))
		for i := range weights {
			weights[i] = s.binding[r].factors[a.members[i].offer] * a.members[i].root
		}
		originalNorm := math.Sqrt(dot(weights, weights))
		for range 2 { // the second pass removes the rounding of the first
			for earlier, other := range a.memberWeights[:count] {
				overlap := dot(weights, other)
				factors[earlier] += overlap
				addScaled(weights, -overlap, other)
			}
		}
		if norm := math.Sqrt(dot(weights, weights)); norm > minPivot*originalNorm {
			factors[count] = norm
			f64.Scale(weights, weights, 1/norm)
		} else {
			a.memberWeights.removeRow(count)
		}
	}
}

// appendAggregates adds their slots, and computes their columns.
func (s *Solver) appendAggregates() {
	a := &s.ownAggregation
	a.aggregateColumns.resize(len(a.memberWeights), len(s.monitoredLines))
	for index, weights := range a.memberWeights {
		added := slot{offer: int32(len(s.offers) + index), low: math.Inf(-1), high: math.Inf(1), responsiveness: 1, root: 1, slope: 1}
		for r, factors := range a.aggregateFactors {
			added.price, s.slotFactors[r] = added.price+s.binding[r].Price*factors[index], append(s.slotFactors[r], factors[index])
		}
		if s.slots = append(s.slots, added); len(s.monitoredLines) == 0 {
			continue
		}
		s.injections, s.flows = memory.ResizeBuffer(s.injections, len(s.Island)), memory.ResizeBuffer(s.flows, len(s.Lines))
		clear(s.injections)
		clear(a.aggregateColumns[index])
		for i, weight := range weights {
			s.offers[a.members[i].offer].Inject(s.injections, weight*a.members[i].root)
		}
		s.addLoadings(a.aggregateColumns[index], s.injections, s.flows)
	}
}
