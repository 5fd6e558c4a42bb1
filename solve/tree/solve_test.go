package tree_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/testutil/randomtree"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/tree"
)

func mustSolve(t *testing.T, g *extensive.Game, buildErr error, o solve.Options) *solve.Solution {
	t.Helper()
	if buildErr != nil {
		t.Fatal(buildErr)
	}
	found, err := tree.Solve(t.Context(), g, o)
	if err != nil || found.Status != certify.Converged {
		t.Fatalf("Solve returned %v with %+v", err, found)
	}
	return found
}

// buildLiarsDice has one die each, whose highest face is wild. Bid b is 1 + b / 6 dice that show face b % 6.
func buildLiarsDice() (*extensive.Game, error) {
	const faceCount, bidCount = 6, 12
	b, names := extensive.NewBuilder("", "a", "b"), strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12 liar")
	var addBids func(dice [2]int, history string, player, lastBid int)
	addBids = func(dice [2]int, history string, player, lastBid int) {
		b.AddDecision(player, names[dice[player]]+history, names[lastBid+1:bidCount+min(lastBid+1, 1)]...)
		for bid := lastBid + 1; bid < bidCount; bid++ {
			addBids(dice, history+" "+names[bid], 1-player, bid)
		}
		if lastBid >= 0 {
			matches := slices.DeleteFunc(dice[:], func(die int) bool { return die != lastBid%faceCount && die != faceCount-1 })
			payoff := map[bool]float64{true: 1, false: -1}[(len(matches) > lastBid/faceCount) == (player == 1)]
			b.AddTerminal(payoff, -payoff)
		}
	}
	b.AddChance(make([]string, faceCount*faceCount), nil)
	for roll := range faceCount * faceCount {
		addBids([2]int{roll / faceCount, roll % faceCount}, "", 0, -1)
	}
	return b.Build()
}

func TestPokerGamesHaveTheirPublishedValues(t *testing.T) {
	for _, c := range []struct {
		build func() (*extensive.Game, error)
		value float64
	}{
		{func() (*extensive.Game, error) { return extensive.NewKuhnPoker(2) }, -1.0 / 18},
		{extensive.NewLeducPoker, -0.085606424078},
		{buildLiarsDice, -7.0 / 258},
	} {
		g, err := c.build()
		if found := mustSolve(t, g, err, solve.Options{}); math.Abs(found.Payoffs[0]-c.value) > 1e-11 {
			t.Errorf("the value is %.13f, expected %.13f", found.Payoffs[0], c.value)
		}
	}
}

func TestNoPlayerGainsInRandomTrees(t *testing.T) {
	pathCount := 0
	for seed := range 120 {
		o := randomtree.Options{PlayerCount: 1 + seed%4, Depth: 7, Visibility: []float64{0.3, 0.7, 1}[seed%3], PayoffLevels: []int{3, 1000}[seed/4%2], IsZeroSum: seed%16 == 1}
		g := randomtree.Draw(t, uint64(seed), o)
		found := mustSolve(t, g.Game, nil, solve.Options{})
		pathCount += strings.Count(found.Reason, "path")
		for player := range o.PlayerCount {
			if gain := g.ComputeBestPayoff(found.Profile, player) - g.ComputePayoff(found.Profile, player); gain > 1e-9*float64(o.PayoffLevels) {
				t.Errorf("seed %d: player %d gains %v after it %s", seed, player, gain, found.Reason)
			}
		}
	}
	if pathCount == 0 {
		t.Error("no game needed path following")
	}
}

func TestBackwardInductionRejectsAnIncredibleThreat(t *testing.T) {
	b := extensive.NewBuilder("", "entrant", "incumbent")
	b.AddDecision(0, "", "out", "in")
	b.AddTerminal(0, 2)
	b.AddDecision(1, "", "fight", "share")
	b.AddTerminal(-1, -1)
	b.AddTerminal(1, 1)
	g, err := b.Build()
	if found := mustSolve(t, g, err, solve.Options{}); fmt.Sprint(found.Profile) != "[[0 1] [0 1]]" {
		t.Errorf("the profile is %v, expected in and share", found.Profile)
	}
}

func TestSubgameOffThePathOfPlayIsSolved(t *testing.T) {
	b := extensive.NewBuilder("", "a", "b")
	b.AddDecision(0, "start", "out", "in")
	b.AddTerminal(9, 0)
	b.AddDecision(0, "coin", "heads", "tails")
	for _, row := range [][]float64{{3, -1}, {-1, 1}} {
		b.AddDecision(1, "coin", "heads", "tails")
		b.AddTerminal(row[0], -row[0])
		b.AddTerminal(row[1], -row[1])
	}
	g, err := b.Build()
	actual := slices.Concat(mustSolve(t, g, err, solve.Options{}).Profile...)
	if expected := []float64{1, 0, 1.0 / 3, 2.0 / 3, 1.0 / 3, 2.0 / 3}; !floats.EqualApprox(actual, expected, 1e-9) {
		t.Errorf("the profile is %v, expected %v", actual, expected)
	}
}

func TestAllListsBothPoolingEquilibria(t *testing.T) {
	g, err := extensive.NewSignallingGame(0.9)
	senders := map[string]bool{}
	for _, e := range mustSolve(t, g, err, solve.Options{All: true}).Equilibria {
		if senders[fmt.Sprint(e.Profile[0])] = true; e.Gap.Value > 1e-12 {
			t.Errorf("%v has the gap %v", e.Profile, e.Gap.Value)
		}
	}
	if len(senders) != 2 || !senders["[1 0 1 0]"] || !senders["[0 1 0 1]"] {
		t.Errorf("the sender's strategies are %v, expected pooling on beer and on quiche", senders)
	}
}

func TestCancelledSolveReturnsAProfile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	g, _ := extensive.NewKuhnPoker(2)
	if found, err := tree.Solve(ctx, g, solve.Options{}); err != nil || found.Status != certify.Interrupted || len(found.Profile) != 2 {
		t.Errorf("Solve returned %v with %+v", err, found)
	}
}

func TestPublicTreesHaveTheirFigures(t *testing.T) {
	directory := shareddata.Dir(t, "efg")
	text, err := os.ReadFile(filepath.Join(directory, "expected.csv"))
	rows, _ := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal("cannot read expected.csv", err)
	}
	for _, row := range rows[1:] {
		data, _ := os.ReadFile(filepath.Join(directory, row[0]))
		g, err := extensive.Read(row[0], data)
		if err != nil {
			t.Fatal(err)
		}
		actual := fmt.Sprint(len(g.Players), g.NodeCount(), g.InfosetCounts(), g.CheckRecall() == nil, g.IsConstantSum())
		if expected := fmt.Sprintf("%s %s [%s] %s %s", row[1], row[2], row[3], row[4], row[5]); actual != expected {
			t.Errorf("%s has %s, expected %s", row[0], actual, expected)
		}
		figures := g.ComputeExpectedPayoffs(g.NewUniformProfile())
		if g.CheckRecall() == nil {
			figures = append(figures, g.NewEvaluator().Evaluate(g.NewUniformProfile()).Gap())
			mustSolve(t, g, nil, solve.Options{})
		}
		var expected []float64
		for field := range strings.FieldsSeq(row[6] + " " + row[7]) {
			x, _ := strconv.ParseFloat(field, 64)
			expected = append(expected, x)
		}
		if !floats.EqualApprox(figures, expected, 1e-10) {
			t.Errorf("%s has the uniform payoffs and gap %v, expected %v", row[0], figures, expected)
		}
	}
}
