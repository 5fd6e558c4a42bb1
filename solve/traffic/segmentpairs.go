package traffic

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/settle.git/random"
)

// A segmentPair is a pair of segments between the same two nodes, and the origins known to use either.
type segmentPair struct {
	first, second segment
	offset        float64 // what its origins' classes pay on first, minus on second, beyond the arcs' costs
	origins       []int32
	key           uint64
	idlePasses    int // consecutive passes in which its costlier segment had no flow, or a negligible excess cost
}

// orientSegments returns the source and destination of shift, which is positive from the first segment to the
// second.
func (pair *segmentPair) orientSegments(shift float64) (from, to segment) {
	if shift < 0 {
		return pair.second, pair.first
	}
	return pair.first, pair.second
}

// A segmentPairSet looks up pairs by a hash of their arcs and their offset, so classes share a pair if they
// compare its segments alike. A collision can only slow convergence, since the gap is certified.
type segmentPairSet struct {
	all   []*segmentPair
	byKey map[uint64]*segmentPair
}

func (set *segmentPairSet) registerPair(costly, cheap segment, offset float64, origin int32) {
	var key uint64
	if offset != 0 { // oriented by the segments' last arcs, which differ
		key = uint64(random.Seed(math.Float64bits(offset * float64(cmp.Compare(costly[0], cheap[0])))))
	}
	for _, s := range []segment{costly, cheap} {
		for _, arc := range s {
			key += uint64(random.Seed(uint64(arc)))
		}
	}
	pair := set.byKey[key]
	if pair == nil {
		both := slices.Concat(costly, cheap)
		pair = &segmentPair{first: both[:len(costly)], second: both[len(costly):], offset: offset, key: key}
		set.all, set.byKey[key] = append(set.all, pair), pair
	}
	if pair.idlePasses = 0; !slices.Contains(pair.origins, origin) {
		pair.origins = append(pair.origins, origin)
	}
}

func (set *segmentPairSet) removeIdlePairs() {
	const maxIdlePasses = 3 // a removed pair is registered again when a sweep needs it
	set.all = slices.DeleteFunc(set.all, func(pair *segmentPair) bool {
		if pair.idlePasses > maxIdlePasses {
			delete(set.byKey, pair.key)
		}
		return pair.idlePasses > maxIdlePasses
	})
}

// balanceSegmentPairs iterates over the segment pairs until their total excess cost is small relative to excess.
func (a *assignment) balanceSegmentPairs(ctx context.Context, excess float64) {
	// Further accuracy is wasted until the next sweep finds new pairs. A joint step costs several passes.
	const maxExactPasses, maxSmoothedPasses, passesPerJointStep, relativeTolerance = 30, 12, 4, 1e-3
	maxPasses := maxExactPasses
	if a.smoothing.isActive() {
		maxPasses = maxSmoothedPasses
	}
	for pass, remaining := 1, math.Inf(1); pass <= maxPasses && remaining > relativeTolerance*excess && ctx.Err() == nil; pass++ {
		if pass%passesPerJointStep == 0 && !a.smoothing.isActive() {
			a.takeJointStep()
		}
		minExcess := a.computeMinPairExcess(remaining)
		remaining = 0
		for _, pair := range a.segmentPairs.all {
			remaining += a.balanceSegmentPair(pair, minExcess)
		}
		a.segmentPairs.removeIdlePairs()
	}
}

// computeMinPairExcess returns the excess cost below which a pair counts as idle, given the pairs' total in the
// previous pass. It is 0 until the pairs outnumber the independent cycles of a road network, about half
// its arcs, so that many are redundant.
func (a *assignment) computeMinPairExcess(total float64) float64 {
	const (
		minExcessRatio      = 0.5 // to the mean
		negligiblePairCount = 1 << 13
	)
	pairCount := len(a.segmentPairs.all)
	if pairCount <= max(len(a.Arcs)/2, negligiblePairCount) || math.IsInf(total, 1) {
		return 0
	}
	return minExcessRatio * total / float64(pairCount)
}

// balanceSegmentPair takes a Newton step on pair, and returns its excess cost before the step.
func (a *assignment) balanceSegmentPair(pair *segmentPair, minExcess float64) (excess float64) {
	saving, slope := a.compareSegments(pair.first, pair.second, pair.offset)
	if saving == 0 {
		return 0
	}
	from, to := pair.orientSegments(saving)
	offset := pair.offset * math.Copysign(1, saving)
	saving = math.Abs(saving)
	available, originCount := a.sumAvailableFlow(pair.origins, from, saving/slope)
	if available == 0 {
		pair.idlePasses++
		return 0
	}
	a.shiftOriginFlows(pair.origins, from, to, a.equaliseCosts(from, to, offset, saving, min(saving/slope, available)))
	// The last origin that was used may have flow left, so it is used first next time.
	pair.origins[0], pair.origins[originCount-1] = pair.origins[originCount-1], pair.origins[0]
	if pair.idlePasses++; saving*available >= minExcess {
		pair.idlePasses = 0
	}
	return saving * available
}

// sumAvailableFlow sums the flow of origins on s until it reaches requiredFlow, and returns how many origins it
// used.
func (a *assignment) sumAvailableFlow(origins []int32, s segment, requiredFlow float64) (total float64, originCount int) {
	for ; originCount < len(origins) && total < requiredFlow; originCount++ {
		total += a.origins[origins[originCount]].flows.findMinFlow(s)
	}
	return total, originCount
}

// shiftOriginFlows shifts up to amount of the flow of origins between the segments, and returns the amount
// shifted.
func (a *assignment) shiftOriginFlows(origins []int32, from, to segment, amount float64) (moved float64) {
	remaining := amount
	for i := 0; i < len(origins) && remaining > 0; i++ {
		flows := a.origins[origins[i]].flows
		if part := min(flows.findMinFlow(from), remaining); part > 0 {
			flows.shiftFlow(from, to, part)
			remaining, moved = remaining-part, moved+part
		}
	}
	return moved
}
