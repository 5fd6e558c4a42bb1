package figure

import (
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/output/plot"
)

const (
	panelWidth    = 360
	plotHeight    = 200
	textSize      = 11
	lineHeight    = 16
	maxLabelWidth = 96 // of a tick's label
	// maxLabelledCategories is the count above which only a sample of the categories is labelled.
	maxLabelledCategories = 34
)

// layout is a figure with fitted scales, ticks and margins.
type layout struct {
	*plot.Figure
	x, y, colourScale AxisScale
	hasColourScale    bool
	xTicks, yTicks    []Tick
	xLabelsVertical   bool // the labels of the X axis are too wide to fit horizontally
	maxSize           float64
	maxLinkCount      int         // of one mark; all marks share the widths that suit it
	legend            []plot.Mark // the first mark of each series
	plotArea          box         // within a panel
	height            float64
}

func computeLayout(f *plot.Figure) *layout {
	l := &layout{Figure: f}
	l.fitScales()
	top, right := 8.0, 14.0
	if slices.ContainsFunc(f.Panels, func(p plot.Panel) bool { return p.Title != "" }) {
		top += lineHeight
	}
	if l.hasColourScale {
		right = 2*colourBarWidth + 6 + computeMaxTickWidth(l.colourScale.ComputeTicks(5)) + getLabelHeight(f.ColourAxis)
	}
	l.plotArea = box{left: 14, top: top, height: plotHeight}
	if f.EqualAspect { // the margin depends on the ticks, so it is estimated first
		l.constrainAspectRatio(panelWidth - right - map[bool]float64{true: 14, false: 50}[f.Y.Hidden])
	}
	if !f.Y.Hidden {
		l.chooseYTicks()
		for _, panel := range f.Panels {
			l.plotArea.left = max(l.plotArea.left, 10+computeMaxTickWidth(l.getPanelLayout(panel).yTicks)+getLabelHeight(f.Y))
		}
	}
	if l.plotArea.width = panelWidth - l.plotArea.left - right; f.EqualAspect {
		l.plotArea.height = l.plotArea.width * (l.y.high - l.y.low) / (l.x.high - l.x.low)
	}
	l.height = math.Ceil(l.plotArea.bottom() + l.chooseXTicks() + 8)
	return l
}

func (l *layout) fitScales() {
	var xs, values [][]float64
	for _, panel := range l.Panels {
		for _, m := range panel.Marks {
			if xs, values = append(xs, m.X, m.ToX), append(values, m.Value); m.Kind == plot.Bars {
				first, last, _ := findExtremes([][]float64{m.X})
				xs = append(xs, []float64{first - 0.4, last + 0.4})
			}
			if m.Series != "" && l.findSeriesIndex(m) < 0 {
				l.legend = append(l.legend, m)
			}
			if m.Kind == plot.Links {
				l.maxLinkCount = max(l.maxLinkCount, len(m.X))
			}
			_, maxSize, _ := findExtremes([][]float64{m.Size})
			l.hasColourScale, l.maxSize = l.hasColourScale || m.Value != nil, max(l.maxSize, maxSize)
		}
	}
	l.x, l.colourScale = FitScale(l.X, xs...), fitScaleWithMargin(l.ColourAxis, 0, values)
	l.fitYAxis(l.Panels...)
}

func (l *layout) fitYAxis(panels ...plot.Panel) {
	var ys, bands [][]float64
	for _, panel := range panels {
		for _, m := range panel.Marks {
			if ys, bands = append(ys, m.Y, m.ToY), append(bands, m.Low, m.High); m.Kind == plot.Bars {
				ys = append(ys, []float64{0})
			}
		}
	}
	axis := l.Y
	if FitScale(axis, ys...).isLog {
		axis.Scale = plot.Log
	}
	if l.y = FitScale(axis, append(ys, bands...)...); axis.Categories != nil {
		l.y.low, l.y.high = l.y.high, l.y.low
	}
}

func (l *layout) chooseYTicks() {
	spacing := 30.0
	if l.Y.Categories != nil && len(l.Y.Categories) <= maxLabelledCategories {
		spacing = 12
	}
	l.yTicks = l.y.ComputeTicks(max(int(l.plotArea.height/spacing), 2))
}

// getPanelLayout returns the layout of one panel.
func (l *layout) getPanelLayout(panel plot.Panel) *layout {
	if !l.IndependentY {
		return l
	}
	panelLayout := *l
	panelLayout.fitYAxis(panel)
	panelLayout.chooseYTicks()
	return &panelLayout
}

func (l *layout) findSeriesIndex(m plot.Mark) int {
	return slices.IndexFunc(l.legend, func(first plot.Mark) bool { return first.Series == m.Series })
}

// constrainAspectRatio widens one scale of an EqualAspect figure whose aspect ratio would be out of range.
func (l *layout) constrainAspectRatio(width float64) {
	const minAspectRatio, maxAspectRatio = 0.14, 1.0
	widen := func(r *AxisScale, span float64) {
		if padding := (span - (r.high - r.low)) / 2; padding > 0 {
			r.low, r.high = r.low-padding, r.high+padding
		}
	}
	widen(&l.y, minAspectRatio*(l.x.high-l.x.low))
	widen(&l.x, (l.y.high-l.y.low)/maxAspectRatio)
	l.plotArea.height = width * (l.y.high - l.y.low) / (l.x.high - l.x.low)
}

// chooseXTicks sets the ticks of the X axis, and returns the height that the axis needs below the plot
// area.
func (l *layout) chooseXTicks() float64 {
	if l.X.Hidden {
		return 0
	}
	fits := func() bool { return (computeMaxTickWidth(l.xTicks)+6)*float64(len(l.xTicks)) <= l.plotArea.width }
	if l.X.Categories == nil {
		for maxCount := 7; maxCount >= 2 && (l.xTicks == nil || !fits()); maxCount-- {
			l.xTicks = l.x.ComputeTicks(maxCount)
		}
		return lineHeight + getLabelHeight(l.X)
	}
	const maxShortLabelWidth = 30 // narrower labels are subsampled instead of rotated
	if l.xTicks = l.x.ComputeTicks(int(l.plotArea.width / 12)); !fits() && (computeMaxTickWidth(l.xTicks) < maxShortLabelWidth || len(l.X.Categories) > maxLabelledCategories) {
		l.xTicks = l.x.ComputeTicks(int(l.plotArea.width / (computeMaxTickWidth(l.xTicks) + 8)))
	} else if l.xLabelsVertical = !fits(); l.xLabelsVertical {
		return computeMaxTickWidth(l.xTicks) + 6 + getLabelHeight(l.X)
	}
	return lineHeight + getLabelHeight(l.X)
}

func getLabelHeight(a plot.Axis) float64 {
	if a.Label == "" {
		return 0
	}
	return lineHeight
}

func computeMaxTickWidth(ticks []Tick) (width float64) {
	for _, t := range ticks {
		width = max(width, t.estimateWidth())
	}
	return min(width, maxLabelWidth)
}

const exponentSize = 8.5

func (t Tick) estimateWidth() float64 {
	if t.Exponent != "" {
		return estimateTextWidth("10", textSize) + estimateTextWidth(t.Exponent, exponentSize) + 2
	}
	return estimateTextWidth(t.Label, textSize)
}

// BuildCaption returns f's caption, with a note if values are clamped to a scale.
func BuildCaption(f *plot.Figure) string { return computeLayout(f).buildCaption() }

func (l *layout) buildCaption() string {
	var note string
	switch {
	case slices.ContainsFunc(l.Panels, func(p plot.Panel) bool { return l.getPanelLayout(p).y.hasClampedValues }):
		note = "Values off the scale, such as zero, lie on its bottom edge."
	case l.x.hasClampedValues:
		note = "Values off the scale, such as zero, lie on its left edge."
	case l.colourScale.hasClampedValues:
		note = "Values off the scale, such as zero, have the lightest colour."
	}
	return strings.TrimSpace(l.Caption + " " + note)
}
