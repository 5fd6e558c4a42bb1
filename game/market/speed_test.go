package market

import (
	"math/rand/v2"
	"os"
	"testing"

	"example.com/settle.git/internal/testutil/shareddata"
)

func BenchmarkClearing(b *testing.B) {
	for _, name := range []string{"118_ieee", "2000_goc"} {
		data, err := os.ReadFile(shareddata.Dir(b, "matpower", "pglib", "pglib_opf_case"+name+".m"))
		if err != nil {
			b.Fatal(err)
		}
		grid, err := ReadCase(name, data)
		if err != nil {
			b.Fatal(err)
		}
		g, r := mustNewGame(b, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}}), rand.New(rand.NewPCG(1, 0))
		c, markups := g.newMarketClearing(), g.buildTruthfulBids()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for i := range markups {
					markups[i] = &bid{markup: 1 + r.Float64()}
				}
				if err := c.clearAndPay(0, markups); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
