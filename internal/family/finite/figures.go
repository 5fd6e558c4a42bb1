package finite

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/solve/matrix"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionProfile, Build: buildJointHeatMap},
	{Section: plot.SectionOverview, Build: buildLogitPathFigure},
}

var tableStyles = []plot.TableStyle{
	{Name: "joint", Visibility: plot.PageOnly},
	{Name: matrix.LogitPathTable, Visibility: plot.PageOnly},
}

// buildJointHeatMap shows how often the first two players take each pair of choices.
func buildJointHeatMap(in plot.Input) []plot.Figure {
	const maxChoices = 50
	joint, found := in.FindTable("joint", "probability")
	players := in.ListFirstPlayers(2)
	if !found || len(players) < 2 {
		return nil
	}
	caption, first := "The share of the first replicate's play that each pair of choices had.", 0
	if in.IsSolution { // the first column is then the equilibrium's number
		_, equilibria := joint.GroupBy(joint.Columns[0])
		joint, caption, first = equilibria[0], "The probability of each pair of choices, in the first answer listed.", 1
	}
	if len(joint.Columns) < first+3 {
		return nil
	}
	choices := func(i int) []string {
		if all := players[i].GetChoices(); all != nil && len(all) <= maxChoices {
			return all
		}
		played, _ := plot.EncodeCategories(joint.GetStringsAt(first + i))
		return played
	}
	rows, columns := choices(0), choices(1)
	if max(len(rows), len(columns)) > maxChoices {
		return nil
	}
	if len(joint.Columns) > first+3 {
		caption += " The other players' choices are summed over."
	}
	cells := newCellGrid(len(rows), len(columns))
	for _, outcome := range joint.Rows {
		if i, j := slices.Index(rows, plot.ToString(outcome[first])), slices.Index(columns, plot.ToString(outcome[first+1])); i >= 0 && j >= 0 {
			cells.Value[i*len(columns)+j] += plot.ToNumber(outcome[len(outcome)-1])
		}
	}
	return []plot.Figure{{
		Name: "joint", Title: "Joint play", Caption: caption, Panels: plot.SinglePanel(plot.AddProbabilityLabels(cells)),
		X: plot.Axis{Label: players[1].Name, Categories: columns}, Y: plot.Axis{Label: players[0].Name, Categories: rows}, ColourAxis: plot.ProbabilityAxis,
	}}
}

// newCellGrid returns the cells of a heat map, row by row, with values of zero.
func newCellGrid(rows, columns int) plot.Mark {
	cells := plot.Mark{Kind: plot.Cells, Value: make([]float64, rows*columns)}
	for i := range cells.Value {
		cells.AddPoint(float64(i%columns), float64(i/columns))
	}
	return cells
}

func hasVectorField(g game.Game) bool {
	_, ok := g.(*finite.Table)
	return ok
}
