// Package cluster groups points that lie close together.
package cluster

import (
	"cmp"
	"math"
	"slices"
)

// Metric is the largest difference between the components of two points, each multiplied by its weight.
type Metric struct{ Weights []float64 }

// measureDistance returns the distance from a to b, or some value above limit if it exceeds that.
func (m Metric) measureDistance(a, b []float64, limit float64) (distance float64) {
	for k, weight := range m.Weights {
		if distance = max(distance, math.Abs(a[k]-b[k])*weight); distance > limit {
			break
		}
	}
	return distance
}

// Cluster is a group of points.
type Cluster struct {
	// Members holds the indices of the points in ascending order, and Centre that of the one nearest to their mean.
	Members []int
	Centre  int
	// Spread is the mean distance of the members from their mean.
	Spread float64
}

// Find returns the clusters of points, the largest first. It covers the points with balls of the given radius, and joins
// balls that touch. It returns nil if that takes more than maxBallCount balls.
func (m Metric) Find(points [][]float64, radius float64, maxBallCount int) []Cluster {
	var ballCentres [][]float64
	var clusterByBall []int // a cluster is named by its first ball
	ballByPoint := make([]int, len(points))
	for i, point := range points {
		ball := slices.IndexFunc(ballCentres, func(centre []float64) bool { return m.measureDistance(point, centre, radius) <= radius })
		if ball < 0 {
			if ball = len(ballCentres); ball == maxBallCount {
				return nil
			}
			clusterByBall = append(clusterByBall, ball)
			for other, centre := range ballCentres {
				if m.measureDistance(point, centre, 2*radius) <= 2*radius {
					joinClusters(clusterByBall, clusterByBall[other], clusterByBall[ball])
				}
			}
			ballCentres = append(ballCentres, point)
		}
		ballByPoint[i] = ball
	}
	clusters := make([]Cluster, len(ballCentres))
	for i, ball := range ballByPoint {
		c := &clusters[clusterByBall[ball]]
		c.Members = append(c.Members, i)
	}
	clusters = slices.DeleteFunc(clusters, func(c Cluster) bool { return c.Members == nil })
	for i := range clusters {
		m.setCentreAndSpread(&clusters[i], points)
	}
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return cmp.Compare(len(b.Members), len(a.Members)) })
	return clusters
}

// joinClusters gives the balls of the clusters a and b the lower of the two names.
func joinClusters(clusterByBall []int, a, b int) {
	for ball := 0; ball < len(clusterByBall) && a != b; ball++ {
		if clusterByBall[ball] == max(a, b) {
			clusterByBall[ball] = min(a, b)
		}
	}
}

func (m Metric) setCentreAndSpread(c *Cluster, points [][]float64) {
	count, mean, minDistance := float64(len(c.Members)), make([]float64, len(m.Weights)), math.Inf(1)
	for _, i := range c.Members {
		for k := range mean {
			mean[k] += points[i][k] / count
		}
	}
	for _, i := range c.Members {
		distance := m.measureDistance(points[i], mean, math.Inf(1))
		if c.Spread += distance / count; distance < minDistance {
			c.Centre, minDistance = i, distance
		}
	}
}
