package diagnosis

import (
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/numeric/cluster"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// The distances within which two answers count as one point, as fractions of each action's scale.
const (
	// convergedRadius applies if every gap is negligible. A gap of 1e-8 can leave a distance of 1e-4.
	convergedRadius = 1e-3
	// coarseRadius covers the scatter that noise and slow convergence leave around an equilibrium.
	coarseRadius = 0.05
	// maxNegligibleTarget is the largest Until at which convergedRadius applies.
	maxNegligibleTarget = 1e-8
)

// A summary lists at most maxClusterCount clusters, whose profiles have at most maxClusterEntries in all.
const maxClusterCount, maxClusterEntries = 1000, 1 << 20

// FindClusters returns the distinct points at which the replicates ended, the most frequent first. It returns nil if
// there is one, or if most answers only scatter, as those on a cycle or under heavy noise do. widths has the extent of
// each component's set, by group.
func (r *Run) FindClusters(widths [][]float64) []rundata.Cluster {
	points, radius := make([][]float64, len(r.Replicates)), convergedRadius
	for i, replicate := range r.Replicates {
		if points[i] = replicate.Profile; len(points[i]) != r.EntryCount || slices.ContainsFunc(points[i], func(x float64) bool { return !tape.IsFinite(x) }) {
			return nil
		}
		if replicate.Trend.Status != certify.Converged || r.Until > maxNegligibleTarget {
			radius = coarseRadius
		}
	}
	if len(points) < 2 || len(widths) != len(r.Groups) || r.Traits.Nonatomic { // whose replicates keep flows, not profiles
		return nil
	}
	found := cluster.Metric{Weights: r.computeWeights(points, widths)}.Find(points, radius, min(maxClusterCount, maxClusterEntries/r.EntryCount))
	if len(found) < 2 || 2*r.countSettledReplicates(found, radius) <= len(points) {
		return nil
	}
	clusters := make([]rundata.Cluster, len(found))
	for i, c := range found {
		clusters[i] = rundata.Cluster{Profile: r.splitByPlayer(points[c.Centre]), Count: len(c.Members), Replicates: c.Members}
	}
	labelClusters(clusters, r.Groups)
	return clusters
}

// countSettledReplicates counts the members of the tight clusters that are not cycling, and that have either converged
// or ended where another replicate did.
func (r *Run) countSettledReplicates(clusters []cluster.Cluster, radius float64) (count int) {
	for _, c := range clusters {
		for _, i := range c.Members {
			status := r.Replicates[i].Trend.Status
			if c.Spread <= radius && (status == certify.Converged || status != certify.Cycling && len(c.Members) > 1) {
				count++
			}
		}
	}
	return count
}

// computeWeights returns the reciprocal of each entry's scale: the largest size that its action has in any answer, but at
// least 1, and at most the width of its set.
func (r *Run) computeWeights(points, widths [][]float64) (weights []float64) {
	for i, g := range r.Groups {
		componentCount, first := g.ComponentCount(), len(weights)
		sizes := slices.Repeat([]float64{1}, componentCount)
		for _, point := range points {
			for action := range slices.Chunk(point[first:][:g.Players*componentCount], componentCount) {
				for k, x := range action {
					sizes[k] = max(sizes[k], math.Abs(x))
				}
			}
		}
		for k, width := range widths[i] {
			if width > 0 {
				sizes[k] = min(sizes[k], width)
			}
		}
		for range g.Players {
			for _, size := range sizes {
				weights = append(weights, 1/size)
			}
		}
	}
	return weights
}

// splitByPlayer returns a copy of entries with a vector for each player.
func (r *Run) splitByPlayer(entries []float64) (profile [][]float64) {
	entries = slices.Clone(entries)
	for _, g := range r.Groups {
		size := g.ComponentCount()
		profile, entries = slices.AppendSeq(profile, slices.Chunk(entries[:g.Players*size], size)), entries[g.Players*size:]
	}
	return profile
}
