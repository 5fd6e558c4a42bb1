package driving

import (
	"fmt"
	"slices"
	"strings"

	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionDetail, Build: buildEpisodeAnimations},
}

var tableStyles = []plot.TableStyle{
	{Name: "road", Visibility: plot.FiguresOnly},
	{Name: "motion", Visibility: plot.FiguresOnly},
}

// buildEpisodeAnimations animates the recorded episodes. The figures have no text, so that a page can
// enlarge them.
func buildEpisodeAnimations(in plot.Input) (all []plot.Figure) {
	road, hasRoad := in.FindTable("road", "part", "from", "to", "right", "left")
	motion, hasMotion := in.FindTable("motion", "episode", "car", "time", "x", "y", "heading", "crashed", "length", "width")
	if !hasRoad || !hasMotion {
		return nil
	}
	episodes, parts := motion.GroupBy("episode")
	for i, episode := range episodes {
		marks, crashed := buildRoadMarks(road), []string(nil)
		names, cars := parts[i].GroupBy("car")
		for j, car := range cars {
			marks = append(marks, plot.Mark{
				Kind: plot.Body, Series: names[j], X: car.GetNumbers("x"), Y: car.GetNumbers("y"), Heading: car.GetNumbers("heading"),
				Length: car.GetNumbers("length")[0], Width: car.GetNumbers("width")[0], Seconds: slices.Max(car.GetNumbers("time")),
			})
			if slices.Contains(car.GetNumbers("crashed"), 1) {
				crashed = append(crashed, names[j])
			}
		}
		f := plot.Figure{
			Name: "episode-" + episode, Title: "Episode " + episode, Panels: plot.SinglePanel(marks...),
			X: plot.Axis{Hidden: true}, Y: plot.Axis{Hidden: true}, EqualAspect: true,
		}
		if crashed != nil {
			f.Title += ": " + strings.Join(crashed, " and ") + " crashed"
		}
		if i == len(episodes)-1 {
			f.Caption = fmt.Sprintf("The first replicate, in real time, on %.0f m of road. Grey is closed, and the line across is the goal.",
				slices.Max(road.GetNumbers("to"))-slices.Min(road.GetNumbers("from")))
		}
		all = append(all, f)
	}
	return all
}

func buildRoadMarks(road plot.Frame) (marks []plot.Mark) {
	from, to, right, left := road.GetNumbers("from"), road.GetNumbers("to"), road.GetNumbers("right"), road.GetNumbers("left")
	for i, part := range road.GetStrings("part") {
		outline := plot.Mark{Background: true, X: []float64{from[i], to[i], to[i], from[i], from[i]}, Y: []float64{right[i], right[i], left[i], left[i], right[i]}}
		if marks = append(marks, outline); part == "closed" {
			outline.Kind = plot.Area
			marks = append(marks, outline)
		}
	}
	return marks
}
