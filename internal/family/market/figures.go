package market

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/game/market"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionOverview, Build: buildMarketFigures},
	{Section: plot.SectionOverview, Build: buildPeriodFigures},
}

var tableStyles = []plot.TableStyle{
	{Name: "firms", MinorColumns: []string{"revenue", "competitive_output", "competitive_profit", "residual_supply"}},
	{Name: "plants", Visibility: plot.PageOnly},
	{Name: "lines", Visibility: plot.PageOnly},
	{Name: "dc_lines", Visibility: plot.PageOnly},
	{Name: "loads", Visibility: plot.PageOnly},
	{Name: "period_prices", Visibility: plot.PageOnly},
	{Name: "periods", Visibility: plot.PageOnly},
}

// baselineLabel names the outcome under truthful bids.
const baselineLabel = "bids at cost"

var metricDefinitions = metric.Definitions{
	{Name: market.BidCostMetric, Role: metric.Diagnostic},
	{Name: market.CompetitiveCostMetric, Figure: "cost", BaselineOf: game.TotalCostMetric, BaselineLabel: baselineLabel},
	{Name: market.CompetitivePriceMetric, Figure: "price", BaselineOf: market.PriceMetric, BaselineLabel: baselineLabel},
	{Name: market.CompetitivePaymentMetric, Figure: "payment", BaselineOf: market.ConsumerPaymentMetric, BaselineLabel: baselineLabel},
	// In a market, welfare is only the sum of the firms' profits.
	{Name: market.CompetitiveProfitMetric, Figure: "profit", BaselineOf: market.ProfitMetric, BaselineLabel: baselineLabel, Supersedes: game.WelfareMetric},
	{Name: market.CompetitiveUnservedMetric, Figure: "unserved", BaselineOf: market.UnservedMetric, BaselineLabel: baselineLabel},
	{Name: market.CompetitiveSpilledMetric, Figure: "spilled", BaselineOf: market.SpilledMetric, BaselineLabel: baselineLabel},
	{Name: market.CompetitiveRentMetric, Figure: "rent", BaselineOf: market.CongestionRentMetric, BaselineLabel: baselineLabel},
}

// buildMarketFigures compares the outcome with that of truthful bids.
func buildMarketFigures(in plot.Input) (all []plot.Figure) {
	const maxBars, maxPoints = 24, 2000
	for _, source := range []struct{ table, row, value, title string }{
		{"prices", "bus", "price", "Prices by bus"},
		{"firms", "firm", "profit", "Profits by firm"},
	} {
		t, found := in.FindTable(source.table, source.row, source.value, "competitive_"+source.value)
		if !found {
			continue
		}
		f := plot.Figure{Name: source.table, Title: source.title, Y: plot.Axis{Label: source.value}}
		if len(t.Rows) > maxPoints {
			t.Rows, f.Caption = plot.SampleEvenly(t.Rows, maxPoints), plot.FormatInteger(maxPoints)+" evenly spaced rows of "+source.table+".csv."
		}
		names, positions := plot.EncodeCategories(t.GetStrings(source.row))
		kind := map[bool]plot.Kind{true: plot.Bars, false: plot.Points}[len(names) <= maxBars]
		f.X, f.Panels = plot.Axis{Label: source.row, Categories: names}, plot.SinglePanel(
			plot.Mark{Kind: kind, Series: "strategic bids", X: positions, Y: t.GetNumbers(source.value)},
			plot.Mark{Kind: kind, Series: baselineLabel, X: positions, Y: t.GetNumbers("competitive_" + source.value)},
		)
		all = append(all, f)
	}
	return all
}

// buildPeriodFigures draws the price in each period and, where lines make them differ, the prices by bus and period.
func buildPeriodFigures(in plot.Input) []plot.Figure {
	const maxPoints, maxNamedCount = 2000, 12
	t, found := in.FindTable("periods", "period", "price", "competitive_price")
	if !found {
		return nil
	}
	periods := t.GetStrings("period")
	axis, firstPosition := plot.Axis{Label: "period"}, 1
	if len(periods) <= maxNamedCount {
		axis.Categories, firstPosition = periods, 0
	} else if periods[0] != "1" {
		axis.Label = "period, from " + periods[0]
	}
	f := plot.Figure{Name: "periods", Title: "Prices by period", X: axis, Y: plot.Axis{Label: "price"}}
	if len(periods) > maxPoints {
		f.Caption = plot.FormatInteger(maxPoints) + " evenly spaced rows of periods.csv."
	}
	buildLine := func(series, column string) plot.Mark {
		line, prices := plot.Mark{Kind: plot.Line, Series: series}, t.GetNumbers(column)
		for _, period := range plot.SampleIndices(len(periods), maxPoints) {
			line.AddPoint(float64(firstPosition+period), prices[period])
		}
		return line
	}
	f.Panels = plot.SinglePanel(buildLine("strategic bids", "price"), buildLine(baselineLabel, "competitive_price"))
	return append([]plot.Figure{f}, buildPriceMap(in, axis, len(periods))...)
}

// buildPriceMap returns a heat map of the table period_prices, or nothing if all buses have the same prices.
func buildPriceMap(in plot.Input, periodAxis plot.Axis, periodCount int) []plot.Figure {
	const maxPeriodCount, maxBusCount, relativeTolerance = 168, 24, 1e-6
	t, found := in.FindTable("period_prices", "bus", "price")
	if !found || len(t.Rows)%periodCount != 0 {
		return nil
	}
	busCount, prices, isCongested := len(t.Rows)/periodCount, t.GetNumbers("price"), false
	for period := range slices.Chunk(prices, busCount) {
		isCongested = isCongested || slices.Max(period)-slices.Min(period) > relativeTolerance*math.Abs(slices.Max(period))
	}
	if !isCongested {
		return nil
	}
	f := plot.Figure{Name: "period_prices", Title: "Prices by bus and period", X: periodAxis, Y: plot.Axis{Label: "bus"}, ColourAxis: plot.Axis{Label: "price"}}
	if busCount > maxBusCount || periodCount > maxPeriodCount {
		f.Caption = fmt.Sprintf("%d evenly spaced buses in the first %d periods of period_prices.csv.", min(busCount, maxBusCount), min(periodCount, maxPeriodCount))
	}
	for period := len(f.X.Categories); period < min(periodCount, maxPeriodCount); period++ { // cells need categories
		f.X.Categories = append(f.X.Categories, strconv.Itoa(period+1))
	}
	cells, buses := plot.Mark{Kind: plot.Cells}, t.GetStrings("bus")
	for position, bus := range plot.SampleIndices(busCount, maxBusCount) {
		f.Y.Categories = append(f.Y.Categories, buses[bus])
		for period := range min(periodCount, maxPeriodCount) {
			cells.AddPoint(float64(period), float64(position))
			cells.Value = append(cells.Value, prices[period*busCount+bus])
		}
	}
	f.Panels = plot.SinglePanel(cells)
	return []plot.Figure{f}
}
