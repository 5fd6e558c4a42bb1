package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"strings"
	"testing"

	"example.com/settle.git/internal/output/plot"
)

// newFigureWithAllMarks has a mark of each kind with the given values, and the given text in every text field.
func newFigureWithAllMarks(text string, values []float64) *plot.Figure {
	f := &plot.Figure{Name: text, Title: text, Caption: text, X: plot.Axis{Label: text}, Y: plot.Axis{Label: text, Scale: plot.Auto}, ColourAxis: plot.Axis{Label: text, Scale: plot.Auto}}
	steps := []float64{1, 2, 3}
	for kind := plot.Line; kind <= plot.Body; kind++ {
		f.Panels = append(f.Panels, plot.Panel{Title: text, Marks: []plot.Mark{{
			Kind: kind, Series: fmt.Sprint(text, kind), X: steps, Y: values, Low: values, High: values, ToX: values, ToY: steps,
			Value: values, Size: values, Labels: []string{text, text, text}, Heading: steps, Length: 1, Width: 1, Seconds: 1,
		}}})
	}
	return f
}

func renderToString(t *testing.T, write func(io.Writer, *plot.Figure) error, f *plot.Figure) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text, f); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// parseMarkup parses strictly, and returns the text and the names of the elements.
func parseMarkup(t *testing.T, markup string) (text, elements string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text, elements
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			elements += token.Name.Local + " "
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const name = `"><script>&`
	f := newFigureWithAllMarks(name, []float64{1, 2, 4})
	for _, markup := range []string{renderToString(t, WriteSVG, f), string(AppendHTML(nil, f)), renderToString(t, WriteSVG, newFigureWithAllMarks(name+"\x00\xff", []float64{1, 2, 4}))} {
		if text, elements := parseMarkup(t, markup); !strings.Contains(text, name) || strings.Contains(elements, "script") {
			t.Error(markup)
		}
	}
}

func TestAnyValuesCanBeDrawn(t *testing.T) {
	nan := math.NaN()
	for _, values := range [][]float64{
		{0, 0, 0}, {1, 1e-3, 0}, {5, 5, 5}, {1, 1e-8, -1e-17}, {1, math.Inf(1), nan}, {nan, nan, nan}, {1, nan, 2},
		{-1e308, 0, 1e308}, {5e-324, 1, 1.7e308}, {1e9, 1e9 + 1e-6, 1e9},
	} {
		if markup := renderToString(t, WriteSVG, newFigureWithAllMarks("a", values)); strings.Contains(markup, "NaN") || strings.Contains(markup, "922337203685") {
			t.Errorf("%v: %s", values, markup)
		}
	}
}

func TestTicksAreRoundAndPositioned(t *testing.T) {
	for expected, values := range map[string][]float64{
		"1e-8 1e-6 0.0001 0.01 1": {0.9, 2e-8},
		"1 3 10 30":               {1, 40},
		"0.1 0.15 0.2 0.25 0.3":   {0.1, 0.32},
		"-100 0 100":              {-160, 160},
	} {
		var labels []string
		for _, tick := range FitScale(plot.Axis{Scale: plot.Auto}, values).ComputeTicks(6) {
			labels = append(labels, tick.Label)
		}
		if actual := strings.Join(labels, " "); actual != expected {
			t.Errorf("%v has the ticks %s, expected %s", values, actual, expected)
		}
	}
	if position := FitScale(plot.Axis{Scale: plot.Log, Limits: []float64{1e-4, 1}}).Normalize(1e-3); math.Abs(position-0.25) > 1e-12 {
		t.Errorf("1e-3 lies at %v between 1e-4 and 1", position)
	}
}

func TestShadesGrowDarkerAtEveryStep(t *testing.T) {
	last := math.Inf(1)
	for step := range shadeCount {
		r, g, b := interpolateShade(step).RGB()
		linear := func(c int) float64 { return math.Pow(float64(c)/255, 2.2) }
		luminance := 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
		if luminance >= last {
			t.Errorf("step %d is no darker than the one before", step)
		}
		last = luminance
	}
}

func TestPDFIsReadByPoppler(t *testing.T) {
	f := newFigureWithAllMarks("Größe ε (a\\b) 😀", []float64{1, 2, 4})
	file := renderToString(t, WritePDF, f)
	if file != renderToString(t, WritePDF, f) {
		t.Error("one figure gave two different files")
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip(err)
	}
	var stderr bytes.Buffer
	reader := exec.Command("pdftotext", "-", "-")
	reader.Stdin, reader.Stderr = strings.NewReader(file), &stderr
	if text, err := reader.Output(); err != nil || stderr.Len() > 0 || !strings.Contains(string(text), `Größe ε (a\b)`) {
		t.Errorf("%v %s\n%s", err, &stderr, text)
	}
}
