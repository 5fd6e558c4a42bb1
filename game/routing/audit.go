package routing

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/tape"
)

// flowPrecision is the relative error of a flow that is written with six significant digits, with a margin.
const flowPrecision = 1e-5

// AuditFlows returns the certificate of the link flows in a TNTP flow file or a spreadsheet, in the game as it stands
// after its last change. It returns a [game.InputError] if they fail a test of carrying the demand.
func (g *Game) AuditFlows(pool WorkerPool, file string, data []byte) (c Certificate, notices []string, err error) {
	g = g.AtRound(LastingRound)
	readRecords := readTNTPFlows
	if IsSpreadsheet(file) || hasCSVHeader(data) {
		readRecords = g.readFlowSheet
	}
	records, err := readRecords(file, data)
	if err != nil {
		return c, nil, err
	}
	f, err := g.matchRecords(file, records)
	if err != nil {
		return c, nil, err
	}
	a := auditor{g.NewCertifier(pool.WorkerCount()), pool, source.Position{File: file}, findRoundingError(f.total)}
	if err := a.checkFlows(f); err != nil {
		return c, nil, err
	}
	if c = a.Certify(pool, f.total, f.byClass...); !tape.IsFinite(c.costWithTolls) {
		return c, nil, a.Errorf("the cost of the flows overflows the computation")
	}
	const costTolerance = 0.01 // relative; files round their costs
	for arc, cost := range f.costs {
		if expected := g.travelCosts[arc].Cost(f.total[arc]); math.Abs(cost-expected) > costTolerance*max(expected, 1) {
			l := g.links[g.linkOf[arc]]
			return c, []string{fmt.Sprintf("%s: the link from %d to %d costs %.6g here and %.6g in the network, so the flows may be for another game.toll_factor or game.distance_factor", file, l.From, l.To, cost, expected)}, nil
		}
	}
	return c, nil, nil
}

// findRoundingError returns half a unit in the last decimal of flows, or 0 if they have many decimals. It is limited,
// so that a few trips on a small network cannot pass for rounding.
func findRoundingError(flows []float64) float64 {
	const maxDecimals, maxErrorRatio = 6, 1e-3
	for decimals := range maxDecimals + 1 {
		scale := math.Pow10(decimals)
		if !slices.ContainsFunc(flows, func(x float64) bool { return math.Round(x*scale)/scale != x }) {
			return min(0.5/scale, maxErrorRatio*floats.Max(flows))
		}
	}
	return 0
}

// auditor tests necessary conditions for link flows to carry the demand. Link flows do not say whose trips they are,
// so no quick test is sufficient.
type auditor struct {
	*Certifier
	pool WorkerPool
	source.Position
	roundingError float64 // of each flow
}

func (a auditor) checkFlows(f linkFlows) error {
	g := a.game
	if f.byClass == nil && g.hasOffsets() {
		return a.Errorf("the classes have different costs, so the gap needs a column %sCLASS for each", classFlowPrefix)
	}
	if err := a.checkBalance("the flows", f.total, g.Origins); err != nil {
		return err
	}
	for k, flows := range f.byClass {
		if err := a.checkBalance("the flows of "+g.Classes[k].name, flows, g.Origins[g.Classes[k].First:g.Classes[k].End]); err != nil {
			return err
		}
	}
	for arc := 0; arc < len(f.total) && f.byClass != nil; arc++ {
		sum := 0.0
		for _, flows := range f.byClass {
			sum += flows[arc]
		}
		if l := g.links[g.linkOf[arc]]; math.Abs(sum-f.total[arc]) > flowPrecision*sum+float64(1+len(f.byClass))*a.roundingError {
			return a.Errorf("the classes' flows from %d to %d add up to %.8g, and not to the flow, %.8g; all are in passenger-car units", l.From, l.To, sum, f.total[arc])
		}
	}
	return a.checkPathCosts(f.total)
}

// checkBalance tests that flows are conserved at each node, and are enough for the trips that start or end there.
func (a auditor) checkBalance(subject string, flows []float64, origins []Origin) error {
	type nodeTotals struct {
		id                                       int
		inflow, outflow, starts, ends, tolerance float64
	}
	g, nodes := a.game, make([]nodeTotals, a.game.NodeCount)
	for arc, flow := range flows {
		tail, head, l := &nodes[g.Arcs[arc].Tail], &nodes[g.Arcs[arc].Head], g.links[g.linkOf[arc]]
		tolerance := a.roundingError + flowPrecision*flow
		tail.id, tail.outflow, tail.tolerance = l.From, tail.outflow+flow, tail.tolerance+tolerance
		head.id, head.inflow, head.tolerance = l.To, head.inflow+flow, head.tolerance+tolerance
	}
	for _, o := range origins {
		for _, pair := range g.Pairs[o.First:o.End] {
			nodes[o.Node].starts += pair.Flow
			nodes[pair.Destination].ends += pair.Flow
		}
	}
	for _, n := range nodes {
		if tolerance := n.tolerance + flowPrecision; math.Abs(n.inflow+n.starts-n.outflow-n.ends) > tolerance || n.starts-n.outflow > tolerance {
			return a.Errorf("%s do not carry the demand: at node %d, %.8g arrives and %.8g leaves, while %.8g trips end and %.8g start there", subject, n.id, n.inflow, n.outflow, n.ends, n.starts)
		}
	}
	return nil
}

// checkPathCosts tests that flows cost no less than all trips on shortest paths, which holds at any link costs. It
// finds lost trips that balance at each node, such as those in both directions between two zones.
func (a auditor) checkPathCosts(flows []float64) error {
	g, costs := a.game, make([]float64, len(flows))
	for _, computeCost := range []func(arc int) float64{
		func(arc int) float64 { return g.CostFunctions[arc].Cost(flows[arc]) },
		func(arc int) float64 { return g.CostFunctions[arc].Fixed },
		func(int) float64 { return 1 },
		func(arc int) float64 { return 1 / (1 + flows[arc]) }, // which exposes a bottleneck of little flow
	} {
		var total, tolerance float64
		for arc, flow := range flows {
			if costs[arc] = math.Inf(1); !g.isArcClosed(arc) {
				costs[arc] = computeCost(arc)
				total, tolerance = total+flow*costs[arc], tolerance+(a.roundingError+flowPrecision*flow)*costs[arc]
			}
		}
		if !tape.IsFinite(total) {
			return a.Errorf("the cost of the flows overflows the computation")
		}
		if minTotal := a.sumTripCosts(a.pool, costs, false); total < minTotal-tolerance {
			return a.Errorf("the flows do not carry the demand: they are %.3g%% less than the trips would need even on shortest routes", 100*(1-total/minTotal))
		}
	}
	return nil
}
