package report

import (
	"fmt"
	"strings"

	"example.com/settle.git/internal/output/plot"
)

func buildConstraintPriceFigures(in plot.Input) []plot.Figure {
	const maxCount = 500
	prices, found := in.FindTable("prices", "constraint", "price")
	if !found || len(prices.Rows) < 2 || len(prices.Rows) > maxCount {
		return nil
	}
	names, positions := plot.EncodeCategories(prices.GetStrings("constraint"))
	x := plot.Axis{Categories: names}
	if formula, _, _ := strings.Cut(names[0], " [0]"); names[len(names)-1] == fmt.Sprintf("%s [%d]", formula, len(names)-1) {
		x = plot.Axis{Label: "component of " + formula}
	}
	return []plot.Figure{{
		Name: "prices", Title: "Prices of the shared constraints", Caption: "A slack constraint has a price of zero.",
		X: x, Y: plot.Axis{Label: "price"},
		Panels: plot.SinglePanel(plot.Mark{Kind: plot.Bars, X: positions, Y: prices.GetNumbers("price")}),
	}}
}
