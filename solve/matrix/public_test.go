package matrix_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/solve"
)

func readReferenceRows(t *testing.T, name string) [][]string {
	file, err := os.Open(shareddata.Dir(t, "nfg", name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func readReferenceGame(t *testing.T, name string) *finite.Table {
	data, err := os.ReadFile(shareddata.Dir(t, "nfg", name))
	if err != nil {
		t.Fatal(err)
	}
	g, err := finite.Read(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestPublicGamesHaveKnownEquilibria(t *testing.T) {
	for _, row := range readReferenceRows(t, "expected.csv") {
		name, expectedPure, expectedExtreme, expectedValue := row[0], row[2], row[3], row[4]
		g := readReferenceGame(t, name)
		one, all, pure := mustSolve(t, g, solve.Options{}), mustSolve(t, g, solve.Options{All: true}), 0
		for _, e := range append(all.Equilibria, one.Equilibrium) {
			if relativeGap := computeRelativeGap(g, e.Profile); !(relativeGap <= 1e-9) {
				t.Errorf("%s: a player gains %g of its range at %v", name, relativeGap, e.Profile)
			}
		}
		for _, e := range all.Equilibria {
			if !slices.ContainsFunc(e.Profile, func(strategy []float64) bool { return slices.Max(strategy) < 1 }) {
				pure++
			}
		}
		if strconv.Itoa(pure) != expectedPure || expectedExtreme != "" && (strconv.Itoa(len(all.Equilibria)) != expectedExtreme || !*all.Complete) {
			t.Errorf("%s: %d pure of %d equilibria, expected %s of %s", name, pure, len(all.Equilibria), expectedPure, expectedExtreme)
		}
		if value, err := strconv.ParseFloat(expectedValue, 64); err == nil && !isClose(one.Payoffs[0], value) {
			t.Errorf("%s: the value is %v, expected %v", name, one.Payoffs[0], value)
		}
	}
}

func TestVonStengelGameHas75Equilibria(t *testing.T) {
	var expected []string
	for _, row := range readReferenceRows(t, "6x6_75_equilibria.csv") {
		expected = append(expected, fmt.Sprint([][]string{row[:6], row[6:]}))
	}
	slices.Sort(expected)
	if got := formatEquilibria(mustSolve(t, readReferenceGame(t, "gambit/6x6_game_with_75_eq.nfg"), solve.Options{All: true})); !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestIrrationalEquilibriumIsFound(t *testing.T) {
	found := mustSolve(t, readReferenceGame(t, "gambit/sec4.nfg"), solve.Options{})
	for player, expected := range []float64{0.6192325794725537, 0.4798042226776053, 0.3788253360656313} {
		if got := found.Profile[player][0]; math.Abs(got-expected) > 1e-14 {
			t.Errorf("player %d has %v, expected %v", player+1, got, expected)
		}
	}
}
