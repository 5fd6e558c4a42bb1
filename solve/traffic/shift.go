package traffic

import "math"

// segment is a path of arcs, listed in reverse order.
type segment []int32

// arcFlows has a flow for each arc.
type arcFlows []float64

// findMinFlow returns the minimum flow along s, which is the maximum that can be shifted off it.
func (f arcFlows) findMinFlow(s segment) float64 {
	minFlow := math.Inf(1)
	for _, arc := range s {
		if minFlow = min(minFlow, f[arc]); minFlow == 0 {
			break
		}
	}
	return minFlow
}

func (f arcFlows) sumSegment(s segment) (total float64) {
	for _, arc := range s {
		total += f[arc]
	}
	return total
}

// computeDifference returns the sum along from minus that along to, or 0 if f is nil.
func (f arcFlows) computeDifference(from, to segment) float64 {
	if f == nil {
		return 0
	}
	return f.sumSegment(from) - f.sumSegment(to)
}

func (f arcFlows) shiftFlow(from, to segment, amount float64) {
	for _, arc := range from {
		f[arc] -= amount
	}
	for _, arc := range to {
		f[arc] += amount
	}
}

// compareSegments returns the cost of from minus that of to plus offset, and the rate at which that decreases as flow
// shifts. A saving within rounding error is returned as zero.
func (a *assignment) compareSegments(from, to segment, offset float64) (saving, slope float64) {
	const relativeTolerance = 0x1p-51 // two units in the last digit
	var fromCost, toCost float64
	for _, arc := range from {
		fromCost, slope = fromCost+a.costs[arc], slope+a.slopes[arc]
	}
	for _, arc := range to {
		toCost, slope = toCost+a.costs[arc], slope+a.slopes[arc]
	}
	if math.Abs(fromCost-toCost+offset) <= relativeTolerance*fromCost {
		return 0, slope
	}
	return fromCost - toCost + offset, slope
}

func (a *assignment) shiftTotalFlow(from, to segment, amount float64) (saving float64) {
	for _, arc := range from {
		a.setFlow(arc, a.flows[arc]-amount)
		saving += a.costs[arc]
	}
	for _, arc := range to {
		a.setFlow(arc, a.flows[arc]+amount)
		saving -= a.costs[arc]
	}
	return saving
}

// equaliseCosts shifts up to amount of the total flow to the cheaper segment, and returns the amount shifted. On a
// steep cost function Newton's step overshoots, and is halved.
func (a *assignment) equaliseCosts(from, to segment, offset, saving, amount float64) float64 {
	const (
		maxHalvings  = 64
		maxOvershoot = 0.95 // of the initial saving, so that the cost difference always shrinks
	)
	if saving <= 0 {
		return 0
	}
	remaining := a.shiftTotalFlow(from, to, amount)
	for range maxHalvings {
		if remaining+offset > -maxOvershoot*saving {
			break
		}
		amount /= 2
		remaining = a.shiftTotalFlow(from, to, -amount)
	}
	return amount
}
