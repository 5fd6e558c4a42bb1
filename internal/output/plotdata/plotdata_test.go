package plotdata_test

import (
	"math"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/plotdata"
	"example.com/settle.git/rundata"
)

func buildExampleTables(t *testing.T, example string, overrides ...spec.Override) []game.Table {
	t.Helper()
	doc, err := catalog.Builtin.Load(example, overrides)
	if err != nil {
		t.Fatal(err)
	}
	return plotdata.BuildTables(doc.Game, 1, rundata.Path{})
}

func TestFieldIsTheGradient(t *testing.T) {
	pennies := spec.Override{Flag: "--set", Path: "game", Value: "{type: finite, payoffs: [[1, -1], [-1, 1]]}"}
	for name, c := range map[string]struct {
		field    []game.Table
		expected func(x, y float64) (dx, dy float64)
	}{
		"bilinear": {buildExampleTables(t, "bilinear"), func(x, y float64) (dx, dy float64) { return -y, x }},
		"pennies":  {buildExampleTables(t, "bilinear", pennies), func(x, y float64) (dx, dy float64) { return 4*y - 2, 2 - 4*x }},
	} {
		if len(c.field) != 1 || len(c.field[0].Rows) != 169 {
			t.Fatal(name, c.field)
		}
		for _, row := range c.field[0].Rows {
			if dx, dy := c.expected(row[0].(float64), row[1].(float64)); math.Hypot(dx-row[2].(float64), dy-row[3].(float64)) > 1e-12 {
				t.Fatalf("%s: %v, expected %v %v", name, row, dx, dy)
			}
		}
	}
	if actual := buildExampleTables(t, "three-players"); actual != nil {
		t.Error("a profile of three entries has a vector field")
	}
}

func TestMapHasFreeFlowCostsAndCoordinates(t *testing.T) {
	actual := buildExampleTables(t, "roads", spec.Override{Flag: "--set", Path: "game.nodes", Value: `"Node X Y ;\n1 0.5 -2 ;\n11\t3\t4\n"`})
	if len(actual) != 2 || actual[0].Rows[10][2] != 4.0 || len(actual[1].Rows) != 2 || actual[1].Rows[0][2] != -2.0 {
		t.Error(actual)
	}
	for _, bad := range []string{`"Node X Y\n"`, `"1 2\n"`, `"1 2 3\n1 2 4\n"`, `"1 2,5 3\n"`, `"1 inf 3\n"`} {
		if _, err := catalog.Builtin.Load("roads", []spec.Override{{Flag: "--set", Path: "game.nodes", Value: bad}}); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
