package market

import (
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/tape"
)

// The cost models in column 1 of gencost and dclinecost.
const piecewise, polynomial = 1, 2

// countCostValues returns how many values a cost row declares after its column 4.
func countCostValues(r row) float64 {
	if r.getColumn(costModel) == piecewise {
		return 2 * r.getColumn(costCount)
	}
	return r.getColumn(costCount)
}

// readCost returns a cost, or a clause that says what is wrong with it. If hasFixedOutput, the device's
// limits are equal, and one point is enough for a piecewise cost.
func readCost(r row, hasFixedOutput bool) (cost Cost, fault string) {
	model, count, data := r.getColumn(costModel), r.getColumn(costCount), r.values[costCount:]
	switch {
	case model != piecewise && model != polynomial:
		return cost, "must have model 1 (piecewise) or 2 (polynomial) in column 1"
	case model == piecewise && count < 1 || count < 0 || count != math.Trunc(count):
		return cost, "must have a count in column 4, of coefficients or of points"
	}
	if count = countCostValues(r); count > float64(len(data)) {
		return cost, fmt.Sprintf("needs %v numbers after column 4, and has %d", count, len(data))
	}
	data = data[:int(count)]
	for _, x := range data {
		if !tape.IsFinite(x) {
			return cost, "must be made of finite numbers"
		}
	}
	if model == piecewise {
		return readPiecewiseCost(data, hasFixedOutput)
	}
	var byPower [3]float64
	for i, coefficient := range data {
		if power := len(data) - 1 - i; power < len(byPower) {
			byPower[power] = coefficient
		} else if coefficient != 0 {
			return cost, fmt.Sprintf("has degree %d, and may be linear, quadratic or piecewise", power)
		}
	}
	if byPower[2] < 0 {
		return cost, "must be convex, and has a negative quadratic term"
	}
	return Cost{Fixed: byPower[0], Linear: byPower[1], Quadratic: byPower[2]}, ""
}

// readPiecewiseCost reads a piecewise cost, in which a repeated point counts once.
func readPiecewiseCost(data []float64, hasFixedOutput bool) (cost Cost, fault string) {
	points := slices.CompactFunc(slices.Collect(slices.Chunk(data, 2)), slices.Equal)
	output, value := points[0][0], points[0][1]
	switch hasRange := slices.ContainsFunc(points, func(point []float64) bool { return point[0] != output }); {
	case hasRange:
		return interpolatePoints(slices.Concat(points...))
	case !hasFixedOutput:
		return cost, fmt.Sprintf("needs points at two or more outputs, and has only %v MW", output)
	case output == 0:
		return Cost{Fixed: value}, ""
	}
	return Cost{Linear: value / output}, ""
}

// interpolatePoints joins pairs of an output and its cost. The first and last pieces run on beyond them.
func interpolatePoints(data []float64) (cost Cost, fault string) {
	const rounding = 1e-3 // of the printed points, which can make a straight line dip
	for i, before := 0, math.Inf(-1); i+2 < len(data); i += 2 {
		slope := (data[i+3] - data[i+1]) / (data[i+2] - data[i])
		switch {
		case data[i+2] <= data[i]:
			return cost, "must have its points in increasing order of output"
		case slope < before-rounding*math.Abs(slope):
			return cost, fmt.Sprintf("must be convex, and its slope falls from %.6g to %.6g at %v MW", before, slope, data[i])
		case i == 0:
			cost.Fixed, cost.Linear = data[1]-slope*data[0], slope
		default:
			cost.Kinks = append(cost.Kinks, Kink{data[i], slope})
		}
		before = slope
	}
	return cost, ""
}
