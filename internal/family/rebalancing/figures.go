package rebalancing

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionOverview, Build: buildStationMap},
}

var tableStyles = []plot.TableStyle{
	{Name: "stations", MinorColumns: []string{"latitude", "longitude"}},
	{Name: "unlisted_stations", Visibility: plot.PageOnly, Summarize: describeUnlistedStations},
}

// buildStationMap maps the trucks per station. Without coordinates, it draws bars for the first maxBars
// stations.
func buildStationMap(in plot.Input) []plot.Figure {
	const maxLabels, maxBars = 12, 15
	t, found := in.FindTable("stations", "station", "trucks", "best_fixed", "demand")
	if !found {
		return nil
	}
	f := plot.Figure{Name: "stations", Title: "Where the trucks go"}
	trucks, best, names := t.GetNumbers("trucks"), t.GetNumbers("best_fixed"), t.GetStrings("station")
	var latitudes []float64
	if t.HasColumn("latitude") && t.HasColumn("longitude") {
		latitudes = t.GetNumbers("latitude")
	}
	firstLocated := slices.IndexFunc(latitudes, func(x float64) bool { return !math.IsNaN(x) })
	if firstLocated < 0 {
		shown := min(len(names), maxBars)
		positions := plot.ToFloats(plot.SampleIndices(shown, shown))
		f.X, f.Y = plot.Axis{Label: "station", Categories: names[:shown]}, plot.Axis{Label: "trucks a night"}
		f.Panels = plot.SinglePanel(
			plot.Mark{Kind: plot.Bars, Series: "learned", X: positions, Y: trucks[:shown]},
			plot.Mark{Kind: plot.Bars, Series: "best fixed placement", X: positions, Y: best[:shown]},
		)
		return []plot.Figure{f}
	}
	stations := plot.Mark{Kind: plot.Points, X: t.GetNumbers("longitude"), Y: latitudes, Value: trucks, Size: t.GetNumbers("demand")}
	rings := plot.Mark{Kind: plot.Rings, Series: "best fixed placement"}
	for i := range stations.X {
		if stations.X[i] *= math.Cos(latitudes[firstLocated] * math.Pi / 180); best[i] > 0 {
			rings.AddPoint(stations.X[i], stations.Y[i])
		}
	}
	if len(names) <= maxLabels {
		stations.Labels = names
	}
	f.Caption = "Larger stations have more demand, and north is up."
	f.X, f.Y, f.EqualAspect = plot.Axis{Label: "east, in degrees of latitude", Hidden: true}, plot.Axis{Label: "latitude", Hidden: true}, true
	f.ColourAxis, f.Panels = plot.Axis{Label: "trucks a night", Include: []float64{0}}, plot.SinglePanel(stations, rings)
	return []plot.Figure{f}
}

func describeUnlistedStations(t game.Table) (label, text string) {
	trips := 0.0
	for _, row := range t.Rows {
		trips += plot.ToNumber(row[len(row)-1])
	}
	return "unlisted", "the list lacks " + plot.FormatCount(len(t.Rows), "station") + ", which no truck fills, with the start of " + plot.FormatCount(int(trips), "trip")
}
