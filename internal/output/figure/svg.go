package figure

import (
	"fmt"
	"html"
	"io"
	"math"
	"strconv"
	"strings"

	"example.com/settle.git/internal/output/plot"
)

// WriteSVG writes f as a standalone SVG file.
func WriteSVG(w io.Writer, f *plot.Figure) error {
	s, c := computeFileLayout(f), &svgCanvas{}
	c.writeImage(s.width, s.height, f.Title, fmt.Sprintf(`xmlns="http://www.w3.org/2000/svg" width="%g" height="%g"`, s.width, s.height), func() { s.draw(c) })
	_, err := w.Write(c.out)
	return err
}

// AppendHTML appends f to page. Each panel and each legend entry is a separate element, so that a narrow
// screen can stack them.
func AppendHTML(page []byte, f *plot.Figure) []byte {
	l, c := computeLayout(f), &svgCanvas{out: page}
	c.out = fmt.Appendf(c.out, "<figure id=\"%s\">\n<h2>%s</h2>\n", html.EscapeString(f.Name), html.EscapeString(f.Title))
	if len(f.Panels) > 1 { // the legend comes first, since the panels may exceed the screen
		c.writeLegend(l)
	}
	c.write("<div class=\"panels\">\n")
	for _, panel := range f.Panels {
		c.writeImage(panelWidth, l.height, f.Title+" "+panel.Title, `role="img"`, func() { l.drawPanel(animatedCanvas{c}, point{}, panel) })
	}
	if c.write("</div>\n"); len(f.Panels) == 1 {
		c.writeLegend(l)
	}
	c.write("<figcaption>", html.EscapeString(l.buildCaption()), "</figcaption>\n</figure>\n")
	return c.out
}

func (c *svgCanvas) writeLegend(l *layout) {
	c.write("<ul>")
	for _, m := range l.legend {
		c.write("<li>")
		c.writeImage(swatchWidth, swatchHeight, "", `aria-hidden="true"`, func() { l.drawSwatch(c, point{0, swatchHeight / 2}, m) })
		c.write(html.EscapeString(m.Series), "</li>")
	}
	c.write("</ul>\n")
}

// svgCanvas merges consecutive shapes with the same paint into one element, which keeps a large map small.
type svgCanvas struct {
	out        []byte
	isPathOpen bool
	lastPaint  paint
}

func (c *svgCanvas) write(texts ...string) {
	if c.isPathOpen {
		c.out, c.isPathOpen = append(c.out, `"/>`...), false
	}
	for _, text := range texts {
		c.out = append(c.out, text...)
	}
}

func (c *svgCanvas) writeImage(width, height float64, title, attributes string, draw func()) {
	c.out = fmt.Appendf(c.out, `<svg %s viewBox="0 0 %g %g" fill="none" stroke-linejoin="round" font-family="Helvetica,Arial,sans-serif">`, attributes, width, height)
	if title != "" {
		c.write("<title>", html.EscapeString(truncateMiddle(strings.TrimSpace(title), 1, 200)), "</title>")
	}
	draw()
	c.write("</svg>\n")
}

// writeNumber appends prefix and x, rounded to a tenth of a pixel.
func (c *svgCanvas) writeNumber(prefix string, x float64) {
	tenths := int64(math.Round(10 * x))
	if c.out = append(c.out, prefix...); tenths < 0 {
		c.out, tenths = append(c.out, '-'), -tenths
	}
	if c.out = strconv.AppendInt(c.out, tenths/10, 10); tenths%10 != 0 {
		c.out = append(c.out, '.', byte('0'+tenths%10))
	}
}

func (c *svgCanvas) writePoint(prefix string, p point) {
	c.writeNumber(prefix, p.x)
	c.writeNumber(" ", p.y)
}

func (c *svgCanvas) writeColour(attribute string, colour plot.Colour) {
	if colour != 0 {
		var digits [8]byte
		c.write(attribute, `="#`, string(strconv.AppendUint(digits[:0], uint64(colour), 16)[2:]), `"`)
	}
}

// beginPath opens the d attribute of a path with paint p, or continues the open one.
func (c *svgCanvas) beginPath(p paint) {
	if c.isPathOpen && p == c.lastPaint && !p.translucent {
		return
	}
	c.write("<path")
	c.writeColour(" fill", p.fill)
	if p.translucent {
		c.writeNumber(` fill-opacity="`, translucentOpacity)
		c.write(`"`)
	}
	if c.writeColour(" stroke", p.stroke); p.stroke != 0 {
		c.writeNumber(` stroke-width="`, p.width)
		prefix := `" stroke-dasharray="`
		for _, length := range dashPatterns[p.dashes] {
			c.writeNumber(prefix, length)
			prefix = " "
		}
		c.write(`"`)
	}
	c.write(` d="`)
	c.isPathOpen, c.lastPaint = true, p
}

func (c *svgCanvas) drawPath(p paint, points ...point) {
	if len(points) < 2 {
		return
	}
	c.beginPath(p)
	c.writePoint("M", points[0])
	for _, next := range points[1:] {
		c.writePoint(" ", next)
	}
	if p.fill != 0 {
		c.out = append(c.out, 'Z')
	}
}

func (c *svgCanvas) drawDisc(p paint, centre point, radius float64) {
	radius = math.Round(10*radius) / 10
	c.beginPath(p)
	c.writePoint("M", centre.translate(-radius, 0))
	for _, across := range []float64{2 * radius, -2 * radius} {
		c.writePoint("a", point{radius, radius})
		c.writePoint(" 0 1 1 ", point{across, 0})
	}
}

func (c *svgCanvas) drawText(l textStyle, position point, text string) {
	if c.write("<text"); l.vertical {
		c.writePoint(` transform="translate(`, position.translate(baselineOffset*l.size, 0))
		c.write(") rotate(-90)")
	} else {
		c.writeNumber(` x="`, position.x)
		c.writeNumber(`" y="`, position.y+baselineOffset*l.size)
	}
	c.writeNumber(`" font-size="`, l.size)
	c.write([]string{`"`, `" text-anchor="middle"`, `" text-anchor="end"`}[int(2*l.anchor)])
	c.writeColour(" fill", l.colour)
	c.write(">", html.EscapeString(text), "</text>")
}

// drawClipped uses a nested svg element. A clipPath would need an id that is unique in the page.
func (c *svgCanvas) drawClipped(b box, draw func()) {
	c.write()
	c.out = fmt.Appendf(c.out, `<svg x="%.1f" y="%.1f" width="%.1f" height="%.1f" viewBox="%.1[1]f %.1f %.1f %.1f">`, b.left, b.top, b.width, b.height)
	draw()
	c.write("</svg>")
}

// animatedCanvas is the canvas of an HTML page.
type animatedCanvas struct{ *svgCanvas }

func (c animatedCanvas) animatePoses(positions []point, degrees []float64, seconds float64, draw func()) {
	const pauseDivisor = 4 // the last pose is held for a further quarter of the duration
	writeAnimation := func(kind string, value func(i int)) {
		c.write(`<animateTransform attributeName="transform" additive="sum" repeatCount="indefinite" type="`, kind, `" values="`)
		for i := range len(positions) + len(positions)/pauseDivisor {
			if i > 0 {
				c.write(";")
			}
			value(min(i, len(positions)-1))
		}
		c.writeNumber(`" dur="`, seconds+seconds/pauseDivisor)
		c.write(`s"/>`)
	}
	c.write(`<g class="moving">`)
	writeAnimation("translate", func(i int) { c.writePoint("", positions[i]) })
	writeAnimation("rotate", func(i int) { c.writeNumber("", degrees[i]) })
	draw()
	c.write("</g>")
}
