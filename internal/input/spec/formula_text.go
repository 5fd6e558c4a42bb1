package spec

import (
	"strings"

	"example.com/settle.git/game/formula"
)

// RequireFormula returns n as a formula, and records an error unless it is a non-empty scalar.
func RequireFormula(n Node) formula.Text {
	n.Require(n.IsScalar() && n.yaml.Value != "", "a number or a formula")
	return n.Formula()
}

// NewLocatedFormula returns a generated formula whose errors have the position of the node location.
func NewLocatedFormula(text string, location Node) formula.Text {
	return formula.Text{Source: text, WrapError: func(_ int, cause error) error { return location.GetPositionAt(0).Errorf("%w", cause) }}
}

// ReadAction reads an action's range, or its mapping with range, size, total, radius and points.
func ReadAction(name, n Node) formula.Action {
	a, bounds := formula.Action{Name: name.Formula()}, n
	if !n.IsList() {
		n.Require(n.IsMapping(), "a range such as [0, 1], or a mapping")
		n.AllowKeys("range", "size", "total", "radius", "points")
		a.Points = ReadPointCountOrList(n.Get("points"))
		a.Size, a.Radius, bounds = n.Get("size").Formula(), n.Get("radius").Formula(), n.Get("range")
		if total := n.Get("total"); total.IsList() {
			a.MinTotal, a.MaxTotal = ReadInterval(total)
		} else {
			a.MinTotal, a.MaxTotal = total.Formula(), total.Formula()
		}
	}
	if bounds.IsSet() {
		a.Low, a.High = ReadInterval(bounds)
	}
	return a
}

// ReadInterval reads a list of two formulas.
func ReadInterval(n Node) (low, high formula.Text) {
	if !n.Require(n.IsList() && len(n.yaml.Content) == 2, "a list of two, as in [0, 1]") {
		return low, high
	}
	return RequireFormula(n.Items()[0]), RequireFormula(n.Items()[1])
}

// ReadPointCountOrList reads a number of points, or a list of them.
func ReadPointCountOrList(n Node) formula.Text {
	if !n.IsList() {
		return n.Formula()
	}
	var points []string
	for _, item := range n.Items() {
		points = append(points, item.Text())
	}
	return formula.Text{Source: "[" + strings.Join(points, ", ") + "]", WrapError: func(_ int, cause error) error { return n.GetPositionAt(0).Errorf("%w", cause) }}
}
