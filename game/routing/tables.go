package routing

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// classFlowPrefix and a class's name make the heading of its flow.
const classFlowPrefix = "flow:"

// SumFlows returns the sum by arc of parts, of which there must be at least one.
func SumFlows(parts [][]float64) []float64 {
	total := slices.Clone(parts[0])
	for _, part := range parts[1:] {
		floats.Add(total, part)
	}
	return total
}

// orderByLink returns values, which are indexed by arc, in the network's order, with closedValue for a link that has
// no arc.
func (g *Game) orderByLink(values []float64, closedValue float64) []float64 {
	byLink := slices.Repeat([]float64{closedValue}, len(g.links))
	for a, i := range g.linkOf {
		byLink[i] = values[a]
	}
	return byLink
}

// BuildTables returns the flow and travel cost of each link in the network's order, and then any tolls, classes and
// skims. flows is indexed by arc. A game with classes also needs classFlows, each class's part of flows.
func (g *Game) BuildTables(flows []float64, classFlows ...[]float64) []game.Table {
	tables := []game.Table{g.buildFlowTable(flows, classFlows)}
	if g.tolled {
		tables = append(tables, g.buildTollTable(flows))
	}
	if g.hasClasses() {
		tables = append(tables, g.buildClassTable(flows, classFlows))
	}
	if g.hasSkims {
		tables = append(tables, g.buildSkimTable(flows))
	}
	return tables
}

func (g *Game) buildFlowTable(flows []float64, classFlows [][]float64) game.Table {
	t := game.Table{Name: "flows", Columns: []string{"from", "to", "flow", "cost"}, Rows: make([][]any, len(g.links)), IsAnswer: true}
	costs, ratios := make([]float64, len(flows)), make([]float64, len(flows))
	for a, i := range g.linkOf {
		capacity := g.links[i].Capacity
		if g.capacityFactors != nil {
			capacity *= g.capacityFactors[a]
		}
		if costs[a] = g.travelCosts[a].Cost(flows[a]); capacity > 0 {
			ratios[a] = flows[a] / capacity
		}
	}
	columns := [][]float64{g.orderByLink(flows, 0), g.orderByLink(costs, math.Inf(1))}
	for k := 0; k < len(g.Classes) && g.hasClasses(); k++ {
		t.Columns, columns = append(t.Columns, classFlowPrefix+g.Classes[k].name), append(columns, g.orderByLink(classFlows[k], 0))
	}
	t.Columns, columns = append(t.Columns, "volume_capacity"), append(columns, g.orderByLink(ratios, 0))
	hasIDs := slices.ContainsFunc(g.links, func(l Link) bool { return l.ID != "" })
	if hasIDs {
		t.Columns = append(t.Columns, "link_id")
	}
	for i, l := range g.links {
		row := append(make([]any, 0, len(t.Columns)), l.From, l.To)
		for _, column := range columns {
			row = append(row, column[i])
		}
		if hasIDs {
			row = append(row, l.ID)
		}
		t.Rows[i] = row
	}
	return t
}

// buildClassTable returns each class's number of vehicle trips, and the mean time and cost of one, with tolls.
func (g *Game) buildClassTable(flows []float64, classFlows [][]float64) game.Table {
	t := game.Table{Name: "classes", Columns: []string{"class", "trips", "mean_time", "mean_cost"}}
	for k, c := range g.Classes {
		var demand, time, cost float64
		for _, pair := range g.getClassPairs(k) {
			demand += pair.Flow
		}
		for a, flow := range classFlows[k] {
			if flow != 0 {
				time += flow * g.computeTravelTime(a, flows[a])
				cost += flow * (g.CostFunctions[a].Cost(flows[a]) + getOrZero(c.Offsets, a))
			}
		}
		t.Rows = append(t.Rows, []any{c.name, demand / c.pce, time / demand, cost / demand})
	}
	return t
}

// computeTravelTime returns the cost of an open arc without its terms for toll and distance.
func (g *Game) computeTravelTime(arc int, flow float64) float64 {
	l := &g.links[g.linkOf[arc]]
	if l.Power == 0 {
		return l.FreeFlowTime * (1 + l.B)
	}
	return l.FreeFlowTime + g.travelCosts[arc].Congestion(flow)
}

func (g *Game) getClassPairs(class int) []Pair {
	return g.Pairs[g.Classes[class].firstPair:g.Classes[class].endPair]
}
