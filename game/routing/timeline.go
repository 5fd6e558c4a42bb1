package routing

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// The metrics of a game with events.
const (
	// PeakCostMetric is the maximum total cost of a round since the first change.
	PeakCostMetric = "peak_cost"
	// RecoveryMetric counts the rounds from the latest change until the gap is first within the recovery gap. It is
	// infinite until then, so that a quantile over replicates stays right.
	RecoveryMetric = "rounds_to_recover"
)

// timeline records the rounds of a game with events. Checkpoints store its fields.
type timeline struct {
	Samples   []timelineSample
	Phases    []phaseRecord // from phase 1
	Snapshots []flowSnapshot
}

type timelineSample struct {
	Round          int
	TotalCost, Gap float64
}

type phaseRecord struct {
	From, To, PeakRound      int
	PeakCost, RecoveryRounds float64
}

type flowSnapshot struct {
	Round        int
	Flows, Costs []float64 // by arc
}

// enterRound makes a.Game the game of round. At a closure, each route over a closed arc is replaced by its pair's
// shortest open route at the flows before the diversion, and keeps its share.
func (a *arena) enterRound(round int, shares []tape.Array) {
	phase := a.base.schedule.findPhase(round)
	if phase == a.phase {
		return
	}
	a.phase, a.Game = phase, a.base.AtRound(round)
	if a.certifier.game = a.Game; !slices.Contains(a.capacityFactors, 0) {
		return
	}
	a.computeCosts(a.costs, a.computeFlows(shares))
	for k := range a.Classes {
		costs := a.Classes[k].ApplyOffsets(a.classCosts, a.costs)
		a.finder.SetCosts(costs)
		a.forEachPartition(k, func(w *worker, p *partition) {
			for i := p.first; i < p.end; i++ {
				a.divertRoutes(w, i, costs)
			}
		})
	}
}

// divertRoutes replaces the routes from origin i that have an infinite cost, unless their pair has no other.
func (a *arena) divertRoutes(w *worker, i int, costs []float64) {
	trie, origin := &a.tries[i], a.Origins[i]
	prefixCosts := trie.computePrefixCosts(costs, w.reserveStepValues(trie))
	if !slices.Contains(prefixCosts, math.Inf(1)) {
		return
	}
	paths := a.finder.FindPaths(w.index, origin.Node, &TreeCache{}) // a resumed run repeats this, so it must not change trie.Tree
	trie.mapNodesToSteps(w.stepTo, a.Arcs, paths.ParentArc, origin.Node)
	for j, r := range trie.Routes {
		destination := a.getClassPairs(origin.Class)[r.Pair].Destination
		if math.IsInf(prefixCosts[r.End], 1) && !math.IsInf(paths.Distance[destination], 1) {
			trie.Routes[j].End = trie.insertTreeRoute(destination, w.stepTo, a.Arcs, paths.ParentArc)
		}
	}
	w.indexMap = trie.pruneUnusedSteps(w.indexMap)
}

// boundClosedCosts replaces the infinite cost of each closed arc by more than the sum of the others, and so than any detour.
func (g *Game) boundClosedCosts(costs []float64) {
	if !slices.Contains(g.capacityFactors, 0) {
		return
	}
	total := 0.0
	for a, cost := range costs {
		if !g.isArcClosed(a) {
			total += cost
		}
	}
	for a := range costs {
		if g.isArcClosed(a) {
			costs[a] = total + 1
		}
	}
}

// RoundMetrics implements [game.RoundMetricSource]. In a game with events it also extends the timeline.
func (a *arena) RoundMetrics(actions game.Profile) []game.Metric {
	if !a.base.HasEvents() {
		return nil
	}
	outputs := a.batch.Apply(actions, []tape.Shape{{Size: 1}}, func(round int, in, out []tape.Array) error {
		a.enterRound(round, in)
		out[0].Data[0] = a.extendTimeline(round, a.computeFlows(in))
		return nil
	})
	return []game.Metric{{Name: game.TotalCostMetric, Value: outputs[0]}}
}

// extendTimeline records the round that was played with flows, and returns its total cost.
func (a *arena) extendTimeline(round int, flows []float64) (totalCost float64) {
	const samplesPerDoubling = 128 // a gap costs several rounds, so its sampling interval grows with the time since a change
	t, s := &a.timeline, &a.base.schedule
	start, totalCost := s.getPhaseStart(a.phase), a.sumCosts(flows, a.classFlows).totalCost
	elapsed, isLast := round-start, s.findPhase(round+1) != a.phase
	if len(t.Phases) < a.phase {
		t.Phases = append(t.Phases, phaseRecord{From: start, PeakRound: round, PeakCost: totalCost, RecoveryRounds: math.Inf(1)})
	}
	record := &phaseRecord{}
	if a.phase > 0 {
		record = &t.Phases[a.phase-1]
	}
	if record.To = round; totalCost > record.PeakCost {
		record.PeakRound, record.PeakCost = round, totalCost
	}
	if isLast || elapsed%max(elapsed/samplesPerDoubling, 1) == 0 {
		gap := a.certifier.Certify(a.batch, flows, a.classFlows...).RelativeGap
		if t.Samples = append(t.Samples, timelineSample{round, totalCost, gap}); gap <= s.recoveryGap && math.IsInf(record.RecoveryRounds, 1) {
			record.RecoveryRounds = float64(elapsed)
		}
	}
	if isLast || a.phase > 0 && slices.Contains(snapshotDelays, elapsed) {
		a.addSnapshot(round, flows)
	}
	return totalCost
}

// snapshotDelays are the rounds after each change at which the link flows are kept.
var snapshotDelays = []int{0, 3, 10, 30, 100}

func (a *arena) addSnapshot(round int, flows []float64) {
	const maxSnapshotRows = 1 << 19 // about 30 MB as a table
	if t := &a.timeline; (len(t.Snapshots)+1)*len(a.links) <= maxSnapshotRows {
		costs := make([]float64, len(flows))
		for arc, flow := range flows {
			costs[arc] = a.travelCosts[arc].Cost(flow)
		}
		t.Snapshots = append(t.Snapshots, flowSnapshot{round, slices.Clone(flows), costs})
	}
}

// summarize returns the values of [PeakCostMetric] and [RecoveryMetric], which are 0 before the first change.
func (t *timeline) summarize() (peakCost, recoveryRounds float64) {
	for _, p := range t.Phases {
		peakCost, recoveryRounds = max(peakCost, p.PeakCost), p.RecoveryRounds
	}
	return peakCost, recoveryRounds
}

func (t *timeline) buildTables(g *Game) []game.Table {
	phases := game.Table{Name: "recovery", Columns: []string{"first_round", "last_round", PeakCostMetric, "peak_round", RecoveryMetric}}
	for _, p := range t.Phases {
		phases.Rows = append(phases.Rows, []any{p.From, p.To, p.PeakCost, p.PeakRound, p.RecoveryRounds})
	}
	samples := game.Table{Name: "timeline", Columns: []string{"round", game.TotalCostMetric, "gap"}}
	for _, s := range t.Samples {
		samples.Rows = append(samples.Rows, []any{s.Round, s.TotalCost, s.Gap})
	}
	snapshots := game.Table{Name: "flows_by_round", Columns: []string{"round", "from", "to", "flow", "cost"}}
	for _, s := range t.Snapshots {
		flows, costs := g.orderByLink(s.Flows, 0), g.orderByLink(s.Costs, math.Inf(1))
		for i, l := range g.links {
			snapshots.Rows = append(snapshots.Rows, []any{s.Round, l.From, l.To, flows[i], costs[i]})
		}
	}
	return []game.Table{phases, samples, snapshots}
}
