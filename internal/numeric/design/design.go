// Package design maximises an expensive, derivative-free objective over a few bounded variables, such as a metric
// of the outcome that learners reach.
package design

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/optimize"
)

// Range is the domain of one variable.
type Range struct {
	Low, High float64
	IsInteger bool
}

// Trial is an evaluated point with its objective value.
type Trial struct {
	Values []float64
	Score  float64
}

// Objective returns the score of values. Higher is better, and NaN is worst. It must be deterministic.
type Objective func(values []float64) (float64, error)

// Search evaluates at most maxTrials points, and returns them in order. A quarter lie on a lattice over ranges.
// The Nelder-Mead method then restarts from the best point for as long as that improves it. An error of objective
// ends the search.
func Search(ranges []Range, maxTrials int, objective Objective) ([]Trial, error) {
	s := &search{ranges: ranges, maxTrials: maxTrials, objective: objective, scoreCache: map[string]float64{}}
	latticeSize := max(maxTrials/4, 1)
	for i := range latticeSize {
		s.evaluatePoint(s.getLatticePoint(i, latticeSize))
	}
	step := math.Pow(float64(latticeSize), -1/float64(len(ranges)))
	for before := math.Inf(-1); s.bestScore > before && !s.isFinished(); step /= 2 {
		before = s.bestScore
		s.runNelderMead(step)
	}
	return s.trials, s.err
}

type search struct {
	ranges    []Range
	maxTrials int
	objective Objective

	trials        []Trial
	scoreCache    map[string]float64
	cacheHitCount int // consecutive
	bestScore     float64
	bestPoint     []float64 // as fractions of the ranges
	err           error
}

func (s *search) isFinished() bool { return s.err != nil || len(s.trials) >= s.maxTrials }

// getLatticePoint returns point i of count in the unit cube: the lower corner, the upper corner, and then a
// Kronecker lattice, evenly spaced on the first axis and by square roots of primes on the others.
func (s *search) getLatticePoint(i, count int) []float64 {
	if i < 2 {
		return slices.Repeat([]float64{float64(i)}, len(s.ranges))
	}
	point := []float64{float64(i-1) / float64(count-1)}
	for _, prime := range primes[:len(s.ranges)-1] {
		_, fraction := math.Modf(float64(i) * math.Sqrt(prime))
		point = append(point, fraction)
	}
	return point
}

var primes = [...]float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67}

// MaxRanges is the maximum number of variables.
const MaxRanges = len(primes) + 1

// interpolate returns the value at fraction of the range, rounded to the decimal digit of a millionth of its
// width.
func (r Range) interpolate(fraction float64) float64 {
	if r.IsInteger {
		return min(math.Floor(r.Low+fraction*(r.High-r.Low+1)), r.High)
	}
	decimals := 6 - int(math.Floor(math.Log10(r.High-r.Low)))
	x, _ := strconv.ParseFloat(strconv.FormatFloat(r.Low*(1-fraction)+r.High*fraction, 'f', max(decimals, 0), 64), 64)
	return min(max(x, r.Low), r.High) + 0
}

func (s *search) evaluatePoint(point []float64) float64 {
	values := make([]float64, len(point))
	for i, r := range s.ranges {
		values[i] = r.interpolate(point[i])
	}
	key := fmt.Sprint(values)
	if score, isCached := s.scoreCache[key]; isCached || s.isFinished() {
		s.cacheHitCount++
		return score
	}
	score, err := s.objective(values)
	if s.err, s.cacheHitCount = err, 0; err != nil {
		return 0
	}
	s.trials = append(s.trials, Trial{values, score})
	if !(score > -math.MaxFloat64) {
		score = -math.MaxFloat64
	}
	if s.scoreCache[key] = min(score, math.MaxFloat64); s.bestPoint == nil || score > s.bestScore {
		s.bestScore, s.bestPoint = score, point
	}
	return s.scoreCache[key]
}

// runNelderMead searches over angles whose squared sines are the fractions of the ranges. The problem is thus
// unconstrained, and an optimum at a bound is a smooth maximum.
func (s *search) runNelderMead(step float64) {
	const maxStalledSteps = 8
	angles := make([]float64, len(s.ranges))
	for i, fraction := range s.bestPoint {
		angles[i] = math.Asin(math.Sqrt(fraction))
	}
	s.cacheHitCount = 0
	problem := optimize.Problem{
		Func: func(angles []float64) float64 {
			point := make([]float64, len(angles))
			for i, angle := range angles {
				point[i] = math.Pow(math.Sin(angle), 2)
			}
			return -s.evaluatePoint(point)
		},
		Status: func() (optimize.Status, error) {
			if s.isFinished() || s.cacheHitCount > maxStalledSteps*len(angles) {
				return optimize.Success, nil
			}
			return optimize.NotTerminated, nil
		},
	}
	converger := &optimize.FunctionConverge{Iterations: 2 * maxStalledSteps * len(angles)}
	_, err := optimize.Minimize(problem, angles, &optimize.Settings{Converger: converger}, &optimize.NelderMead{SimplexSize: step})
	s.err = cmp.Or(s.err, err)
}
