package report

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/plot"
)

// chartPlan assigns the axes of a sweep to the encodings of a chart. An unassigned axis is fixed at one
// value.
type chartPlan struct {
	x, y, colour, panels encoding
	fixed                []encoding
	notes                []string // caption sentences on what is omitted
}

// encoding maps a swept key's shown values, or the chart's metrics, to a visual channel. The zero encoding
// has a single index.
type encoding struct {
	grid     sweep.Grid // nil for the metrics
	keyIndex int
	name     string
	shown    []int // positions, in order
	labels   []string
	numbers  []float64 // nil unless the values are distinct numbers
}

// The maximum number of values of each encoding.
const (
	maxColours      = 8
	maxPanels       = 9
	maxPoints       = 400
	maxHeatMapCells = 10_000 // of a heat map, in all its panels
)

const byMetric = "metric"

func newChartPlan(f spec.Figure, grid sweep.Grid) (chartPlan, error) {
	p := planner{Figure: f, grid: grid, assignedAxes: map[int]bool{}}
	if f.X == "round" {
		f.X = ""
	}
	for _, condition := range f.Where {
		p.fixKey(p.assignKey("where", condition[0]), condition[1])
	}
	x, y, colour, panels := p.assignKey("x", f.X), p.assignKey("y", f.Y), p.assignKey("colour", f.Colour), p.assignKey("panels", f.Panels)
	switch {
	case p.err != nil:
		return chartPlan{}, p.err
	case y >= 0 && x < 0:
		return chartPlan{}, f.Errorf("y", "makes a heat map, which needs a swept key as x too")
	case y >= 0 && f.Colour != "":
		return chartPlan{}, f.Errorf("colour", "a heat map's colour is its metric; use panels")
	}
	if len(f.Metrics) > 1 && colour != eachMetric && panels != eachMetric {
		switch {
		case panels == noKey && (len(grid) > 0 || colour != noKey):
			panels = eachMetric
		case colour == noKey && y < 0:
			colour = eachMetric
		default:
			return chartPlan{}, f.Errorf("metric", "several metrics need colour or panels to be metric")
		}
	}
	if colour == noKey && y < 0 {
		colour = p.assignNextKey()
	}
	if panels == noKey {
		panels = p.assignNextKey()
	}
	for key := p.assignNextKey(); key != noKey; key = p.assignNextKey() {
		p.fixKey(key, string(grid[key].Values[0]))
	}
	p.colour, p.panels = p.buildEncoding(colour, maxColours), p.buildEncoding(panels, maxPanels)
	maxPerAxis := maxPoints
	for y >= 0 && min(maxPerAxis, len(grid[x].Values))*min(maxPerAxis, len(grid[y].Values))*max(len(p.panels.labels), 1) > maxHeatMapCells {
		maxPerAxis--
	}
	p.x, p.y = p.buildEncoding(x, maxPerAxis), p.buildEncoding(y, maxPerAxis)
	return p.chartPlan, nil
}

// Sentinel values of a key index.
const (
	noKey      = -1
	eachMetric = -2
)

type planner struct {
	chartPlan
	spec.Figure
	grid         sweep.Grid
	assignedAxes map[int]bool // by axis
	err          error
}

// assignKey marks as assigned, and returns, the swept key with the given path or unique path suffix.
// figureKey is the setting that names it.
func (p *planner) assignKey(figureKey, path string) int {
	matches := func(k sweep.Key) bool { return strings.HasSuffix(k.Path, "."+path) }
	key := p.grid.FindKey(path)
	if first := slices.IndexFunc(p.grid, matches); key < 0 && first >= 0 && !slices.ContainsFunc(p.grid[first+1:], matches) {
		key = first
	}
	switch {
	case path == "" && figureKey != "where":
		return noKey
	case path == byMetric && (figureKey == "colour" || figureKey == "panels"):
		return eachMetric
	case key < 0 && len(p.grid) == 0:
		p.err = cmp.Or(p.err, p.Errorf(figureKey, "%s is not swept: the experiment has no sweep", source.QuoteTruncated(path)))
	case key < 0:
		p.err = cmp.Or(p.err, p.Errorf(figureKey, "%s is not one of the swept keys: %s", source.QuoteTruncated(path), strings.Join(p.grid.Paths(), ", ")))
	case p.assignedAxes[p.grid[key].Axis]:
		p.err = cmp.Or(p.err, p.Errorf(figureKey, "%s is already used in this figure, or changes together with a key that is", source.QuoteTruncated(path)))
	default:
		p.assignedAxes[p.grid[key].Axis] = true
		return key
	}
	return noKey
}

// assignNextKey assigns and returns the unassigned key of highest priority, or noKey.
func (p *planner) assignNextKey() int {
	for _, key := range listKeysByPriority(p.grid) {
		if axis := p.grid[key].Axis; !p.assignedAxes[axis] {
			p.assignedAxes[axis] = true
			return key
		}
	}
	return noKey
}

// fixKey fixes a key at a value, which is in JSON.
func (p *planner) fixKey(key int, value string) {
	if key < 0 {
		return
	}
	requested := sweep.Key{Values: []jsontext.Value{jsontext.Value(value)}}.Label(0)
	number, parseErr := strconv.ParseFloat(requested, 64)
	for position := range p.grid[key].Values {
		label := p.grid[key].Label(position)
		if x, err := strconv.ParseFloat(label, 64); label == requested || cmp.Or(err, parseErr) == nil && x == number {
			r := encoding{grid: p.grid, keyIndex: key, name: shortenKeyPath(p.grid, key), shown: []int{position}, labels: []string{formatValueLabel(p.grid, key, position)}}
			p.fixed, p.notes = append(p.fixed, r), append(p.notes, "With "+r.name+" at "+r.labels[0]+".")
			return
		}
	}
	p.err = cmp.Or(p.err, p.Errorf("where", "%s is never %s in the sweep", p.grid[key].Path, source.QuoteTruncated(requested)))
}

func (p *planner) buildEncoding(key, maxCount int) (r encoding) {
	if key == eachMetric {
		for _, metric := range p.Metrics {
			r.labels = append(r.labels, formatSnakeCaseAsWords(metric))
		}
	}
	if key < 0 {
		return r
	}
	values := len(p.grid[key].Values)
	r = encoding{grid: p.grid, keyIndex: key, name: shortenKeyPath(p.grid, key), shown: plot.SampleIndices(values, maxCount)}
	for _, position := range r.shown {
		r.labels = append(r.labels, formatValueLabel(p.grid, key, position))
		if x, err := strconv.ParseFloat(string(p.grid[key].Values[position]), 64); err == nil && !slices.Contains(r.numbers, x) {
			r.numbers = append(r.numbers, x)
		}
	}
	if len(r.numbers) < len(r.shown) {
		r.numbers = nil
	}
	if len(r.shown) < values {
		p.notes = append(p.notes, fmt.Sprintf("Shows %d of the %s of %s.", len(r.shown), plot.FormatCount(values, "value"), r.name))
	}
	return r
}

func (p *chartPlan) includesCell(cell int) bool {
	excludesCell := func(r encoding) bool { return r.findLabelIndex(cell, 0) < 0 }
	return !slices.ContainsFunc(p.fixed, excludesCell) && !excludesCell(p.panels) && !excludesCell(p.colour) && !excludesCell(p.x) && !excludesCell(p.y)
}

// findLabelIndex returns the index in labels of a cell's metric, or -1 if the cell is not shown.
func (r encoding) findLabelIndex(cell, metric int) int {
	if r.grid == nil {
		return min(metric, max(len(r.labels)-1, 0))
	}
	if index, shown := slices.BinarySearch(r.shown, r.grid.ValueIndex(cell, r.keyIndex)); shown {
		return index
	}
	return -1
}

func (r encoding) formatTitle(index int) string {
	switch {
	case r.labels == nil:
		return ""
	case r.grid == nil || r.name == "learner":
		return r.labels[index]
	}
	return r.name + " " + r.labels[index]
}

func (r encoding) getCoordinate(index int) float64 {
	if r.numbers == nil {
		return float64(index)
	}
	return r.numbers[index]
}

// buildAxis returns an axis that is logarithmic if that spaces the values more evenly.
func (r encoding) buildAxis() plot.Axis {
	if r.numbers == nil {
		return plot.Axis{Label: r.name, Categories: r.labels}
	}
	a, sorted := plot.Axis{Label: r.name}, slices.Sorted(slices.Values(r.numbers))
	if low, middle, high := sorted[0], sorted[len(sorted)/2], sorted[len(sorted)-1]; low > 0 && middle-low < (high-low)/3 {
		a.Scale = plot.Auto
	}
	return a
}

// listKeysByPriority returns a key of each axis, with the learner's first.
func listKeysByPriority(grid sweep.Grid) (keys []int) {
	learner := grid.FindKey("learner", "learner.type")
	if learner >= 0 {
		keys = []int{learner}
	}
	for key := range grid {
		if !slices.ContainsFunc(keys, func(other int) bool { return grid[other].Axis == grid[key].Axis }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// shortenKeyPath returns a key's path without its section prefix, if that is unambiguous.
func shortenKeyPath(grid sweep.Grid, key int) string {
	name := strings.TrimSuffix(grid[key].Path, ".type")
	for _, section := range []string{"game.params.", "game.", "feedback.", "learner."} {
		if short, cut := strings.CutPrefix(name, section); cut && grid.FindKey(short, "game."+short, "game.params."+short, "feedback."+short, "learner."+short) == key {
			return short
		}
	}
	return name
}

// formatValueLabel formats a swept value without JSON punctuation. If the key has that value twice, it
// appends the values of the keys on the same axis.
func formatValueLabel(grid sweep.Grid, key, position int) string {
	label, values := simplifyLabel(grid[key].Label(position)), grid[key].Values
	same := func(value jsontext.Value) bool { return slices.Equal(value, values[position]) }
	for other, k := range grid {
		if other != key && k.Axis == grid[key].Axis && (slices.ContainsFunc(values[:position], same) || slices.ContainsFunc(values[position+1:], same)) {
			label += ", " + shortenKeyPath(grid, other) + " " + simplifyLabel(k.Label(position))
		}
	}
	return label
}

func simplifyLabel(label string) string {
	if x, err := strconv.ParseFloat(label, 64); err == nil && len(label) > 8 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	var settings map[string]jsontext.Value
	if json.Unmarshal([]byte(label), &settings) != nil {
		return label
	}
	kind := string(settings["type"])
	delete(settings, "type")
	rest, _ := json.Marshal(settings, jsonopt.Exact) // the values are valid JSON
	return strings.TrimSpace(strings.NewReplacer(`"`, "", ":", " ", ",", ", ").Replace(kind + " " + string(rest[1:len(rest)-1])))
}
