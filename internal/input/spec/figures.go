package spec

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/output/plot"
)

// FigureKeys lists the keys of a figure. Each is also a flag of settle report.
var FigureKeys = []struct{ Key, Meaning string }{
	{"name", "the `NAME` of its files (default: figure, or figure-1 and so on in a list)"},
	{"figure", "restyle the page's figure of this `NAME`, such as trajectory"},
	{"metric", "the `METRIC` to draw, or several with commas (default: gap)"},
	{"x", "round, or a swept `KEY` to draw the last value against"},
	{"y", "a second swept `KEY`, for a heat map"},
	{"colour", "a swept `KEY`, or metric, with a colour for each value"},
	{"panels", "a swept `KEY`, or metric, with a panel for each value"},
	{"where", "hold a swept key at a value: `KEY=VALUE`"},
	{"statistic", "`median` in a 10% to 90% band, or mean in a 95% interval"},
	{"fit", "draw on log scales with each curve's fitted slope: `true`, or the range FROM,TO to fit"},
	{"reference", "draw on log scales with a line of this `SLOPE`, or several with commas"},
	{"title", "the `TITLE` on the page"},
	{"palette", "the series' `COLOURS`, as #RRGGBB with commas"},
	{"x_label", "the `TEXT` along the x axis"},
	{"y_label", "the `TEXT` along the y axis"},
	{"colour_label", "the `TEXT` along the colour scale"},
	{"x_scale", "`linear` or log"},
	{"y_scale", "`linear` or log"},
	{"colour_scale", "`linear` or log"},
	{"x_range", "the ends of the x axis: `LOW,HIGH`"},
	{"y_range", "the ends of the y axis: `LOW,HIGH`"},
	{"colour_range", "the ends of the colour scale: `LOW,HIGH`"},
}

// Figure is a user's request for a figure. The report supplies a default for each empty field.
type Figure struct {
	Name, Title string
	// BaseFigure names a figure of the page, which this one only restyles.
	BaseFigure               string
	Metrics                  []string
	X, Y, Colour, Panels     string
	Where                    [][2]string // keys and values
	UsesMean                 bool
	Palette                  []plot.Colour
	XAxis, YAxis, ColourAxis plot.Axis
	// FitsSlopes adds a power law to each curve. FitRange holds the first and last x to fit, or is nil for the default.
	FitsSlopes                bool
	FitRange, ReferenceSlopes []float64

	node Node
}

// Errorf returns an input error at the position of the figure's key, or a plain error if the figure has no source.
func (f Figure) Errorf(key, format string, args ...any) error {
	if f.node.doc == nil {
		return fmt.Errorf(format, args...)
	}
	n := f.node.Get(key)
	return n.GetPositionAt(0).Errorf("%s: %w", n.displayPath(), fmt.Errorf(format, args...))
}

// Figures holds the requested figures, and their YAML.
type Figures struct {
	List []Figure
	Text []byte
}

// extractFigures reads the figures section and removes it from the document, since it affects no result.
func (d *Document) extractFigures() (figures Figures) {
	n := d.Root().Get("figures")
	if n.IsSet() {
		figures.List = readFigures(n)
		figures.Text, _ = yaml.Dump(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{newStringNode("figures"), n.yaml}}) // the node was parsed from YAML, so this cannot fail
	}
	removeKey(d.tree, "figures")
	return figures
}

// LoadFigures reads a file that has the key figures.
func LoadFigures(path string) (Figures, error) {
	data, err := source.Read(path)
	if err != nil {
		return Figures{}, err
	}
	d, err := newEmptyDocument(path)
	if err != nil {
		return Figures{}, err
	}
	if d.tree, err = d.parseFile(data); err != nil {
		return Figures{}, err
	}
	d.Root().AllowKeys(experimentKeys...)
	return d.extractFigures(), d.err
}

// ReadFigureFlags reads the figure that flags describe. The path of each is a key of a figure.
func ReadFigureFlags(flags []Override) (Figure, error) {
	d, err := newEmptyDocument(flags[0].Flag)
	if err != nil {
		return Figure{}, err
	}
	d.tree = &yaml.Node{Kind: yaml.MappingNode}
	d.flags[d.tree] = flags[0].Flag
	for _, flag := range flags {
		into, key, value := d.tree, flag.Path, flag.Value
		if key == "where" {
			into = d.Root().GetOrDefault("where", "{}").yaml
			key, value, _ = strings.Cut(value, "=")
		}
		text := newStringNode(value)
		setKey(into, key, text)
		d.flags[text], d.flags[into] = flag.Flag, cmp.Or(d.flags[into], flag.Flag)
	}
	return readFigure(d.Root(), "figure"), d.err
}

func readFigures(list Node) (figures []Figure) {
	const maxFigures = 50
	items := []Node{list}
	if list.IsList() {
		items = list.Items()
	}
	if len(items) > maxFigures {
		list.Failf("has more than the limit of %d figures", maxFigures)
		return nil
	}
	for i, item := range items {
		f := readFigure(item, fmt.Sprint("figure-", i+1))
		if slices.ContainsFunc(figures, func(other Figure) bool { return strings.EqualFold(other.Name, f.Name) }) {
			item.Failf("another figure is named %s too", source.QuoteTruncated(f.Name))
		}
		figures = append(figures, f)
	}
	return figures
}

func readFigure(n Node, name string) Figure {
	n.Require(n.IsMapping(), "a mapping, such as {metric: gap, colour: learner}")
	if color := n.Get("color"); color.IsSet() && !n.Get("colour").IsSet() {
		setKey(n.yaml, "colour", color.yaml)
		removeKey(n.yaml, "color")
	}
	var keys []string
	for _, k := range FigureKeys {
		keys = append(keys, k.Key)
	}
	n.AllowKeys(keys...)
	f := Figure{
		Title: readOptionalText(n.Get("title")), BaseFigure: readOptionalText(n.Get("figure")), X: readOptionalText(n.Get("x")), Y: readOptionalText(n.Get("y")),
		Colour: readOptionalText(n.Get("colour")), Panels: readOptionalText(n.Get("panels")),
		XAxis: readFigureAxis(n, "x"), YAxis: readFigureAxis(n, "y"), ColourAxis: readFigureAxis(n, "colour"), node: n,
	}
	if f.Name = cmp.Or(readOptionalText(n.Get("name")), name); !regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]{0,59}$`).MatchString(f.Name) {
		n.Get("name").Failf("is a file name, so it must be up to 60 letters, digits, dots and dashes")
	}
	for _, key := range []string{"metric", "x", "y", "colour", "panels", "where", "statistic", "fit", "reference"} {
		if f.BaseFigure != "" && n.Get(key).IsSet() {
			n.Get(key).Failf("selects data, which a restyled figure does not allow")
		}
	}
	for _, metric := range splitItems(n.Get("metric")) {
		f.Metrics = append(f.Metrics, metric.Text())
	}
	whereKeys, values := n.Get("where").Entries()
	for i, key := range whereKeys {
		f.Where = append(f.Where, [2]string{key.Text(), formatJSON(values[i].yaml, nil)})
	}
	f.UsesMean = n.Get("statistic").IsSet() && ReadEnum(n.Get("statistic"), "median", "mean") == "mean"
	f.readRateSettings(n)
	for _, item := range splitItems(n.Get("palette")) {
		colour, valid := plot.ParseColour(item.Text())
		item.Require(valid, `a colour in quotes, such as "#0072b2"`)
		f.Palette = append(f.Palette, colour)
	}
	return f
}

// readRateSettings reads the keys fit and reference.
func (f *Figure) readRateSettings(n Node) {
	const maxReferenceSlope = 20 // a steeper line leaves the axis within a decade
	switch fit := n.Get("fit"); {
	case len(splitItems(fit)) > 1 || fit.IsList():
		f.FitsSlopes, f.FitRange = true, readFigureRange(fit)
	case fit.IsSet():
		f.FitsSlopes = fit.Bool()
	}
	for _, item := range splitItems(n.Get("reference")) {
		slope := item.Number()
		item.Require(math.Abs(slope) <= maxReferenceSlope, "a slope between -20 and 20, such as -1/2")
		f.ReferenceSlopes = append(f.ReferenceSlopes, slope)
	}
}

// readFigureRange reads two ascending numbers. It returns nil if n is absent or invalid.
func readFigureRange(n Node) (limits []float64) {
	for _, end := range splitItems(n) {
		limits = append(limits, end.Number())
	}
	if !n.IsSet() || !n.Require(len(limits) == 2 && limits[0] < limits[1], "two numbers, the lower first") {
		return nil
	}
	return limits
}

func readFigureAxis(n Node, axis string) plot.Axis {
	a := plot.Axis{Label: readOptionalText(n.Get(axis + "_label"))}
	if scale := n.Get(axis + "_scale"); scale.IsSet() {
		a.Scale = ReadEnum(scale, plot.Linear, plot.Log)
	}
	endpoints := n.Get(axis + "_range")
	if a.Limits = readFigureRange(endpoints); a.Limits != nil && a.Scale == plot.Log {
		endpoints.Require(a.Limits[0] > 0, "positive, on a log scale")
	}
	return a
}

func readOptionalText(n Node) string {
	if !n.IsSet() {
		return ""
	}
	return n.Text()
}

// splitItems returns the items of a list, or the comma-separated parts of a scalar.
func splitItems(n Node) (items []Node) {
	if !n.IsScalar() {
		return n.Items()
	}
	for part := range strings.SplitSeq(n.Text(), ",") {
		item := n
		item.yaml = new(*n.yaml)
		item.yaml.Value, n.doc.flags[item.yaml] = strings.TrimSpace(part), n.doc.flags[n.yaml]
		items = append(items, item)
	}
	return items
}
