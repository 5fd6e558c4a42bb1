package report

import (
	"cmp"
	"slices"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/plotdata"
)

// metricDefinitions and tableStyles hold the general definitions, followed by those of each family.
var metricDefinitions, tableStyles = collectDefinitions()

// generalTableStyles has the tables that belong to no family.
var generalTableStyles = []plot.TableStyle{
	{Name: "field", Visibility: plot.FiguresOnly},
	{Name: plotdata.OrbitTable, Visibility: plot.FiguresOnly},
	{Name: plotdata.BasinTable, Visibility: plot.FiguresOnly},
	{Name: "policy", Visibility: plot.PageOnly},
	{Name: "posterior", Visibility: plot.PageOnly},
}

func collectDefinitions() (metric.Definitions, []plot.TableStyle) {
	metrics, styles := slices.Clone(metric.General), slices.Clone(generalTableStyles)
	for _, family := range catalog.Families {
		metrics, styles = append(metrics, family.Metrics...), append(styles, family.Tables...)
	}
	return metrics, styles
}

// getTableStyle returns the zero style for a table that has none.
func getTableStyle(name string) plot.TableStyle {
	if i := slices.IndexFunc(tableStyles, func(style plot.TableStyle) bool { return style.Name == name }); i >= 0 {
		return tableStyles[i]
	}
	return plot.TableStyle{}
}

// describeGapMeasure returns the description of a measure, or its name if it has none.
func describeGapMeasure(measure string) string {
	description := metric.GapMeasures[measure]
	for _, family := range catalog.Families {
		description = cmp.Or(description, family.GapMeasures[measure])
	}
	return cmp.Or(description, measure)
}
