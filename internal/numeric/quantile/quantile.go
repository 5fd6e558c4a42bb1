// Package quantile finds quantiles in linear time.
package quantile

import (
	"math"
	"slices"
)

// Select returns the 10%, 50% and 90% quantiles of values, by linear interpolation. It reorders values,
// which must not be empty. The quantiles are NaN if any value is.
func Select(values []float64) (low, median, high float64) {
	if nan := math.NaN(); slices.ContainsFunc(values, math.IsNaN) {
		return nan, nan, nan
	}
	start := 0 // the values before it are the smallest
	selectNext := func(probability float64) float64 {
		position := probability * float64(len(values)-1)
		rank := int(position)
		selectRank(values[start:], rank-start)
		start = rank
		below, fraction := values[rank], position-float64(rank)
		if fraction == 0 {
			return below
		}
		selectRank(values[rank+1:], 0)
		return below + fraction*(values[rank+1]-below)
	}
	return selectNext(0.1), selectNext(0.5), selectNext(0.9)
}

// selectRank moves to values[rank] what sorting would, with nothing larger before it and nothing
// smaller after. Sorting every round of a trace would take as long as a short run.
func selectRank(values []float64, rank int) {
	for len(values) > 1 {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		split := partitionBelow(values, pivot)
		if split == 0 { // the pivot is the smallest, so set aside its equals
			if split = partitionBelow(values, math.Nextafter(pivot, math.Inf(1))); split == 0 || rank < split {
				return
			}
		}
		if rank < split {
			values = values[:split]
		} else {
			values, rank = values[split:], rank-split
		}
	}
}

// partitionBelow moves the values below limit to the front, and counts them. It compiles to a loop with
// no branch to mispredict.
func partitionBelow(values []float64, limit float64) (count int) {
	for i, x := range values {
		values[i], values[count] = values[count], x
		below := 0
		if x < limit {
			below = 1
		}
		count += below
	}
	return count
}
