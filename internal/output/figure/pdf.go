package figure

import (
	"io"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"

	"example.com/settle.git/internal/output/plot"
)

// WritePDF writes the figure as one page of its own size, with the font embedded.
func WritePDF(w io.Writer, f *plot.Figure) error {
	const pointsPerPixel = 0.75
	s := computeFileLayout(f)
	c := pdfCanvas{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: s.width * pointsPerPixel, Ht: s.height * pointsPerPixel}})}
	// The same figure gives the same bytes.
	c.SetCreationDate(time.Unix(0, 0).UTC())
	c.SetModificationDate(time.Unix(0, 0).UTC())
	c.SetCatalogSort(true)
	c.AddUTF8FontFromBytes("sans", "", liberationsansregular.TTF)
	c.SetFont("sans", "", textSize)
	c.AddPage()
	c.SetLineJoinStyle("round")
	c.TransformBegin()
	c.TransformScale(100*pointsPerPixel, 100*pointsPerPixel, 0, 0)
	s.draw(c)
	c.TransformEnd()
	return c.Output(w)
}

type pdfCanvas struct{ *fpdf.Fpdf }

// applyPaint fills and strokes separately, since only the fill may be translucent.
func (c pdfCanvas) applyPaint(p paint, draw func(style string)) {
	if p.fill != 0 {
		if c.SetFillColor(p.fill.RGB()); p.translucent {
			c.SetAlpha(translucentOpacity, "Normal")
		}
		if draw("F"); p.translucent {
			c.SetAlpha(1, "Normal")
		}
	}
	if p.stroke != 0 {
		c.SetDrawColor(p.stroke.RGB())
		c.SetLineWidth(p.width)
		c.SetDashPattern(dashPatterns[p.dashes], 0)
		draw("D")
	}
}

func (c pdfCanvas) drawPath(p paint, points ...point) {
	if len(points) < 2 {
		return
	}
	c.applyPaint(p, func(style string) {
		c.MoveTo(points[0].x, points[0].y)
		for _, next := range points[1:] {
			c.LineTo(next.x, next.y)
		}
		if p.fill != 0 {
			c.ClosePath()
		}
		c.DrawPath(style)
	})
}

func (c pdfCanvas) drawDisc(p paint, centre point, radius float64) {
	c.applyPaint(p, func(style string) { c.Circle(centre.x, centre.y, radius, style) })
}

func (c pdfCanvas) drawText(l textStyle, position point, text string) {
	text = strings.Map(func(r rune) rune {
		if r > 0xffff { // which the library cannot encode
			return '?'
		}
		return r
	}, text)
	c.SetFontSize(l.size)
	c.SetTextColor(l.colour.RGB())
	if l.vertical {
		c.TransformBegin()
		c.TransformRotate(90, position.x, position.y)
		defer c.TransformEnd()
	}
	c.Text(position.x-l.anchor*c.GetStringWidth(text), position.y+baselineOffset*l.size, text)
}

func (c pdfCanvas) drawClipped(b box, draw func()) {
	c.ClipRect(b.left, b.top, b.width, b.height, false)
	draw()
	c.ClipEnd()
}
