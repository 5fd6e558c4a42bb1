package market

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
)

// A comparison holds an outcome beside that of truthful bids.
type comparison struct {
	*Game
	played, truthful *outcomeDetails
}

// buildTables compares an outcome with that of truthful bids. Each table's first columns identify its rows.
func (g *Game) buildTables(ctx context.Context, scenarios []scenario) ([]game.Table, error) {
	played, err := g.computeOutcomeDetails(scenarios)
	if err != nil {
		return nil, err
	}
	truthful, err := g.computeOutcomeDetails(g.buildPeriodScenarios(g.buildTruthfulBids()))
	if err != nil {
		return nil, err
	}
	gains, err := g.computeGainsAlone(ctx)
	if err != nil {
		return nil, err
	}
	c := comparison{g, played, truthful}
	tables := []game.Table{
		buildTableByRow("prices", len(g.Buses), []string{"bus", "demand", "price", "competitive_price"}, func(bus int) []any {
			return []any{g.Buses[bus], played.loads[bus], played.prices[bus], truthful.prices[bus]}
		}),
		c.buildFirmTable(gains), c.buildPlantTable(),
		buildTableByRow("lines", len(g.Lines), lineColumns, func(i int) []any {
			l := g.Lines[i]
			return c.buildLineRow(i, l.From, l.To, max(l.MaxFlow, -l.MinFlow))
		}),
		buildTableByRow("dc_lines", len(g.DCLines), lineColumns, func(i int) []any {
			l := g.DCLines[i]
			return c.buildLineRow(len(g.Lines)+i, l.From, l.To, max(l.MaxFlow, -l.MinFlow))
		}),
		buildTableByRow("loads", len(g.DispatchableLoads), []string{"load", "bus", "max_demand", "demand", "competitive_demand"}, func(i int) []any {
			load := g.DispatchableLoads[i]
			return []any{load.Name, g.Buses[load.Bus], -load.MinOutput, played.consumption[i], truthful.consumption[i]}
		}),
		c.buildPeriodTable(),
		buildTableByRow("period_prices", len(played.periodPrices), []string{"period", "bus", "price", "competitive_price"}, func(i int) []any {
			return []any{g.getPeriodName(i / len(g.Buses)), g.Buses[i%len(g.Buses)], played.periodPrices[i], truthful.periodPrices[i]}
		}),
	}
	return slices.DeleteFunc(tables, func(t game.Table) bool { return len(t.Rows) == 0 }), nil
}

func buildTableByRow(name string, rows int, columns []string, row func(i int) []any) game.Table {
	t := game.Table{Name: name, Columns: columns, Rows: make([][]any, rows)}
	for i := range t.Rows {
		t.Rows[i] = row(i)
	}
	return t
}

// appendColumn adds a last column to a table.
func appendColumn(t *game.Table, name string, getCell func(row int) any) {
	t.Columns = append(slices.Clip(t.Columns), name)
	for i, row := range t.Rows {
		t.Rows[i] = append(row, getCell(i))
	}
}

var lineColumns = []string{"from", "to", "limit", "flow", "congested", "shadow_price", "competitive_flow", "competitive_congested", "competitive_shadow_price"}

func (c comparison) buildLineRow(i, from, to int, maxFlow float64) []any {
	limit := any("")
	if !math.IsInf(maxFlow, 0) {
		limit = maxFlow
	}
	return []any{c.Buses[from], c.Buses[to], limit, c.played.flows[i], c.played.congested[i], c.played.shadow[i], c.truthful.flows[i], c.truthful.congested[i], c.truthful.shadow[i]}
}

func (c comparison) buildPlantTable() game.Table {
	t := buildTableByRow("plants", len(c.Plants), []string{"plant", "firm", "bus", "capacity", "output", "competitive_output"}, func(i int) []any {
		p := c.Plants[i]
		return []any{p.Name, cmp.Or(p.Firm, p.Name), c.Buses[p.Bus], p.MaxOutput, c.played.outputs[i], c.truthful.outputs[i]}
	})
	if len(c.variablePieces) > 0 {
		appendColumn(&t, "available", func(i int) any {
			total := 0.0
			for period := range c.Demand {
				total += c.Plants[i].computeAvailableOutput(period)
			}
			return total / float64(len(c.Demand))
		})
	}
	if slices.ContainsFunc(c.Plants, func(p Plant) bool { return p.Label != "" }) {
		appendColumn(&t, "name", func(i int) any { return c.Plants[i].Label })
	}
	return t
}

// getPeriodName returns a period's name or, if it has none, its number.
func (g *Game) getPeriodName(period int) any {
	if period < len(g.Periods) && g.Periods[period] != "" {
		return g.Periods[period]
	}
	return period + 1
}

// buildPeriodTable has no rows if there is one period.
func (c comparison) buildPeriodTable() game.Table {
	if len(c.Demand) == 1 {
		return game.Table{}
	}
	columns := []string{"period", "demand", "unserved", "price", "total_cost", "competitive_price", "competitive_cost", "spilled", "competitive_spilled"}
	return buildTableByRow("periods", len(c.Demand), columns, func(i int) []any {
		played, truthful, demand := c.played.periods[i], c.truthful.periods[i], c.totalDemands[i]
		if c.firstTransfer > len(c.pieces) {
			demand = played[served] + played[unserved]
		}
		return []any{
			c.getPeriodName(i), demand, played[unserved], c.clipPrice(played.computePrice()), played[totalCost],
			c.clipPrice(truthful.computePrice()), truthful[totalCost], played[spilled], truthful[spilled],
		}
	})
}

// buildFirmTable also says who has market power: who is needed, and who gains by raising its offers alone.
func (c comparison) buildFirmTable(gains []float64) game.Table {
	isPivotal, margins, capacities := c.getPivotalFirms(), c.findTightestPeriods(), make([]float64, len(c.firms))
	c.sumCapacities(capacities, c.offers)
	columns := []string{"firm", "capacity", "markup", "output", "revenue", "profit", "competitive_output", "competitive_profit", "gain_alone", "pivotal", "residual_supply"}
	t := buildTableByRow("firms", len(c.firms), columns, func(i int) []any {
		played, truthful, pivotal, residual := c.played.firms[i], c.truthful.firms[i], "no", any("")
		if isPivotal[i] {
			pivotal = "yes"
		}
		if demand := c.totalDemands[margins[i].period]; demand > 0 {
			residual = margins[i].othersCapacity / demand
		}
		return []any{c.firms[i].name, capacities[i], played.markup, played.output, played.revenue, played.profit, truthful.output, truthful.profit, gains[i], pivotal, residual}
	})
	if len(c.Adders) > 0 {
		appendColumn(&t, "adder", func(i int) any { return c.played.firms[i].adder })
	}
	if len(c.Withhold) > 0 {
		appendColumn(&t, "withheld", func(i int) any { return c.played.firms[i].withheld })
	}
	return t
}
