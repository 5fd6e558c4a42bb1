package market

import "testing"

func TestANameMayBeTypedInSeveralWays(t *testing.T) {
	var g Grid
	if err := g.ReadLines("lines.csv", []byte("from,to\nNorth,city\nnorth.,ｃｉｔｙ\n")); err != nil || len(g.Buses) != 2 {
		t.Fatal(g.Buses, err)
	}
	err := g.ReadPlants("plants.csv", []byte("firm,bus,capacity,cost\n\u00c9nergie S.A.,north,1,1\ne\u0301nergie S.A,City,1,1\n"))
	if err != nil || g.Plants[0].Firm != g.Plants[1].Firm {
		t.Error(g.Plants, err)
	}
}
