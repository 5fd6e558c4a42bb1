package routing

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// layOutGraph returns node coordinates whose distances approximate the hop distances. It uses pivot MDS:
// the principal components of the distances to a few mutually distant nodes. Time is linear in the size of
// the graph.
func layOutGraph(nodes int, links [][2]int) (xs, ys []float64) {
	const maxPivots, maxRefinedNodes = 12, 60
	neighbours := make([][]int, nodes)
	for _, l := range links {
		neighbours[l[0]], neighbours[l[1]] = append(neighbours[l[0]], l[1]), append(neighbours[l[1]], l[0])
	}
	pivots := max(min(nodes, maxPivots), 2)
	centred, nearest := mat.NewDense(nodes, pivots, nil), slices.Repeat([]float64{math.Inf(1)}, nodes)
	for k := range pivots {
		squares := computeHopDistances(neighbours, floats.MaxIdx(nearest))
		for node, distance := range squares {
			nearest[node], squares[node] = min(nearest[node], distance), distance*distance
		}
		floats.AddConst(-stat.Mean(squares, nil), squares)
		centred.SetCol(k, squares)
	}
	for node := range nodes {
		floats.AddConst(-stat.Mean(centred.RawRowView(node), nil), centred.RawRowView(node))
	}
	var gram mat.SymDense
	var eigen mat.EigenSym
	var axes mat.Dense
	gram.SymOuterK(1, centred.T())
	if !eigen.Factorize(&gram, true) {
		return make([]float64, nodes), make([]float64, nodes)
	}
	eigen.VectorsTo(&axes)
	projectOnAxis := func(axis int) []float64 {
		positions := mat.NewVecDense(nodes, nil)
		positions.MulVec(centred, axes.ColView(axis))
		positions.ScaleVec(math.Pow(max(eigen.Values(nil)[axis], 1e-9), -0.25), positions)
		return positions.RawVector().Data
	}
	if xs, ys = projectOnAxis(pivots-1), projectOnAxis(pivots-2); nodes <= maxRefinedNodes {
		minimizeStress(neighbours, xs, ys)
	}
	return xs, ys
}

// computeHopDistances returns the number of links from node from to each node. An unreachable node gets
// the maximum plus 1.
func computeHopDistances(neighbours [][]int, from int) []float64 {
	distances, queue := slices.Repeat([]float64{-1}, len(neighbours)), append(make([]int, 0, len(neighbours)), from)
	distances[from] = 0
	for i := 0; i < len(queue); i++ {
		for _, next := range neighbours[queue[i]] {
			if distances[next] < 0 {
				distances[next], queue = distances[queue[i]]+1, append(queue, next)
			}
		}
	}
	unreachableDistance := distances[queue[len(queue)-1]] + 1
	for node, distance := range distances {
		if distance < 0 {
			distances[node] = unreachableDistance
		}
	}
	return distances
}

// minimizeStress refines a layout by stress majorisation, which separates coincident nodes.
func minimizeStress(neighbours [][]int, xs, ys []float64) {
	const iterations = 30
	distances := make([][]float64, len(xs))
	for node := range xs {
		distances[node] = computeHopDistances(neighbours, node)
		xs[node], ys[node] = xs[node]+0.01*math.Cos(float64(node)), ys[node]+0.01*math.Sin(float64(node))
	}
	for range iterations {
		for i := range xs {
			var x, y, total float64
			for j, target := range distances[i] {
				dx, dy := xs[i]-xs[j], ys[i]-ys[j]
				if distance := math.Sqrt(dx*dx + dy*dy); distance > 0 {
					weight := 1 / (target * target)
					x, y, total = x+weight*(xs[j]+target*dx/distance), y+weight*(ys[j]+target*dy/distance), total+weight
				}
			}
			if total > 0 {
				xs[i], ys[i] = x/total, y/total
			}
		}
	}
}
