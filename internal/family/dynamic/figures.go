package dynamic

import (
	"strings"

	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionLearning, Build: buildEpisodeRewards},
}

var tableStyles = []plot.TableStyle{
	{Name: "episodes", ReplacesProfileFigures: true, HidesProfile: true}, // the profile holds neural network weights
	{Name: "steps", Visibility: plot.PageOnly},
}

// buildEpisodeRewards plots each player's realised reward by episode. The trace instead has means over
// fresh episodes.
func buildEpisodeRewards(in plot.Input) []plot.Figure {
	episodes, found := in.FindTable("episodes", "episode")
	if !found || len(episodes.Rows) < 2 {
		return nil
	}
	var lines []plot.Mark
	for _, column := range episodes.Columns {
		if player, ok := strings.CutPrefix(column, "reward of "); ok {
			lines = append(lines, plot.Mark{Series: player, X: episodes.GetNumbers("episode"), Y: episodes.GetNumbers(column)})
		}
	}
	return []plot.Figure{{
		Name: "episodes", Title: "Reward by episode", Caption: "What each player earned in the episodes that the first replicate played.",
		X: plot.Axis{Label: "episode"}, Y: plot.Axis{Label: "reward"}, Panels: plot.SinglePanel(lines...),
	}}
}
