package formula

import (
	"testing"

	"example.com/settle.git/game/markov"
)

func FuzzTableConstraint(f *testing.F) {
	const table = "state,a_p,u_p,c_x,c_y,to_state\ns,a,1,2,0.5,s\ns,b,0,-1,3,end\n"
	for _, constraint := range []string{"x <= 1", "2 * c_x + y >= max(x, 1)", "sum(x) < t", "[x, y] <= 1", "x.y <= x[0]"} {
		f.Add(table, constraint)
	}
	f.Fuzz(func(t *testing.T, table, text string) {
		spec, err := markov.ReadWithQuantities("game.csv", []byte(table))
		if err != nil || len(spec.Quantities) == 0 {
			return
		}
		constraint, err := TabulateTableConstraint(Text{Source: text}, spec.Quantities)
		if expected := len(spec.Quantities[0].Values); err == nil && len(constraint.Values) != expected {
			t.Errorf("%q has %d values, expected %d", text, len(constraint.Values), expected)
		}
	})
}
