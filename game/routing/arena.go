package routing

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// initialSlotCount is the size of each player's simplex when play starts.
const initialSlotCount = 2

// Groups implements [game.Game]. Each class is a group, and a player's payoff is minus the mean cost of its trips.
func (g *Game) Groups() []game.Group {
	groups := make([]game.Group, len(g.Classes))
	for k, c := range g.Classes {
		groups[k] = game.Group{Name: cmp.Or(c.name, "pair"), Players: c.endPair - c.firstPair, Actions: []game.Action{{Name: "shares", Size: initialSlotCount}}, Curvature: game.Linear}
	}
	return groups
}

// Traits implements [game.TraitSource]. Each replicate finds routes of its own, and no single trip
// changes a cost.
func (*Game) Traits() game.Traits { return game.Traits{Unbatched: true, Nonatomic: true} }

// Open implements [game.Game]. Without a warm start, each pair starts with its shortest route at free-flow costs.
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	a := newRoutingState(g, b.WorkerCount()).openArena(b)
	if g.start != nil {
		a.copyStartRoutes()
	} else {
		a.addInitialRoutes()
	}
	return a, nil
}

// routingState is the state that persists when an arena is reopened: the routes found so far, and scratch memory.
type routingState struct {
	*Game          // of the current phase
	base     *Game // with its events
	phase    int
	timeline timeline

	tries     []routeTrie // by origin
	slotCount int
	// freeAfter has, by slot and then pair, the round after which a new route may use the slot.
	freeAfter []int

	partitions               [][]partition // by class
	classFlows               [][]float64
	flows, costs, classCosts []float64
	workers                  []*worker
	finder                   *PathFinder
	certifier                *Certifier
}

// A partition is a range of origins whose flows one thread sums. The partitions depend only on the game, so the
// summation order does not depend on the thread count.
type partition struct {
	first, end int
	flows      []float64
	excess     excessCost
}

type worker struct {
	index            int
	stepValues       []float64 // by step
	stepTo, indexMap []int32
	minRouteCosts    []float64 // by pair of one origin
}

func (w *worker) reserveStepValues(trie *routeTrie) []float64 {
	w.stepValues = slices.Grow(w.stepValues[:0], len(trie.Steps))
	return w.stepValues
}

func newRoutingState(base *Game, threads int) *routingState {
	// Each partition costs a flow vector to clear and add, so it must have enough origins and trie steps.
	const minPartitionOrigins, minPartitionSteps, maxPartitions = 8, 8192, 64
	g := base.AtRound(0)
	t := &routingState{
		Game: g, base: base, tries: make([]routeTrie, len(g.Origins)), slotCount: initialSlotCount, partitions: make([][]partition, len(g.Classes)),
		costs: make([]float64, len(g.Arcs)), classCosts: make([]float64, len(g.Arcs)), finder: g.NewPathFinder(threads), certifier: g.NewCertifier(threads),
	}
	if g.start != nil {
		t.slotCount = g.start.slotCount
	}
	t.freeAfter = make([]int, t.slotCount*len(g.Pairs))
	for k, c := range g.Classes {
		originCount := c.End - c.First
		n := max(min(originCount/minPartitionOrigins, originCount*g.NodeCount/minPartitionSteps, maxPartitions), 1)
		for d := range n {
			t.partitions[k] = append(t.partitions[k], partition{first: c.First + d*originCount/n, end: c.First + (d+1)*originCount/n, flows: make([]float64, len(g.Arcs))})
		}
		t.classFlows = append(t.classFlows, t.partitions[k][0].flows)
	}
	if t.flows = t.classFlows[0]; len(g.Classes) > 1 {
		t.flows = make([]float64, len(g.Arcs))
	}
	for index := range threads {
		t.workers = append(t.workers, &worker{index: index, stepTo: make([]int32, g.NodeCount)})
	}
	return t
}

type arena struct {
	*routingState
	batch *tape.Batch
	// These are by class.
	crowds []*tape.Crowd
	isOpen []*tape.Var
	sets   []*space.Set

	costsByAction map[*tape.Value]*tape.Value // by class and then arc, at each recorded action of the first class
	costTotal     *tape.Var                   // the same, summed over the rounds that count towards regret
}

// openArena returns an arena in which only each pair's first slot is open, so that learners start with a zero
// share in the others.
func (t *routingState) openArena(b *tape.Batch) *arena {
	a := &arena{routingState: t, batch: b, costsByAction: map[*tape.Value]*tape.Value{}}
	initiallyOpen := make([]float64, t.slotCount)
	initiallyOpen[0] = 1
	for _, c := range t.Classes {
		crowd := b.Crowd(c.firstPair, c.endPair-c.firstPair, t.slotCount)
		a.crowds, a.isOpen = append(a.crowds, crowd), append(a.isOpen, crowd.Var(t.slotCount, b.Vector(initiallyOpen)))
	}
	a.costTotal = b.Var(len(t.Classes)*len(t.Arcs), b.Number(0))
	for k, crowd := range a.crowds {
		a.sets = append(a.sets, space.Product(crowd, space.Simplex{Choices: t.slotCount, Available: a.isOpen[k].Get()}))
	}
	if b.Remember(t); t.base.HasEvents() {
		b.Remember(&t.timeline)
	}
	return a
}

func (a *arena) Sets() []*space.Set { return a.sets }

// forEachPartition calls f for each partition of class, on the batch's threads.
func (a *arena) forEachPartition(class int, f func(w *worker, p *partition)) {
	partitions := a.partitions[class]
	a.batch.ParallelFor(len(partitions), func(thread, d int) { f(a.workers[thread], &partitions[d]) })
}

// computeFlows returns the flow on each arc, and sets a.classFlows. Both are valid until the next call.
func (a *arena) computeFlows(shares []tape.Array) []float64 {
	for k, partitions := range a.partitions {
		pairs := a.getClassPairs(k)
		a.forEachPartition(k, func(w *worker, p *partition) {
			clear(p.flows)
			for i := p.first; i < p.end; i++ {
				a.tries[i].accumulateFlows(p.flows, pairs, shares[k].Data, shares[k].Stride, w.reserveStepValues(&a.tries[i]))
			}
		})
		for _, p := range partitions[1:] {
			floats.Add(a.classFlows[k], p.flows)
		}
	}
	if len(a.classFlows) > 1 {
		clear(a.flows)
		for _, flows := range a.classFlows {
			floats.Add(a.flows, flows)
		}
	}
	return a.flows
}

// Play implements [game.Arena]. A closed slot keeps its last gradient.
func (a *arena) Play(actions game.Profile) []game.Reply {
	var shapes []tape.Shape
	for _, crowd := range a.crowds {
		shapes = append(shapes, crowd.Shape(a.slotCount))
	}
	classCount, arcCount := len(a.Classes), len(a.Arcs)
	outputs := a.batch.Apply(actions, append(shapes, tape.Shape{Size: classCount * arcCount}), func(round int, in, out []tape.Array) error {
		a.enterRound(round, in)
		a.computeCosts(a.costs, a.computeFlows(in))
		for k := range classCount {
			costs := out[classCount].Data[k*arcCount:][:arcCount]
			copy(costs, a.Classes[k].ApplyOffsets(costs, a.costs))
			a.boundClosedCosts(costs)
			a.computeGradients(k, costs, out[k])
		}
		return nil
	})
	a.costsByAction[actions[0]] = outputs[classCount]
	replies := make([]game.Reply, classCount)
	for k := range replies {
		replies[k] = game.Reply{Payoff: outputs[k].Dot(actions[k]), Gradient: outputs[k]}
	}
	return replies
}

// computeGradients sets each open slot of gradients to minus the cost of its route.
func (a *arena) computeGradients(class int, costs []float64, gradients tape.Array) {
	data, stride := gradients.Data, gradients.Stride
	a.forEachPartition(class, func(w *worker, p *partition) {
		for i := p.first; i < p.end; i++ {
			prefixCosts := a.tries[i].computePrefixCosts(costs, w.reserveStepValues(&a.tries[i]))
			for _, r := range a.tries[i].Routes {
				data[int(r.Slot)*stride+int(r.Pair)] = -prefixCosts[r.End]
			}
		}
	})
}

// EvaluateGap implements [game.GapEvaluator]. It rejects shares that do not sum to 1, since missing trips would
// lower the gap.
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	const (
		shareTolerance = 1e-9 // well above the rounding error of a projection
		minOutputCount = 4    // the checkpoints of format 1 have that many buffers
	)
	inputs, definitions := slices.Clone(profile), a.listMetrics(Certificate{game: a.Game})
	for k, crowd := range a.crowds {
		inputs = append(inputs, crowd.MaxOverPlayers(profile[k].Dot(a.isOpen[k].Get()).Not().Abs()))
	}
	outputs := a.batch.Apply(inputs, slices.Repeat([]tape.Shape{{Size: 1}}, max(1+len(definitions), minOutputCount)), func(round int, in, out []tape.Array) error {
		if slices.ContainsFunc(in[len(profile):], func(shareError tape.Array) bool { return shareError.Data[0] > shareTolerance }) {
			return game.NewInputError("learner", "in round %d a pair's shares of its routes do not add up to 1; if a step is given, it may be too large", round)
		}
		a.enterRound(round, in)
		c := a.certifier.Certify(a.batch, a.computeFlows(in), a.classFlows...)
		out[0].Data[0] = c.RelativeGap
		for i, m := range a.listMetrics(c) {
			out[1+i].Data[0] = m.value
		}
		return nil
	})
	metrics := make([]game.Metric, len(definitions))
	for i, m := range definitions {
		metrics[i] = game.Metric{Name: m.name, Value: outputs[1+i]}
	}
	return game.Gap{Value: outputs[0], Measure: game.RelativeMeasure, Kind: game.Exact}, metrics
}

// listMetrics returns the metrics of c, and then those of any events.
func (a *arena) listMetrics(c Certificate) []namedValue {
	if !a.base.HasEvents() {
		return c.listMetrics()
	}
	peakCost, recoveryRounds := a.timeline.summarize()
	return append(c.listMetrics(), namedValue{PeakCostMetric, peakCost}, namedValue{RecoveryMetric, recoveryRounds})
}

// AccumulateRegret implements [game.RegretAccumulator].
func (a *arena) AccumulateRegret(actions game.Profile, weight *tape.Value) {
	a.costTotal.Add(a.costsByAction[actions[0]].Mul(weight))
}

// BestFixedPayoffs implements [game.RegretAccumulator]. The best fixed route is the shortest in the full network
// at the summed costs, whether or not its player found it.
func (a *arena) BestFixedPayoffs() []*tape.Value {
	return a.batch.Apply([]*tape.Value{a.costTotal.Get()}, slices.Repeat([]tape.Shape{{Size: 1}}, len(a.Classes)), func(_ int, in, out []tape.Array) error {
		for k := range a.Classes {
			out[k].Data[0] = -a.certifier.sumShortestPathCosts(a.batch, k, in[0].Data[k*len(a.Arcs):][:len(a.Arcs)], func(Pair) float64 { return 1 })
		}
		return nil
	})
}

// BuildResultTables implements [game.TableSource].
func (a *arena) BuildResultTables(profile []tape.Array) []game.Table {
	tables := append(a.BuildTables(a.computeFlows(profile), a.classFlows...), a.buildSelectLinkTables(a.newRouteTracer(profile))...)
	if a.base.HasEvents() {
		tables = append(tables, a.timeline.buildTables(a.Game)...)
	}
	return tables
}

// SummarizeProfile implements [game.ColumnGenerator]. It returns the flow of each link, in the network's order.
func (a *arena) SummarizeProfile(profile []tape.Array) []float64 {
	return a.orderByLink(a.computeFlows(profile), 0)
}
