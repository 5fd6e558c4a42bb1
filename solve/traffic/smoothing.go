package traffic

import (
	"math"
	"slices"
)

// smoothing is a method of multipliers, for heavily congested networks. There a small shift changes the costs so much
// that each origin can move little flow in a sweep, even where the shifts of different origins would cancel.
//
// While it is active, an arc's cost is that of the flow referenceFlow + weight × (flow − referenceFlow), which
// multiplies its slope by weight, and after each sweep that flow becomes the reference. An equilibrium is a fixed
// point at any weight. A cycle lowers the weight, and then raises it back to 1, where the costs are exact.
type smoothing struct {
	weight         float64
	referenceFlows []float64 // by arc; nil at a weight of 1
	isDescending   bool
	gaps           []float64 // observed since the weight last left or reached 1
	cycleStartGap  float64   // of the last cycle
}

func newSmoothing() smoothing { return smoothing{weight: 1, cycleStartGap: math.Inf(1)} }

func (s *smoothing) isActive() bool { return s.referenceFlows != nil }

// smoothFlow returns the flow at which the cost of arc is evaluated.
func (s *smoothing) smoothFlow(arc int32, flow float64) float64 {
	if !s.isActive() {
		return flow
	}
	return s.referenceFlows[arc] + s.weight*(flow-s.referenceFlows[arc])
}

// advanceCycle sets the weight and the reference flows for the next sweep, after one that observed gap and ended at
// flows. The caller must then recompute the costs.
func (s *smoothing) advanceCycle(flows []float64, gap, target float64) {
	const (
		minWeight = 0.01 // the reference flow of an arc that cannot be avoided converges only at this rate
		// The weight falls slowly, so that the reference flows keep up with the flows.
		descentFactor, ascentFactor = 0.75, 1.6
	)
	s.gaps = append(s.gaps, gap)
	if !s.isActive() {
		if s.shouldStartCycle(target) {
			*s = smoothing{weight: descentFactor, referenceFlows: slices.Clone(flows), isDescending: true, cycleStartGap: gap}
		}
		return
	}
	for arc, flow := range flows {
		s.referenceFlows[arc] = s.smoothFlow(int32(arc), flow)
	}
	if s.isDescending = s.isDescending && !s.shouldEndDescent(target); s.isDescending {
		s.weight = max(s.weight*descentFactor, minWeight)
	} else if s.weight *= ascentFactor; s.weight >= 1 {
		s.weight, s.referenceFlows, s.gaps = 1, nil, nil
	}
}

// shouldStartCycle reports whether exact sweeps converge so slowly that a cycle would reach target sooner.
func (s *smoothing) shouldStartCycle(target float64) bool {
	const (
		window           = 3   // sweeps over which the rate is measured
		minSlowRate      = 0.6 // an ordinary network has about 0.3
		minCycleLength   = 12  // sweeps
		maxGap           = 0.1 // above this the flows are too inaccurate to serve as a reference
		maxCycleGapRatio = 0.5 // between the starts of two cycles, so that cycles without progress end
	)
	gap, rate := s.gaps[len(s.gaps)-1], s.computeRate(window)
	return rate > minSlowRate && gap*math.Pow(rate, minCycleLength) > target && gap < min(maxGap, maxCycleGapRatio*s.cycleStartGap)
}

// shouldEndDescent reports whether the gap at the smoothed costs is low enough, or is decreasing slowly.
func (s *smoothing) shouldEndDescent(target float64) bool {
	const (
		window, minSlowRate = 5, 0.85
		// The gap rises again with the weight, by the error of the reference flows. That is proportional to the gap at
		// the start of the cycle, so a longer descent would be wasted.
		targetRatio, startRatio = 0.3, 0.005
	)
	return s.gaps[len(s.gaps)-1] <= max(targetRatio*target, startRatio*s.cycleStartGap) || s.computeRate(window) > minSlowRate
}

// computeRate returns the mean factor by which each of the last window sweeps changed the gap, or 0 if there were fewer.
func (s *smoothing) computeRate(window int) float64 {
	last := len(s.gaps) - 1
	if last < window {
		return 0
	}
	return math.Pow(s.gaps[last]/s.gaps[last-window], 1/float64(window))
}
