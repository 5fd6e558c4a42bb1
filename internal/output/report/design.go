package report

import "example.com/settle.git/internal/output/plot"

// buildDesignTrialFigures plots the objective against one design key, over two, or else by trial number.
func buildDesignTrialFigures(in figureInput) []plot.Figure {
	trials, found := in.FindTable("trials", "trial", "objective", "gap", "status")
	if !found || in.run == nil || in.run.Design == nil {
		return nil
	}
	d, keys := in.run.Design, trials.Columns[1:len(trials.Columns)-3]
	f := plot.Figure{Name: "design", Title: "Trials of the design", Caption: "Each point is a run of the learners."}
	tried := plot.Mark{Kind: plot.Points, Series: "tried", X: trials.GetNumbers("trial"), Y: trials.GetNumbers("objective")}
	chosen := plot.Mark{Kind: plot.Points, Series: "chosen"}
	f.X.Label, f.Y.Label = "trial", d.Objective
	switch len(keys) {
	case 1:
		f.X.Label, tried.X = keys[0], trials.GetNumbers(keys[0])
		chosen.AddPoint(d.Settings[keys[0]], float64(d.Value))
	case 2:
		f.X.Label, f.Y.Label, f.ColourAxis.Label = keys[0], keys[1], d.Objective
		tried = plot.Mark{Kind: plot.Points, X: trials.GetNumbers(keys[0]), Y: trials.GetNumbers(keys[1]), Value: tried.Y}
		chosen.AddPoint(d.Settings[keys[0]], d.Settings[keys[1]])
	default:
		f.Panels = plot.SinglePanel(tried)
		return []plot.Figure{f}
	}
	f.Panels = plot.SinglePanel(tried, chosen)
	return []plot.Figure{f}
}
