package report

import (
	_ "embed"
	"fmt"
	"html"
	"io"

	"example.com/settle.git/internal/output/figure"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

//go:embed page.css
var styleSheet string

// WriteHTML writes a page that needs no other file, no network and no script.
func WriteHTML(w io.Writer, o results.Outcome, figures []plot.Figure) error {
	p, m := htmlLimits.buildPage(o), newHTMLBuilder()
	m.writeHead(p.Name + ": " + p.Verdict)
	m.printf("<header class=\"%s\">\n<p class=\"name\">%s</p>\n<h1>%s</h1>\n<p class=\"reason\">%s</p>\n", p.Status, p.Name, p.Verdict, p.Reason)
	m.printfIfNotEmpty("<p>%s</p>\n", p.Advice)
	m.printf("</header>\n")
	m.writeSummaryFacts(p.Facts)
	m.writeFigures(figures)
	for _, t := range p.Tables {
		m.writeTable(t)
	}
	return m.finishPage(w)
}

// htmlBuilder accumulates a page. Parsing an html/template would cost a small run more than all its
// figures.
type htmlBuilder struct{ text []byte }

func newHTMLBuilder() *htmlBuilder { return &htmlBuilder{make([]byte, 0, 64<<10)} }

// printf treats format as HTML, and escapes every argument.
func (m *htmlBuilder) printf(format string, args ...any) {
	for i, arg := range args {
		args[i] = html.EscapeString(fmt.Sprint(arg))
	}
	m.text = fmt.Appendf(m.text, format, args...)
}

func (m *htmlBuilder) printfIfNotEmpty(format, text string) {
	if text != "" {
		m.printf(format, text)
	}
}

func (m *htmlBuilder) writeHead(title string) {
	m.printf(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>%s</title>
`, title)
	m.text = fmt.Appendf(m.text, "<style>%s</style>\n</head>\n<body>\n", styleSheet)
}

func (m *htmlBuilder) writeSummaryFacts(facts []fact) {
	m.printf("<dl>\n")
	for _, f := range facts {
		m.printf("<dt>%s</dt><dd>%s</dd>\n", f.Name, f.Text)
	}
	m.printf("</dl>\n")
}

func (m *htmlBuilder) writeFigures(figures []plot.Figure) {
	m.printf("<div class=\"figures\">\n")
	for _, f := range figures {
		m.text = figure.AppendHTML(m.text, &f)
	}
	m.printf("</div>\n")
}

func (m *htmlBuilder) writeTable(t textTable) {
	row := func(tag string, cells []tableCell) {
		m.text = append(m.text, "<tr>"...)
		for _, cell := range cells {
			if m.text = append(append(m.text, '<'), tag...); cell.isNumber {
				m.text = append(m.text, ` class="n"`...)
			}
			m.text = append(append(m.text, '>'), html.EscapeString(cell.text)...) // a cell needs no end tag
		}
		m.text = append(m.text, "</tr>\n"...)
	}
	m.printf("<section>\n")
	m.printfIfNotEmpty("<h2>%s</h2>\n", t.Title)
	m.printf(`<div class="scroll"><table><thead>`)
	row("th", t.buildHeader())
	m.printf("</thead>\n")
	for _, cells := range t.Rows {
		row("td", cells)
	}
	m.printf("</table></div>\n")
	m.printfIfNotEmpty("<p class=\"note\">%s</p>\n", t.Note)
	m.printf("</section>\n")
}

func (m *htmlBuilder) finishPage(w io.Writer) error {
	m.printf(`<footer>
<p>An <b>upper bound</b> is never below the true figure. An <b>estimate</b> comes from search or sampling, and the true figure may be larger.</p>
<p>Made by Settle. Numbers here are rounded; the files beside this page keep every digit.</p>
</footer>
</body>
</html>
`)
	_, err := w.Write(m.text)
	return err
}
