package dispatch

import (
	"iter"
	"math"

	"example.com/settle.git/internal/memory"
)

// An offer's class is the binary exponent of its distance: how far its price must move before it leaves its bound.
// Class 0 is within 2^minClassExponent of the price scale, and classCount stands for an offer with no range.
const (
	classCount       = 32
	minClassExponent = -20
)

// An offerScreen orders offers by class. Copies of a solver share it.
type offerScreen struct {
	offers    []Offer
	classes   []uint8 // by offer
	order     []int32
	classEnds [classCount + 1]int32 // indices in order
}

// A slot is an offer in the working set.
type slot struct {
	// unclipped is the output at the present prices if there were no bounds. It is moved with the prices and not
	// computed from them, which would lose the digits of a tilt.
	unclipped, output, low, high float64
	side                         float64 // 1 beyond high, -1 below low, and 0 if the offer is free
	responsiveness, root         float64 // output for each unit of price, and its square root
	price, slope                 float64 // as offered
	loadedOutput                 float64 // the output that the loadings count
	offer                        int32
	isInBasis                    bool // as a basic or a superbasic offer
}

// A workingSet holds the offers that the prices may have reached since they were screened. The others stay at their
// bounds and cost nothing, so that a change of one offer takes about the same time in a market of any size.
type workingSet struct {
	slots       []slot
	slotIndices []int32 // by offer; -1 if it has no slot
	slotFactors matrix  // by binding row, then slot

	screen        *offerScreen
	nextClass     int     // the lowest that has offers outside the working set
	maxDrift      float64 // the lowest distance of that class
	releasedDrift float64 // the part of the drift that comes from rows that no longer bind

	// The remaining fields are scratch space.
	ownScreen               offerScreen
	screenedPrices, changes []float64
	changedSlots            []int
	previousSlots           []slot
}

func (s *slot) clipOutput() {
	switch {
	case s.unclipped > s.high:
		s.output, s.side = s.high, 1
	case s.unclipped < s.low || s.low == s.high:
		s.output, s.side = s.low, -1
	default:
		s.output, s.side = s.unclipped, 0
	}
}

func (s *Solver) clearWorkingSet() {
	for i := range s.slots {
		s.slotIndices[s.slots[i].offer] = -1
	}
	s.slots = s.slots[:0]
	s.slotFactors.resize(len(s.binding), 0)
}

func (s *Solver) copyWorkingSet(from *workingSet) {
	for i := range s.slots {
		s.slotIndices[s.slots[i].offer] = -1
	}
	s.slots = append(s.slots[:0], from.slots...)
	for i := range s.slots {
		s.slotIndices[s.slots[i].offer] = int32(i)
	}
	s.slotFactors.copyFrom(from.slotFactors)
	s.screen, s.nextClass, s.maxDrift, s.releasedDrift = from.screen, from.nextClass, from.maxDrift, from.releasedDrift
}

// screenOffers classifies offers at the present prices, by a counting sort.
func (s *Solver) screenOffers(offers []Offer) {
	screen := &s.ownScreen
	screen.offers, screen.classes, screen.order = offers, memory.ResizeBuffer(screen.classes, len(offers)), memory.ResizeBuffer(screen.order, len(offers))
	s.screen, s.nextClass, s.releasedDrift, s.screenedPrices = screen, 0, 0, memory.ResizeBuffer(s.screenedPrices, len(offers))
	clear(s.screenedPrices)
	for r := range s.binding {
		b := &s.binding[r]
		b.screenedPrice = b.Price
		addScaled(s.screenedPrices, b.Price, b.factors)
	}
	const mantissaBits, exponentBias = 52, 1023
	clear(screen.classEnds[:])
	inverseScale := 1 / s.priceScale
	for j, price := range s.screenedPrices {
		o, class := &offers[j], classCount
		if o.MinOutput < o.MaxOutput {
			lowest, highest := o.MarginalPriceAt(o.MinOutput), o.MarginalPriceAt(o.MaxOutput)
			distance := (math.Abs(price-(lowest+highest)/2) - (highest-lowest)/2 - 2*tilt*math.Abs(o.Price)) * inverseScale
			exponent := int(int64(math.Float64bits(distance))>>mantissaBits) - exponentBias // very negative if the distance is
			class = min(max(exponent-minClassExponent+1, 0), classCount-1)
		}
		screen.classes[j] = uint8(class)
		screen.classEnds[class]++
	}
	start := int32(0)
	for class, count := range screen.classEnds {
		screen.classEnds[class], start = start, start+count
	}
	for j, class := range screen.classes {
		screen.order[screen.classEnds[class]] = int32(j)
		screen.classEnds[class]++
	}
}

// activateOffers adds classes to the working set until it covers a drift of the prices, or has maxSlotCount slots.
func (s *Solver) activateOffers(drift float64, maxSlotCount int) {
	const safetyFactor = 0.99 // covers the tilt and the rounding of a distance
	start := int32(0)
	if s.nextClass > 0 {
		start = s.screen.classEnds[s.nextClass-1]
	}
	for ; s.nextClass < classCount; s.nextClass++ {
		end := s.screen.classEnds[s.nextClass]
		if start == end {
			continue
		}
		s.maxDrift = safetyFactor * s.priceScale * float64(int64(1)<<s.nextClass) / (1 << (1 - minClassExponent))
		if s.nextClass > 0 && (s.maxDrift > drift || len(s.slots) >= maxSlotCount) {
			return
		}
		for _, offer := range s.screen.order[start:end] {
			if s.slotIndices[offer] < 0 {
				s.SetOffer(int(offer), s.screen.offers[offer])
			}
		}
		start = end
	}
	s.maxDrift = math.Inf(1)
}

// widenWorkingSet adds offers if a drift of the prices could reach one outside it, and reports whether it did.
func (s *Solver) widenWorkingSet(drift float64) bool {
	if drift < s.maxDrift || s.nextClass == classCount {
		return false
	}
	s.activateOffers(drift, len(s.slots)+max(len(s.slots)-len(s.basicSlots)-len(s.superbasicSlots), 1))
	return true
}

// computePriceDrift bounds how far a step along the direction leaves any offer's price from where it was screened.
func (s *Solver) computePriceDrift(step float64) float64 {
	if math.IsInf(step, 1) {
		return step
	}
	drift := s.releasedDrift
	for r := range s.binding {
		b := &s.binding[r]
		drift += math.Abs(b.Price+step*s.direction[r]-b.screenedPrice) * b.maxFactor
	}
	return drift
}

func (s *Solver) appendSlot(added slot) {
	s.slotIndices[added.offer], s.slots = int32(len(s.slots)), append(s.slots, added)
	for r, factors := range s.slotFactors {
		s.slotFactors[r] = append(factors, s.binding[r].factors[added.offer])
	}
}

// SetOffer replaces an offer.
func (s *Solver) SetOffer(offer int, o Offer) {
	isNew := s.slotIndices[offer] < 0
	if isNew {
		s.appendSlot(slot{offer: int32(offer), output: s.Outputs[offer], loadedOutput: s.Outputs[offer]})
	}
	own, origin := &s.slots[s.slotIndices[offer]], o.computeTiltOrigin()
	own.price, own.slope, own.low, own.high = o.Price, o.Slope, o.MinOutput, o.MaxOutput
	own.responsiveness, own.unclipped, own.side = 0, origin, 0
	if o.MaxOutput > o.MinOutput {
		price := 0.0
		for r := range s.binding {
			price += s.binding[r].Price * s.slotFactors[r][s.slotIndices[offer]]
		}
		own.responsiveness = 1 / max(o.Slope, tilt*max(math.Abs(o.Price), s.priceScale)/(o.MaxOutput-o.MinOutput))
		own.unclipped += (price - o.MarginalPriceAt(origin)) * own.responsiveness
	}
	own.root = math.Sqrt(own.responsiveness)
}

// IterateWorkingSet yields a superset of the offers whose outputs have changed since [Solver.CopyFrom]. The source must
// not be aggregated.
func (s *Solver) IterateWorkingSet() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s.slots {
			if !yield(int(s.slots[i].offer)) {
				return
			}
		}
	}
}
