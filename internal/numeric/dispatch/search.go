package dispatch

import "math"

// A ramp is what one offer takes off the dual's slope: nothing up to a step, and then more at a
// steady rate until it reaches its other bound.
type ramp struct{ from, to, rate, height float64 }

// findBestStep returns the step at which the dual's slope is used up, or maxStep. It halves the ramps
// around a pivot, as one finds a median.
func (s *Solver) findBestStep(slope, maxStep float64) float64 {
	size := findMaxMagnitude(s.direction)
	low, high, pivot := 0.0, maxStep, min(1, maxStep) // the Newton step is the first pivot
	if !s.isNullStep && size < 100*s.priceScale {     // a very large one could end on a plateau, far beyond where that begins
		switch used := s.computeSlopeReduction(pivot); {
		case math.Abs(used-slope) <= 1e-9*slope, used < slope && pivot == maxStep:
			return pivot
		case used > slope:
			high = pivot
		}
	}
	ramps, high := s.listMovingOffers(slope, high)
	rate := 0.0 // of the ramps that span the bracket
	rounding := min(s.Tolerance()/1e4*size, slope/2)
	for {
		undecided := ramps[:0]
		for _, r := range ramps {
			switch {
			case r.to <= low:
				slope -= r.height
			case r.from >= high:
			case r.from <= low && r.to >= high:
				slope, rate = slope-r.rate*(low-r.from), rate+r.rate
			default:
				undecided = append(undecided, r)
			}
		}
		if ramps = undecided; len(ramps) == 0 {
			break
		}
		if pivot = ramps[len(ramps)/2].from; pivot <= low {
			pivot = ramps[len(ramps)/2].to
		}
		left := slope - rate*(pivot-low)
		for _, r := range ramps {
			if pivot >= r.to {
				left -= r.height
			} else if pivot > r.from {
				left -= r.rate * (pivot - r.from)
			}
		}
		if left > rounding {
			low, slope = pivot, slope-rate*(pivot-low)
		} else {
			high = pivot
		}
	}
	if slope <= 0 {
		return low
	}
	return min(low+slope/rate, high)
}

// findBlockingStep returns a step that takes one flat basic offer just beyond its bound. If a Newton step took several
// there, most would come back, each by a pivot.
func (s *Solver) findBlockingStep() float64 {
	const overshoot = 1e-6 // a share of the offer's range
	step := math.Inf(1)
	if s.isNullStep || len(s.basicSlots) == s.IslandCount {
		return step
	}
	for position, index := range s.basicSlots {
		if index < 0 || s.slots[index].slope > 0 || s.basicShifts[position] == 0 {
			continue
		}
		slot := &s.slots[index]
		speed, distance := s.basicShifts[position]*slot.responsiveness, slot.high-slot.output
		if speed < 0 {
			distance = slot.output - slot.low
		}
		step = min(step, (distance+overshoot*(slot.high-slot.low))/math.Abs(speed))
	}
	return step
}

// computeSlopeReduction returns how much a step takes off the slope.
func (s *Solver) computeSlopeReduction(step float64) (used float64) {
	for i, shift := range s.shifts {
		slot := &s.slots[i]
		change := step * shift * slot.responsiveness
		switch output := slot.unclipped + change; {
		case slot.side*(output-slot.output) > 0:
		case output > slot.high:
			used += shift * (slot.high - slot.output)
		case output < slot.low:
			used += shift * (slot.low - slot.output)
		default:
			used += shift * (slot.unclipped - slot.output + change)
		}
	}
	return used
}

// listMovingOffers returns the ramps that begin before maxStep, which it lowers to the end of any that
// uses up the slope alone.
func (s *Solver) listMovingOffers(slope, maxStep float64) ([]ramp, float64) {
	s.ramps = s.ramps[:0]
	for i, shift := range s.shifts {
		slot := &s.slots[i]
		speed := shift * slot.responsiveness
		if !(math.Abs(slot.output-slot.unclipped) < maxStep*math.Abs(speed)) {
			continue
		}
		end := slot.high
		if speed < 0 {
			end = slot.low
		}
		if slot.output == end {
			continue
		}
		inverseSpeed := 1 / speed
		r := ramp{(slot.output - slot.unclipped) * inverseSpeed, (end - slot.unclipped) * inverseSpeed, speed * shift, (end - slot.output) * shift}
		if s.ramps = append(s.ramps, r); r.height > slope && r.to < maxStep {
			maxStep = r.to
		}
	}
	return s.ramps, maxStep
}
