package figure

import (
	"math"
	"slices"

	"example.com/settle.git/internal/output/plot"
)

// seriesStyle distinguishes a series from the others.
type seriesStyle struct {
	colour plot.Colour
	index  int // selects the dash pattern and the symbol
}

func (l *layout) getSeriesStyle(m plot.Mark) seriesStyle {
	if m.Background {
		return seriesStyle{colour: grey}
	}
	colours, i := defaultPalette, max(l.findSeriesIndex(m), 0)
	if len(l.Palette) > 0 {
		colours = l.Palette
	}
	return seriesStyle{colours[i%len(colours)], i}
}

func (s seriesStyle) getLinePaint(m plot.Mark) paint {
	if m.Background || m.Thin {
		return paint{stroke: s.colour, width: 0.8}
	}
	return paint{stroke: s.colour, width: 1.6, dashes: s.index % len(dashPatterns)}
}

// getBarPaint makes every second series translucent, which distinguishes adjacent bars in greyscale.
func (s seriesStyle) getBarPaint() paint {
	if s.index%2 == 1 {
		return paint{fill: s.colour, stroke: s.colour, width: 0.8, translucent: true}
	}
	return paint{fill: s.colour}
}

// drawSymbol draws a disc, a square, a triangle or a diamond.
func (s seriesStyle) drawSymbol(c canvas, position point, radius float64) {
	fill := paint{fill: s.colour}
	switch r := radius; s.index % 4 {
	case 0:
		c.drawDisc(fill, position, r)
	case 1:
		c.drawPath(fill, box{position.x - 0.9*r, position.y - 0.9*r, 1.8 * r, 1.8 * r}.corners()...)
	case 2:
		c.drawPath(fill, position.translate(0, -1.3*r), position.translate(1.2*r, 0.9*r), position.translate(-1.2*r, 0.9*r))
	default:
		c.drawPath(fill, position.translate(0, -1.3*r), position.translate(1.3*r, 0), position.translate(0, 1.3*r), position.translate(-1.3*r, 0))
	}
}

func (p panelRenderer) drawMark(marks []plot.Mark, i int) {
	switch m, s := marks[i], p.getSeriesStyle(marks[i]); m.Kind {
	case plot.Line:
		p.drawLine(m, s)
	case plot.Points:
		if sets := countMarks(marks, plot.Points); p.X.Categories != nil && sets > 1 { // offset the series so that they do not overlap
			p.area.left += (float64(countMarks(marks[:i], plot.Points)) - float64(sets-1)/2) * min(0.6*p.area.width/float64(len(p.X.Categories)*sets), 9)
		}
		p.drawPoints(m, s)
	case plot.Bars:
		p.drawBars(m, s, countMarks(marks[:i], plot.Bars), countMarks(marks, plot.Bars))
	case plot.Cells:
		p.drawCells(m)
	case plot.Links:
		p.drawLinks(m, s)
	case plot.Arrows:
		p.drawArrows(m, s)
	case plot.Area:
		p.drawPath(paint{fill: s.colour, translucent: true}, p.projectPoints(m.X, m.Y)...)
	case plot.Text:
		p.drawPointLabels(m, 0)
	case plot.Rings:
		for _, position := range p.projectPoints(m.X, m.Y) {
			p.drawDisc(paint{stroke: s.colour, width: 1.2}, position, maxRadius+2)
		}
	case plot.Nodes:
		p.drawNodes(m)
	case plot.Body:
		p.drawMovingBody(m, s)
	}
}

// projectPoints returns the canvas positions of the points, omitting non-finite ones.
func (p panelRenderer) projectPoints(xs, ys []float64) []point {
	points := make([]point, 0, len(xs))
	for i, y := range ys {
		if position := p.projectToCanvas(xs[i], y); position.isFinite() {
			points = append(points, position)
		}
	}
	return points
}

func (p panelRenderer) drawLine(m plot.Mark, s seriesStyle) {
	if m.Low != nil {
		upperEdge := p.projectPoints(m.X, m.High)
		slices.Reverse(upperEdge)
		p.drawPath(paint{fill: s.colour, translucent: true}, append(p.projectPoints(m.X, m.Low), upperEdge...)...)
	}
	stroke := s.getLinePaint(m)
	for from, i := 0, 0; i <= len(m.X); i++ {
		if i < len(m.X) && !math.IsNaN(m.X[i]) && !math.IsNaN(m.Y[i]) {
			continue
		}
		run := p.projectPoints(m.X[from:i], m.Y[from:i])
		if p.drawPath(stroke, run...); len(run) == 1 || m.Dotted {
			for _, position := range run {
				s.drawSymbol(p, position, 2.5)
			}
		}
		from = i + 1
	}
}

// sortByShade returns the indices of m's points from light to dark, and the shade step of each, which is
// -1 for a point without a value.
func (p panelRenderer) sortByShade(m plot.Mark) (order, steps []int) {
	steps = make([]int, len(m.X))
	var sorted [shadeCount + 1][]int
	for i := range steps {
		if steps[i] = -1; m.Value != nil && !math.IsNaN(m.Value[i]) {
			steps[i] = quantizeShade(p.colourScale.Normalize(m.Value[i]))
		}
		sorted[steps[i]+1] = append(sorted[steps[i]+1], i)
	}
	return slices.Concat(sorted[:]...), steps
}

func getShadeOrDefault(step int, fallback plot.Colour) plot.Colour {
	if step < 0 {
		return fallback
	}
	return interpolateShade(step)
}

// getRelativeSize returns the size of point i as a fraction of the figure's maximum.
func (p panelRenderer) getRelativeSize(m plot.Mark, i int) float64 {
	if fraction := m.Size[i] / p.maxSize; fraction > 0 {
		return min(fraction, 1)
	}
	return 0
}

func (p panelRenderer) drawErrorBars(m plot.Mark, shift float64, colour plot.Colour) {
	for i, low := range m.Low {
		if from, to := p.projectToCanvas(m.X[i]+shift, low), p.projectToCanvas(m.X[i]+shift, m.High[i]); from.isFinite() && to.isFinite() {
			p.drawPath(paint{stroke: colour, width: 1.2}, from, to)
		}
	}
}

const maxRadius = 7

func (p panelRenderer) drawPoints(m plot.Mark, s seriesStyle) {
	const maxLargePoints = 12
	p.drawErrorBars(m, 0, s.colour)
	order, steps := p.sortByShade(m)
	radius := map[bool]float64{true: 3.6, false: 2.2}[len(m.X) <= maxLargePoints]
	if m.Thin {
		radius = 1.2
	}
	for _, i := range order {
		if m.Size != nil {
			radius = 1.5 + (maxRadius-1.5)*math.Sqrt(p.getRelativeSize(m, i))
		}
		if position := p.projectToCanvas(m.X[i], m.Y[i]); position.isFinite() {
			seriesStyle{getShadeOrDefault(steps[i], s.colour), s.index}.drawSymbol(p, position, radius)
		}
	}
	if m.Size != nil {
		radius = maxRadius + 2
	}
	p.drawPointLabels(m, -radius-7)
}

func (p panelRenderer) drawPointLabels(m plot.Mark, yOffset float64) {
	for i, label := range m.Labels {
		if position := p.projectToCanvas(m.X[i], m.Y[i]); position.isFinite() && label != "" {
			p.drawText(textStyle{size: textSize, colour: textColour, anchor: 0.5}, position.translate(0, yOffset), truncateMiddle(label, textSize, maxLabelWidth))
		}
	}
}

func (p panelRenderer) drawNodes(m plot.Mark) {
	const size, radius = 8, 6.5
	for i, label := range m.Labels {
		if position := p.projectToCanvas(m.X[i], m.Y[i]); position.isFinite() {
			p.drawDisc(paint{fill: white, stroke: secondaryTextColour, width: 0.6}, position, radius)
			p.drawText(textStyle{size: size, colour: textColour, anchor: 0.5}, position, truncateMiddle(label, size, 4*radius))
		}
	}
}

func countMarks(marks []plot.Mark, kind plot.Kind) (n int) {
	for _, m := range marks {
		if m.Kind == kind {
			n++
		}
	}
	return n
}

func (p panelRenderer) drawBars(m plot.Mark, s seriesStyle, barIndex, barCount int) {
	width := 0.8 / float64(barCount)
	left := float64(barIndex)*width - 0.4
	for i, x := range m.X {
		if from, to := p.projectToCanvas(x+left, 0), p.projectToCanvas(x+left+0.94*width, m.Y[i]); to.isFinite() {
			p.drawPath(s.getBarPaint(), from, point{to.x, from.y}, to, point{from.x, to.y})
		}
	}
	p.drawErrorBars(m, left+0.47*width, textColour)
}

func (p panelRenderer) drawCells(m plot.Mark) {
	order, steps := p.sortByShade(m)
	for k := 0; k < len(order); k++ {
		i, last := order[k], order[k]
		for ; k+1 < len(order) && steps[order[k+1]] == steps[i] && continuesCellStrip(m, i, last, order[k+1]); k++ {
			last = order[k+1]
		}
		from, to := p.projectToCanvas(m.X[i]-0.5, m.Y[i]-0.5), p.projectToCanvas(m.X[last]+0.5, m.Y[last]+0.5)
		if colour := getShadeOrDefault(steps[i], 0); from.isFinite() && colour != 0 {
			p.drawPath(paint{fill: colour, stroke: colour, width: 0.8}, from, point{to.x, from.y}, to, point{from.x, to.y})
		}
	}
	const maxFontSize, minFontSize, margin = 9.5, 7, 4
	width, height := p.area.width/math.Abs(p.x.high-p.x.low), p.area.height/math.Abs(p.y.high-p.y.low)
	size := min(maxFontSize, height-2)
	for _, label := range m.Labels {
		if label != "" {
			size = min(size, maxFontSize*(width-margin)/estimateTextWidth(label, maxFontSize))
		}
	}
	if size = math.Floor(2*size) / 2; size < minFontSize {
		return
	}
	for i, label := range m.Labels {
		colour := map[bool]plot.Colour{true: white, false: textColour}[steps[i] >= shadeCount/2]
		if position := p.projectToCanvas(m.X[i], m.Y[i]); position.isFinite() {
			p.drawText(textStyle{size: size, colour: colour, anchor: 0.5}, position, truncateMiddle(label, size, width))
		}
	}
}

// continuesCellStrip reports whether cell next continues the row or column from first to last. A strip is drawn
// as one box.
func continuesCellStrip(m plot.Mark, first, last, next int) bool {
	return m.X[next] == m.X[first] && m.Y[next] == m.Y[last]+1 && m.X[last] == m.X[first] ||
		m.Y[next] == m.Y[first] && m.X[next] == m.X[last]+1 && m.Y[last] == m.Y[first]
}

// projectSegment returns the endpoints and unit direction of link or arrow i. The direction is NaN if they
// coincide.
func (p panelRenderer) projectSegment(m plot.Mark, i int) (from, to, direction point) {
	from, to = p.projectToCanvas(m.X[i], m.Y[i]), p.projectToCanvas(m.ToX[i], m.ToY[i])
	length := math.Hypot(to.x-from.x, to.y-from.y)
	return from, to, point{(to.x - from.x) / length, (to.y - from.y) / length}
}

func (p panelRenderer) drawLinks(m plot.Mark, s seriesStyle) {
	const widthLevels = 5
	order, steps := p.sortByShade(m)
	widths, maxWidth := make([]float64, len(m.X)), min(max(45/math.Sqrt(float64(p.maxLinkCount)), 1.5), 6)
	for i := range widths {
		if widths[i] = 1; m.Size != nil {
			widths[i] = maxWidth * (0.15 + 0.85*math.Round(widthLevels*p.getRelativeSize(m, i))/widthLevels)
		}
	}
	for _, i := range order {
		if from, to, direction := p.projectSegment(m, i); direction.isFinite() {
			offset := widths[i]/2 + maxWidth/16
			x, y := -direction.y*offset, direction.x*offset
			p.drawPath(paint{stroke: getShadeOrDefault(steps[i], s.colour), width: widths[i]}, from.translate(x, y), to.translate(x, y))
		}
	}
}

func (p panelRenderer) drawArrows(m plot.Mark, s seriesStyle) {
	stroke := paint{stroke: s.colour, width: 0.9}
	for i := range m.X {
		if from, to, direction := p.projectSegment(m, i); direction.isFinite() {
			head := min(math.Hypot(to.x-from.x, to.y-from.y)/2, 3.5)
			x, y := direction.x*head, direction.y*head
			p.drawPath(stroke, from, to)
			p.drawPath(stroke, to.translate(-x-y/2, -y+x/2), to, to.translate(-x+y/2, -y-x/2))
		}
	}
}

// drawMovingBody draws a translucent box at a few time steps, for static media, and animates it if the canvas
// can.
func (p panelRenderer) drawMovingBody(m plot.Mark, s seriesStyle) {
	const snapshotCount = 6
	positions := p.projectPoints(m.X, m.Y)
	if len(positions) != len(m.X) || len(positions) == 0 {
		return
	}
	unit := p.area.width / (p.x.high - p.x.low)
	shape := box{-m.Length * unit / 2, -m.Width * unit / 2, m.Length * unit, m.Width * unit}
	degrees := make([]float64, len(positions))
	for i, heading := range m.Heading {
		degrees[i] = -heading * 180 / math.Pi
	}
	p.drawPath(s.getLinePaint(plot.Mark{Thin: true}), positions...)
	for snapshot := range snapshotCount {
		i, corners := snapshot*(len(positions)-1)/(snapshotCount-1), shape.corners()
		sin, cos := math.Sincos(degrees[i] * math.Pi / 180)
		for k, c := range corners {
			corners[k] = positions[i].translate(c.x*cos-c.y*sin, c.x*sin+c.y*cos)
		}
		p.drawPath(paint{fill: s.colour, stroke: s.colour, width: 0.5, translucent: true}, corners...)
	}
	if a, canAnimate := p.canvas.(animator); canAnimate && m.Seconds > 0 {
		a.animatePoses(positions, degrees, m.Seconds, func() { p.drawPath(paint{fill: s.colour}, shape.corners()...) })
	}
}
