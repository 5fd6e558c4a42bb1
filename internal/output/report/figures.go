package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// CheckFigures returns the first error in requests that can be detected before the run.
func CheckFigures(requests []spec.Figure, grid sweep.Grid) error {
	for _, f := range requests {
		if _, err := newChart(f, grid); err != nil {
			return err
		}
	}
	return nil
}

// BuildFigures returns the requested figures, and the default figures that they do not replace. A
// [StudyDigest] must have been created with the same requests. A request that cannot be built is omitted,
// and adds an input error to err.
func BuildFigures(o results.Outcome, requests []spec.Figure) (custom, defaults []plot.Figure, err error) {
	defaults = buildDefaultFigures(o)
	for i, request := range requests {
		f, figureErr := buildCustomFigure(o, i, request, defaults)
		if err = errors.Join(err, figureErr); figureErr == nil {
			custom = append(custom, f)
		}
	}
	replaced := func(f plot.Figure) bool {
		return slices.ContainsFunc(custom, func(other plot.Figure) bool { return strings.EqualFold(other.Name, f.Name) })
	}
	return custom, slices.DeleteFunc(defaults, replaced), err
}

func buildCustomFigure(o results.Outcome, index int, request spec.Figure, defaults []plot.Figure) (plot.Figure, error) {
	if request.BaseFigure != "" {
		var names []string
		for _, f := range defaults {
			if names = append(names, f.Name); f.Name == request.BaseFigure {
				return applyStyle(f, request), nil
			}
		}
		return plot.Figure{}, request.Errorf("figure", "the page has no figure %s; it has [%s]", source.QuoteTruncated(request.BaseFigure), strings.Join(names, ", "))
	}
	switch o := o.(type) {
	case *StudyDigest:
		return o.customCharts[index].buildFigure()
	case *results.Run:
		return buildRunChart(o, request)
	}
	return plot.Figure{}, request.Errorf("metric", "only a run has rounds to draw; name one of the page's figures with figure")
}

func buildRunChart(run *results.Run, request spec.Figure) (plot.Figure, error) {
	c, err := newChart(request, nil)
	if err != nil {
		return plot.Figure{}, err
	}
	c.addCell(0, run)
	return c.buildFigure()
}

// buildDefaultFigures returns the gap's figure, those of the builders, and those of the other metrics.
func buildDefaultFigures(o results.Outcome) (all []plot.Figure) {
	switch o := o.(type) {
	case *StudyDigest:
		return o.buildDefaultFigures()
	case *results.SolutionSweep:
		return assignFileNames(buildSolutionSweepFigures(o))
	case *results.Difference:
		return assignFileNames(buildDifferenceFigures(o))
	}
	in := newFigureInput(o)
	for _, builder := range listFigureBuilders(in) {
		all = append(all, builder.Build(in.Input)...)
	}
	curves := buildConvergenceFigures(in.run)
	return assignFileNames(slices.Insert(curves, min(len(curves), 1), all...))
}

// listFigureBuilders returns the general builders, bound to in, and those of the families, in page order.
func listFigureBuilders(in figureInput) []plot.Builder {
	bindInput := func(build func(figureInput) []plot.Figure) func(plot.Input) []plot.Figure {
		return func(plot.Input) []plot.Figure { return build(in) }
	}
	builders := []plot.Builder{
		{Section: plot.SectionOverview, Build: bindInput(buildPortraits)},
		{Section: plot.SectionOverview, Build: bindInput(buildPhasePlane)},
		{Section: plot.SectionOverview, Build: bindInput(buildSimplexPaths)},
		{Section: plot.SectionProfile, Build: bindInput(buildProfileFigures)},
		{Section: plot.SectionProfile, Build: bindInput(buildDesignTrialFigures)},
		{Section: plot.SectionLearning, Build: buildPosteriorFigures},
		{Section: plot.SectionLearning, Build: buildContextPolicyFigures},
		{Section: plot.SectionLearning, Build: buildConstraintPriceFigures},
	}
	for _, family := range catalog.Families {
		builders = append(builders, family.Figures...)
	}
	slices.SortStableFunc(builders, func(a, b plot.Builder) int { return cmp.Compare(a.Section, b.Section) })
	return builders
}

// assignFileNames makes the figures' names unique and valid as file names. Some derive from users' text.
func assignFileNames(figures []plot.Figure) []plot.Figure {
	taken := map[string]bool{}
	for i := range figures {
		name := strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' {
				return r
			}
			return '-'
		}, strings.ToLower(figures[i].Name))
		for name = name[:min(len(name), 60)]; taken[name] || name == ""; {
			name += "_"
		}
		figures[i].Name, taken[name] = name, true
	}
	return figures
}
