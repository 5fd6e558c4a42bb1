package figure

import (
	"strings"

	"example.com/settle.git/internal/output/plot"
)

// A panelRenderer draws one panel.
type panelRenderer struct {
	*layout
	canvas
	area box // the plot area, in canvas coordinates
}

func (l *layout) drawPanel(c canvas, corner point, panel plot.Panel) {
	p := panelRenderer{l.getPanelLayout(panel), c, l.plotArea}
	p.area.left, p.area.top = p.area.left+corner.x, p.area.top+corner.y
	middle := point{p.area.left + p.area.width/2, p.area.top + p.area.height/2}
	p.drawLabel(textStyle{anchor: 0.5}, point{middle.x, corner.y + 11}, panel.Title, p.area.width)
	p.drawAxes()
	if !l.X.Hidden {
		p.drawLabel(textStyle{anchor: 0.5}, point{middle.x, corner.y + l.height - 12}, l.X.Label, p.area.width)
	}
	if !l.Y.Hidden {
		p.drawLabel(textStyle{anchor: 0.5, vertical: true}, point{corner.x + 9, middle.y}, l.Y.Label, p.area.height+lineHeight)
	}
	marks := func() {
		for i := range panel.Marks {
			p.drawMark(panel.Marks, i)
		}
	}
	if l.X.Limits != nil || l.Y.Limits != nil {
		c.drawClipped(p.area, marks)
	} else {
		marks()
	}
	if l.hasColourScale {
		p.drawColourBar()
		p.drawLabel(textStyle{anchor: 0.5, vertical: true}, point{corner.x + panelWidth - 9, middle.y}, l.ColourAxis.Label, p.area.height+lineHeight)
	}
}

func (p panelRenderer) drawLabel(l textStyle, position point, text string, maxWidth float64) {
	if l.size, l.colour = textSize+1, textColour; text != "" {
		p.drawText(l, position, truncateMiddle(text, l.size, maxWidth))
	}
}

func (p panelRenderer) drawAxes() {
	grid, a := paint{stroke: gridColour, width: 0.8}, p.area
	for _, t := range p.xTicks {
		if x := a.left + t.Position*a.width; p.X.Categories == nil {
			p.drawPath(grid, point{x, a.top}, point{x, a.bottom()})
		}
	}
	for _, t := range p.yTicks {
		if y := a.bottom() - t.Position*a.height; p.Y.Categories == nil {
			p.drawPath(grid, point{a.left, y}, point{a.right(), y})
		}
	}
	if !p.X.Hidden && !p.Y.Hidden {
		p.drawPath(paint{stroke: grey, width: 0.8}, point{a.left, a.top}, point{a.left, a.bottom()}, point{a.right(), a.bottom()})
	}
	for _, t := range p.xTicks {
		if x := a.left + t.Position*a.width; p.xLabelsVertical {
			p.drawTick(textStyle{anchor: 1, vertical: true}, point{x, a.bottom() + 5}, t)
		} else {
			p.drawTick(textStyle{anchor: 0.5}, point{x, a.bottom() + 11}, t)
		}
	}
	for _, t := range p.yTicks {
		p.drawTick(textStyle{anchor: 1}, point{a.left - 5, a.bottom() - t.Position*a.height}, t)
	}
}

func (p panelRenderer) drawTick(l textStyle, position point, t Tick) {
	formatMinusSign := func(number string) string {
		if rest, negative := strings.CutPrefix(number, "-"); negative {
			return "−" + rest
		}
		return number
	}
	if l.size, l.colour = textSize, secondaryTextColour; t.Exponent == "" {
		p.drawText(l, position, formatMinusSign(truncateMiddle(t.Label, l.size, maxLabelWidth)))
		return
	}
	position.x += estimateTextWidth("10", textSize) - l.anchor*t.estimateWidth()
	p.drawText(textStyle{size: textSize, colour: secondaryTextColour, anchor: 1}, position, "10")
	p.drawText(textStyle{size: exponentSize, colour: secondaryTextColour}, position.translate(0.3, -4), formatMinusSign(t.Exponent))
}

const colourBarWidth = 9

func (p panelRenderer) drawColourBar() {
	a := p.area
	for step := range shadeCount { // each box extends to the top, so that antialiasing leaves no seam
		p.drawPath(paint{fill: interpolateShade(step)}, box{a.right() + colourBarWidth, a.top, colourBarWidth, a.height * float64(shadeCount-step) / shadeCount}.corners()...)
	}
	for _, t := range p.colourScale.ComputeTicks(5) {
		p.drawTick(textStyle{}, point{a.right() + 2*colourBarWidth + 4, a.bottom() - t.Position*a.height}, t)
	}
}

// projectToCanvas returns the canvas position of (x, y), which is non-finite if either is NaN.
func (p panelRenderer) projectToCanvas(x, y float64) point {
	return point{p.area.left + p.x.normalizeUnclamped(x)*p.area.width, p.area.bottom() - p.y.normalizeUnclamped(y)*p.area.height}
}

func (p point) isFinite() bool { return isFinite(p.x + p.y) }
