package figure

import (
	"math"

	"example.com/settle.git/internal/output/plot"
)

const (
	swatchWidth  = 28
	swatchHeight = 12
)

// drawSwatch draws the legend sample of m. position is the midpoint of its left edge.
func (l *layout) drawSwatch(c canvas, position point, m plot.Mark) {
	patch := box{position.x + 6, position.y - 4, swatchWidth - 12, 8}.corners()
	switch s := l.getSeriesStyle(m); m.Kind {
	case plot.Points:
		s.drawSymbol(c, position.translate(swatchWidth/2, 0), 3.6)
	case plot.Rings:
		c.drawDisc(paint{stroke: s.colour, width: 1.2}, position.translate(swatchWidth/2, 0), 5)
	case plot.Bars:
		c.drawPath(s.getBarPaint(), patch...)
	case plot.Area, plot.Body:
		c.drawPath(paint{fill: s.colour, translucent: m.Kind == plot.Area}, patch...)
	default:
		c.drawPath(s.getLinePaint(m), position, position.translate(swatchWidth, 0))
	}
}

// fileLayout arranges a figure for a standalone file: the panels in rows, above the legend. The title and
// caption are left to the including document.
type fileLayout struct {
	*layout
	columns         int
	legendPositions []point // the origin of each legend entry
	width, height   float64
}

func computeFileLayout(f *plot.Figure) fileLayout {
	s := fileLayout{layout: computeLayout(f), columns: min(max(len(f.Panels), 1), 3)}
	if len(f.Panels) == 4 {
		s.columns = 2
	}
	s.width = float64(s.columns * panelWidth)
	s.height = math.Ceil(float64(max(len(f.Panels), 1))/float64(s.columns)) * s.layout.height
	x := math.Inf(1)
	for _, m := range s.legend {
		width := swatchWidth + 6 + estimateTextWidth(formatLegendLabel(m), textSize)
		if x+width > s.width {
			x, s.height = 14, s.height+lineHeight
		}
		s.legendPositions, x = append(s.legendPositions, point{x, s.height - lineHeight/2}), x+width+16
	}
	s.height += 2
	return s
}

func formatLegendLabel(m plot.Mark) string {
	return truncateMiddle(m.Series, textSize, panelWidth-swatchWidth-30)
}

func (s fileLayout) draw(c canvas) {
	c.drawPath(paint{fill: white}, box{0, 0, s.width, s.height}.corners()...)
	for i, panel := range s.Panels {
		s.drawPanel(c, point{float64(i % s.columns * panelWidth), float64(i/s.columns) * s.layout.height}, panel)
	}
	for i, m := range s.legend {
		s.drawSwatch(c, s.legendPositions[i], m)
		c.drawText(textStyle{size: textSize, colour: textColour}, s.legendPositions[i].translate(swatchWidth+6, 0), formatLegendLabel(m))
	}
}
