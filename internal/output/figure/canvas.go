// Package figure renders a [plot.Figure] as inline HTML, SVG or PDF.
package figure

import (
	"math"
	"strings"
	"unicode"

	"example.com/settle.git/internal/output/plot"
)

// canvas is the drawing interface of an output format. Lengths are in CSS pixels, and y increases
// downwards.
type canvas interface {
	drawPath(p paint, points ...point)
	drawDisc(p paint, centre point, radius float64)
	drawText(l textStyle, position point, text string)
	// drawClipped calls draw with its output clipped to b.
	drawClipped(b box, draw func())
}

// animator is a canvas that can animate. draw draws a shape centred on the origin, which then moves
// through the given positions and rotations.
type animator interface {
	animatePoses(positions []point, degrees []float64, seconds float64, draw func())
}

type point struct{ x, y float64 }

func (p point) translate(x, y float64) point { return point{p.x + x, p.y + y} }

type box struct{ left, top, width, height float64 }

func (b box) right() float64  { return b.left + b.width }
func (b box) bottom() float64 { return b.top + b.height }

func (b box) corners() []point {
	return []point{{b.left, b.top}, {b.right(), b.top}, {b.right(), b.bottom()}, {b.left, b.bottom()}}
}

// A paint fills a path and closes it, strokes it, or both. A zero colour disables that part.
type paint struct {
	fill, stroke plot.Colour
	width        float64
	dashes       int // an index of dashPatterns
	translucent  bool
}

const translucentOpacity = 0.2

// textStyle positions a text by its vertical centre and by the fraction anchor of its width.
type textStyle struct {
	size   float64
	colour plot.Colour
	anchor float64 // 0, 0.5 or 1
	// vertical rotates the text to read from bottom to top.
	vertical bool
}

// baselineOffset is the distance from a text's vertical centre to its baseline, in units of the font size.
const baselineOffset = 0.35

// estimateTextWidth approximates the width of text, since the reader's font is unknown.
func estimateTextWidth(text string, size float64) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'!()[]-fijlrt", r):
			width += 0.31
		case r >= 0x2e80: // the scripts of East Asia
			width++
		case unicode.IsUpper(r) || r == 'm' || r == 'w':
			width += 0.76
		default:
			width += 0.56
		}
	}
	return width * size
}

// truncateMiddle replaces non-graphic characters with spaces, and elides the middle of text until it fits
// in maxWidth.
func truncateMiddle(text string, size, maxWidth float64) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
	text = string(runes)
	for keep := min(len(runes)-1, int(math.Ceil(4*maxWidth/size))); keep > 0 && estimateTextWidth(text, size) > maxWidth; keep-- {
		text = string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return text
}
