package gp

import (
	"math"
	"slices"

	"example.com/settle.git/random"
)

// A dataset holds the observations, with those at one point pooled.
type dataset struct {
	Inputs     int
	Points     []float64 // concatenated, oldest first
	Moments    []moments `json:"Tallies"` // by point
	indexByKey map[random.Key]int
}

// moments summarises the observations at one point.
type moments struct {
	Count, Mean       float64
	SquaredDeviations float64 `json:"Scatter"` // summed, from Mean
}

func (t *moments) addValue(y float64) {
	deviation := y - t.Mean
	t.Count++
	t.Mean += deviation / t.Count
	t.SquaredDeviations += float64(deviation * (y - t.Mean))
}

func (r *dataset) point(i int) []float64 { return r.Points[i*r.Inputs:][:r.Inputs] }

func hashPoint(x []float64) (key random.Key) {
	for _, number := range x {
		key = key.With(math.Float64bits(number) + random.Increment)
	}
	return key
}

// addObservation adds the value y at the point x, and reports whether x is new.
func (r *dataset) addObservation(x []float64, y float64) bool {
	if r.indexByKey == nil {
		r.indexByKey = map[random.Key]int{}
		for i := range r.Moments {
			r.indexByKey[hashPoint(r.point(i))] = i
		}
	}
	key := hashPoint(x)
	i, known := r.indexByKey[key]
	if known = known && slices.Equal(r.point(i), x); !known {
		i, r.Points, r.Moments = len(r.Moments), append(r.Points, x...), append(r.Moments, moments{})
		r.indexByKey[key] = i
	}
	r.Moments[i].addValue(y)
	return !known
}

// dropOldest removes the count oldest points.
func (r *dataset) dropOldest(count int) {
	r.Points, r.Moments, r.indexByKey = slices.Delete(r.Points, 0, count*r.Inputs), slices.Delete(r.Moments, 0, count), nil
}

// subsample returns at most maxCount of the points, at evenly spaced indices.
func (r *dataset) subsample(maxCount int) *dataset {
	n := len(r.Moments)
	if n <= maxCount {
		return r
	}
	subset := &dataset{Inputs: r.Inputs}
	for i := range maxCount {
		at := ((i+1)*n - 1) / maxCount
		subset.Points, subset.Moments = append(subset.Points, r.point(at)...), append(subset.Moments, r.Moments[at])
	}
	return subset
}

// computeMeanSquare returns the mean squared deviation of the observations from priorMean, or from their own mean
// if that is nil.
func (r *dataset) computeMeanSquare(priorMean *float64) float64 {
	var count, mean, squares float64
	for _, t := range r.Moments {
		count += t.Count
		mean += float64((t.Mean - mean) * (t.Count / count))
	}
	if priorMean != nil {
		mean = *priorMean
	}
	for _, t := range r.Moments {
		squares += t.SquaredDeviations + float64(t.Count*(t.Mean-mean)*(t.Mean-mean))
	}
	return squares / max(count, 1)
}

// computeBounds returns the minimum and the maximum of each input.
func (r *dataset) computeBounds() (low, high []float64) {
	low, high = make([]float64, r.Inputs), make([]float64, r.Inputs)
	copy(low, r.Points)
	copy(high, r.Points)
	for x := range slices.Chunk(r.Points, r.Inputs) {
		for i := range x {
			low[i], high[i] = min(low[i], x[i]), max(high[i], x[i])
		}
	}
	return low, high
}
