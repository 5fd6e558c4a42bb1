package routing

import (
	"maps"
	"math"
	"slices"
)

// nodeIndex maps the IDs of a network's nodes and zones to a game's nodes.
type nodeIndex struct {
	byID, byZone map[int]*splitNode // byZone is nil in a network without zones
	count        int
}

type splitNode struct {
	entry, exit int32
	isZone      bool // see [Game.registerZone]
}

// zone is a node at which trips start or end, with the ID by which they name it.
type zone struct {
	id int
	splitNode
}

func (nodes nodeIndex) selectIDs(byZone bool) map[int]*splitNode {
	if byZone && nodes.byZone != nil {
		return nodes.byZone
	}
	return nodes.byID
}

// indexNodes numbers the nodes of n, each of whose zones must have one node.
func indexNodes(n Network) nodeIndex {
	nodes := nodeIndex{byID: map[int]*splitNode{}}
	for _, l := range n.Links {
		for _, id := range []int{l.From, l.To} {
			if nodes.byID[id] != nil {
				continue
			}
			j := &splitNode{entry: int32(nodes.count), exit: int32(nodes.count)}
			if id < n.FirstThruNode || n.Centroids[id] {
				j.exit++
			}
			nodes.byID[id], nodes.count = j, int(j.exit)+1
		}
	}
	if n.Zones != nil {
		nodes.byZone = map[int]*splitNode{}
		for id, members := range n.Zones {
			nodes.byZone[id] = nodes.byID[members[0]]
		}
	}
	return nodes
}

// connectZones returns the network in which each zone of several nodes is one new centroid, with free links to and
// from them. Its ID is the zone's, plus the least power of ten above the IDs of all nodes.
func (n Network) connectZones() Network {
	firstID := 1
	for _, l := range n.Links {
		for firstID <= max(l.From, l.To) {
			firstID *= 10
		}
	}
	zones, centroids := n.Zones, map[int]bool{}
	maps.Copy(centroids, n.Centroids)
	n.Links, n.Zones, n.Centroids = slices.Clone(n.Links), maps.Clone(zones), centroids
	for _, id := range slices.Sorted(maps.Keys(zones)) {
		if len(zones[id]) == 1 {
			continue
		}
		centroid := firstID + id
		n.Zones[id], centroids[centroid] = []int{centroid}, true
		for _, node := range zones[id] {
			delete(centroids, node) // its trips must pass through it
			n.Links = append(n.Links, Link{From: centroid, To: node, Capacity: math.Inf(1)}, Link{From: node, To: centroid, Capacity: math.Inf(1)})
		}
	}
	return n
}
