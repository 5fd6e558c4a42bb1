package plot

import (
	"fmt"
	"testing"
)

func TestTabulateOmitsUnusedColumns(t *testing.T) {
	f := Figure{X: Axis{Label: "firm", Categories: []string{"a", "b"}}, Panels: SinglePanel(
		Mark{Kind: Bars, Series: "bid", X: []float64{0, 1}, Y: []float64{3, 4}, Low: []float64{2, 3}, High: []float64{4, 5}},
		Mark{Background: true, X: []float64{0}, Y: []float64{9}},
	)}
	if actual := fmt.Sprint(f.Tabulate()); actual != "[series firm y low high] [[bid a 3 2 4] [bid b 4 3 5]]" {
		t.Error(actual)
	}
}
