// Package powerlaw fits straight lines on logarithmic scales.
package powerlaw

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Line is y = exp(Intercept) × x^Slope, fitted to points from x = From to To.
type Line struct{ Intercept, Slope, From, To float64 }

// Evaluate returns y at x.
func (l Line) Evaluate(x float64) float64 { return math.Exp(l.Intercept + l.Slope*math.Log(x)) }

// Fit returns the least-squares line through the points whose x lies between from and to, and whose coordinates are positive
// and finite. xs must ascend. ok is false for fewer than minCount such points.
func Fit(xs, ys []float64, from, to float64, minCount int) (line Line, ok bool) {
	var logXs, logYs []float64
	for i, x := range xs {
		if x >= from && x <= to && x > 0 && ys[i] > 0 && !math.IsInf(ys[i], 1) {
			if line.To = x; logXs == nil {
				line.From = x
			}
			logXs, logYs = append(logXs, math.Log(x)), append(logYs, math.Log(ys[i]))
		}
	}
	if len(logXs) < minCount {
		return Line{}, false
	}
	line.Intercept, line.Slope = stat.LinearRegression(logXs, logYs, nil, false)
	return line, true
}

// FitConvergence fits errors against rounds over the later half of the log axis, up to where they reach rounding error.
// It omits the last point, which may come from a more thorough search than the others, and needs three points.
func FitConvergence(rounds, errors []float64) (line Line, ok bool) {
	const relativeTolerance, minCount = 1e-13, 3
	end, maxError := 0, 0.0
	for ; end < len(rounds)-1; end++ {
		if maxError = max(maxError, errors[end]); !(errors[end] > relativeTolerance*maxError) {
			break
		}
	}
	if end == 0 {
		return Line{}, false
	}
	return Fit(rounds[:end], errors[:end], math.Sqrt(rounds[end-1]), rounds[end-1], minCount)
}
