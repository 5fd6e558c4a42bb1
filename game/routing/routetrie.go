package routing

import (
	"slices"

	"example.com/settle.git/internal/memory"
)

// routeTrie holds the routes from one origin. Routes share the steps of a common prefix, so computing all flows or
// costs takes about one step per network node. Checkpoints store its exported fields, and cbor tags keep their
// stored names.
type routeTrie struct {
	Steps  []trieStep // each after its parent; Steps[0] is the origin
	Routes []route
	Tree   TreeCache
}

type trieStep struct {
	Parent int32 `cbor:"Before"`
	Arc    int32
}

// route occupies a slot in its pair's simplex, and ends at the step End.
type route struct {
	Pair int32 // the index in its class
	Slot int32 `cbor:"Place"`
	End  int32
}

// accumulateFlows adds the routes' flows to flows, by arc. A route's share is shares[Slot*stride+Pair].
func (trie *routeTrie) accumulateFlows(flows []float64, pairs []Pair, shares []float64, stride int, scratch []float64) {
	steps, stepFlows := trie.Steps, scratch[:len(trie.Steps)]
	clear(stepFlows)
	for _, r := range trie.Routes {
		stepFlows[r.End] += pairs[r.Pair].Flow * shares[int(r.Slot)*stride+int(r.Pair)]
	}
	for i := len(steps) - 1; i > 0; i-- {
		s, flow := steps[i], stepFlows[i]
		stepFlows[s.Parent] += flow
		flows[s.Arc] += flow
	}
}

// computePrefixCosts returns the cost from the origin to the end of each step, in the memory of scratch.
func (trie *routeTrie) computePrefixCosts(costs, scratch []float64) []float64 {
	steps, prefixCosts := trie.Steps, scratch[:len(trie.Steps)]
	prefixCosts[0] = 0
	for i := 1; i < len(steps); i++ {
		prefixCosts[i] = prefixCosts[steps[i].Parent] + costs[steps[i].Arc]
	}
	return prefixCosts
}

// mapNodesToSteps sets stepTo[node] to the step that ends the tree's route to node, or NoArc if the trie lacks
// that route.
func (trie *routeTrie) mapNodesToSteps(stepTo []int32, arcs []Arc, parentArc []int32, origin int32) {
	fillSlice(stepTo, NoArc)
	stepTo[origin] = 0
	for i, s := range trie.Steps[1:] {
		if arc := arcs[s.Arc]; parentArc[arc.Head] == s.Arc && stepTo[arc.Tail] == s.Parent {
			stepTo[arc.Head] = int32(i + 1)
		}
	}
}

// insertTreeRoute adds the missing steps of the tree's route to node, and returns its last step.
func (trie *routeTrie) insertTreeRoute(node int32, stepTo []int32, arcs []Arc, parentArc []int32) int32 {
	if stepTo[node] == NoArc {
		arc := parentArc[node]
		parent := trie.insertTreeRoute(arcs[arc].Tail, stepTo, arcs, parentArc)
		stepTo[node], trie.Steps = int32(len(trie.Steps)), append(trie.Steps, trieStep{parent, arc})
	}
	return stepTo[node]
}

// pruneUnusedSteps removes the steps that no route uses. It returns scratch, which may have grown.
func (trie *routeTrie) pruneUnusedSteps(scratch []int32) []int32 {
	const isUsed = 1
	indexMap := memory.ResizeBuffer(scratch, len(trie.Steps))
	clear(indexMap)
	for _, r := range trie.Routes {
		indexMap[r.End] = isUsed
	}
	for i, s := range slices.Backward(trie.Steps) {
		indexMap[s.Parent] |= indexMap[i]
	}
	kept := trie.Steps[:1]
	indexMap[0] = 0
	for i, s := range trie.Steps {
		if indexMap[i] == isUsed {
			indexMap[i], kept = int32(len(kept)), append(kept, trieStep{indexMap[s.Parent], s.Arc})
		}
	}
	trie.Steps = kept
	for i, r := range trie.Routes {
		trie.Routes[i].End = indexMap[r.End]
	}
	return indexMap
}
