// Package plot describes figures by their data, and has the tools to build them from result tables.
// It links no rendering code; package figure renders.
package plot

// Figure is one or more panels with the same axes. All its text may come from users.
type Figure struct {
	Name           string // the base name of its files
	Title, Caption string
	X, Y           Axis
	// ColourAxis is the colour scale of the marks that have a Value.
	ColourAxis Axis
	Panels     []Panel
	// EqualAspect gives a unit the same length on both axes, as on a map. The height then follows the data.
	EqualAspect bool
	// IndependentY fits the Y axis to each panel separately.
	IndependentY bool
	// Palette replaces the colours of the series.
	Palette []Colour
}

// Panel holds marks, which are drawn in order.
type Panel struct {
	Title string
	Marks []Mark
}

// SinglePanel returns the Panels of a figure that has one untitled panel.
func SinglePanel(marks ...Mark) []Panel { return []Panel{{Marks: marks}} }

// Axis spans the data of all panels.
type Axis struct {
	Label string
	Scale Scale
	// Include lists values that the axis spans as well, such as zero.
	Include []float64
	// Limits are the fixed minimum and maximum, or nil to fit the data.
	Limits []float64
	// Categories names the values 0, 1, 2 and so on. On the Y axis they run downwards.
	Categories []string
	Hidden     bool
}

// ProbabilityAxis is an axis or colour scale for probabilities.
var ProbabilityAxis = Axis{Label: "probability", Include: []float64{0}}

// Scale is [Linear] if it is empty.
type Scale string

// Auto is logarithmic if the values are non-negative and span a factor of ten. A band may extend below zero.
const (
	Linear Scale = "linear"
	Log    Scale = "log"
	Auto   Scale = "auto"
)

// Kind selects how a mark is drawn.
type Kind int

// The kinds of mark, with the fields that each reads in addition to X and Y.
const (
	Line   Kind = iota // in a band from Low to High; a NaN breaks it
	Points             // with error bars from Low to High, and by Value, Size and Labels
	Bars               // from zero to Y, with error bars from Low to High; several series are side by side
	Cells              // unit squares, by Value and Labels
	Links              // lines to ToX and ToY offset to the right, by Value and Size
	Arrows             // to ToX and ToY
	Area               // a filled outline
	Text               // Labels
	Rings              // circles around the points of another mark
	Nodes              // Labels of a few characters, in circles
	Body               // a box that moves along the points, rotated by Heading
)

// Mark is a set of points. Each non-nil slice has the length of X.
type Mark struct {
	Kind Kind
	// Series gives the mark a colour, dashes and a legend entry. If it is empty, the mark has the first colour.
	Series string
	// Background marks are grey, and [Figure.Tabulate] omits them.
	Background bool
	// Thin suits a line that crosses itself often, and its points.
	Thin bool
	// Dotted marks the points of a line.
	Dotted bool

	X, Y      []float64
	Low, High []float64
	ToX, ToY  []float64
	Value     []float64 // mapped to a colour by the figure's ColourAxis
	Size      []float64 // in any unit: the largest is drawn at full size
	Labels    []string

	// A Body takes Seconds to traverse its points. Heading is in radians from the X axis.
	Heading                []float64
	Length, Width, Seconds float64
}

// AddPoint appends a point.
func (m *Mark) AddPoint(x, y float64) { m.X, m.Y = append(m.X, x), append(m.Y, y) }
