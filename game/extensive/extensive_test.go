package extensive_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/testutil/randomtree"
	"example.com/settle.git/settletest"
)

const header = `EFG 2 R "" { "ann" "bo" }` + "\n"

// sampleTree has an outcome at an inner node, descriptions given once, empty and repeated labels, and an escape.
const sampleTree = header + `"a comment"
c "root" 7 "" { "high" 1/3 "low" 2/3 } 9 "fee" { -1, 0.5 }
p "" 1 5 "say \"go\"" { "" "" } 0
t "" 0
p "" 2 1 "" { "x" "x" } 0
t "" 2 "" { 3 1/7 }
t "" 9
p "" 1 5 0
t "" 2
p "" 2 1 0
t "" 2 "" { 3.0, 2/14 }
t "" 3 "" { 1e1, -.5 }
`

func mustRead(t *testing.T, text string) *extensive.Game {
	t.Helper()
	g, err := extensive.Read("game.efg", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestOutcomesAddAlongThePath(t *testing.T) {
	g := mustRead(t, sampleTree)
	expected := []float64{-1 + (3-1)/12.0 + 2*(3/6.0+13/12.0), 0.5 + (1.0/7+0.5)/12 + 2*(1.0/42+(1.0/7-0.5)/12)}
	for _, actual := range [][]float64{g.ComputeExpectedPayoffs(g.NewUniformProfile()), g.NewEvaluator().Evaluate(g.NewUniformProfile()).Payoffs} {
		if !floats.EqualApprox(actual, expected, 1e-14) {
			t.Errorf("the payoffs are %v, expected %v", actual, expected)
		}
	}
	if actual := fmt.Sprint(g.Groups()[0].Actions, g.Groups()[1].Actions); actual != `[{say "go" 2 [1 2]}] [{infoset 1 2 [x (1) x (2)]}]` {
		t.Errorf("the names are %s", actual)
	}
}

func TestErrorsNameThePositionAndTheCause(t *testing.T) {
	const decision = `p "" 1 1 "" { "a" "b" } 0` + "\n"
	for text, expected := range map[string]string{
		`NFG 1 R`:                                                 `1:1: expected "EFG 2 R"`,
		`EFG 2 R "" { }`:                                          "has 0 players",
		header + decision + `t "" 0`:                              `for the action "b", but the file ends`,
		header + `t "" 0 t "" 0`:                                  "2:8: expected the end of the file",
		header + `p "" 3 1 "" { "a" } 0`:                          "2:6: the player's number is 3",
		header + `p "" 1 4 0`:                                     "2:8: infoset 4 of player 1 is new here",
		header + `p "" 1 1 "" { } 0`:                              "2:1: the infoset has no actions",
		header + `t "" 4`:                                         "2:6: outcome 4 is new here",
		header + `t "" 0 "" { 1 2 }`:                              "2:6: outcome 0 has no name",
		header + `t "" 1 "" { 1,5 2,5 }`:                          "4 payoffs for 2 players",
		header + `t "" 1 "" { 1/0 2 }`:                            "divides by zero",
		header + `c "" 1 "" { "" .5 "" .4 } 0`:                    "2:1: the probabilities add up to 0.9",
		header + `c "" 1 "" { "" -1 "" 2 } 0`:                     "a probability is -1",
		header + decision + `p "" 1 1 "" { "b" "a" } 0`:           `3:8: infoset 1 of player 1 has the actions "a, b"`,
		header + decision + `t "" 1 "" { 1 2 } t "" 1 "" { 2 1 }`: `outcome 1 has the payoffs "1, 2"`,
	} {
		if _, err := extensive.Read("game.efg", []byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s\ngives %v, expected %q", text, err, expected)
		}
	}
}

func TestImperfectRecallNamesTheInfoset(t *testing.T) {
	const forgetful = `p "" 1 1 "first" { "l" "r" } 0 p "" 1 2 "second" { "x" } 0 t "" 0 p "" 1 2 0 t "" 0`
	const absentMinded = `p "" 1 1 "exit" { "stay" "leave" } 0 p "" 1 1 0 t "" 0 t "" 0 t "" 0`
	for text, expected := range map[string]string{
		forgetful:    `at infoset 2 ("second"): one of its nodes follows "l" at infoset 1 ("first"), and another follows "r"`,
		absentMinded: `at infoset 1 ("exit"): one of its nodes follows no move of the player`,
	} {
		if _, err := mustRead(t, header+text).Open(nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Open returned %v, expected %q", err, expected)
		}
	}
}

func TestDeepTreeIsReadSolvedAndWritten(t *testing.T) {
	const depth = 50_000
	var text strings.Builder
	text.WriteString(header)
	for i := range depth {
		fmt.Fprintf(&text, "p \"\" %d %d \"\" { \"stop\" \"go\" } 1 \"\" { 1 1 }\nt \"\" 0\n", 1+i%2, i+1)
	}
	g := mustRead(t, text.String()+`t "" 1`)
	if e := g.NewEvaluator().Evaluate(g.SolveBySubgames(nil)); e.Payoffs[0] != depth+1 || e.Gap() != 0 || g.WriteEFG(io.Discard) != nil {
		t.Errorf("backward induction gives %+v, expected play to the end", e)
	}
}

func TestPokerGamesHaveTheirPublishedSizesAndNashConv(t *testing.T) {
	kuhn, _ := extensive.NewKuhnPoker(2)
	kuhn3, _ := extensive.NewKuhnPoker(3)
	leduc, _ := extensive.NewLeducPoker()
	for g, expected := range map[*extensive.Game]string{kuhn: "6 12 30 0.916666666667", kuhn3: "16 32 312 2.062500000000", leduc: "468 1092 5520 4.747222222222"} {
		nashConv := g.NewEvaluator().Evaluate(g.NewUniformProfile()).ComputeMetrics()[extensive.NashConvMetric]
		if actual := fmt.Sprintf("%d %d %d %.12f", g.InfosetCounts()[0], g.Treeplex(0).FlatSize(), g.TerminalCount(), nashConv); actual != expected {
			t.Errorf("%s has %s, expected %s", g.Title, actual, expected)
		}
	}
}

func TestEvaluationMatchesRecursion(t *testing.T) {
	for seed := range uint64(40) {
		g := randomtree.Draw(t, seed, randomtree.Options{PlayerCount: 1 + int(seed%4), Depth: 2 + int(seed%7), Visibility: 0.5, PayoffLevels: 10})
		profile, rng := g.NewUniformProfile(), rand.New(rand.NewPCG(seed, 0))
		for player, strategy := range profile {
			for infoset := range g.Treeplex(player).Parents {
				own := g.Treeplex(player).SliceInfoset(strategy, infoset)
				own[rng.IntN(len(own))] += rng.Float64()
				floats.Scale(1/floats.Sum(own), own)
			}
		}
		e := g.NewEvaluator().Evaluate(profile)
		for player, payoff := range e.Payoffs {
			actual, expected := []float64{payoff, payoff + e.Gains[player]}, []float64{g.ComputePayoff(profile, player), g.ComputeBestPayoff(profile, player)}
			if !floats.EqualApprox(actual, expected, 1e-12) {
				t.Errorf("seed %d: player %d has the payoff and best payoff %v, expected %v", seed, player, actual, expected)
			}
		}
		if seed < 6 {
			settletest.Gradients(t, g.Game)
		}
	}
}

func TestNormalFormOfKuhnPokerIsExact(t *testing.T) {
	kuhn, _ := extensive.NewKuhnPoker(2)
	f, err := kuhn.BuildNormalForm(t.Context())
	if err != nil || !slices.Equal(f.ActionCounts(), []int{27, 64}) {
		t.Fatalf("BuildNormalForm returned %v, expected Kuhn's 27 × 64 strategies", err)
	}
	// Against an opponent who always folds, the first player wins 1 with the two cards that it bets, and with a jack
	// loses the showdown.
	row := slices.Index(f.Actions[0], "pass pass bet * bet *")
	if actual := f.ExactPayoff(0, row*64).RatString(); actual != "1/3" {
		t.Errorf("the payoff is %s, expected 1/3", actual)
	}
	leduc, _ := extensive.NewLeducPoker()
	if _, err := leduc.BuildNormalForm(t.Context()); err == nil {
		t.Error("the normal form of Leduc poker was not refused")
	}
}

func TestNormalizeStrategyAllowsZerosOnlyWhereAvoided(t *testing.T) {
	kuhn, _ := extensive.NewKuhnPoker(2)
	if _, err := kuhn.NormalizeStrategy(0, slices.Repeat([]float64{0, 1, 0, 0}, 3)); err != nil {
		t.Error(err)
	}
	if _, err := kuhn.NormalizeStrategy(0, slices.Repeat([]float64{1, 0, 0, 0}, 3)); err == nil || !strings.Contains(err.Error(), `"J pass bet" add up to 0`) {
		t.Errorf("NormalizeStrategy returned %v", err)
	}
}

// FuzzRead checks that a file is refused as bad input, or is written to one with the same payoffs.
func FuzzRead(f *testing.F) {
	f.Add([]byte(sampleTree))
	f.Add([]byte(header + `c "" 1 "é" { "a" 0.333 "b" .333 "c" 0.333 } 0 t "" 0 t "" 1 "" { +1 2. } p "" 1 1 "" { "a" } 0 p "" 1 1 0 t "" 1`))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := extensive.Read("game.efg", data)
		if _, isInputError := errors.AsType[*game.InputError](err); isInputError {
			return
		}
		var written bytes.Buffer
		if err != nil || g.WriteEFG(&written) != nil {
			t.Fatal(err)
		}
		profile := g.NewUniformProfile()
		actual, expected := mustRead(t, written.String()).ComputeExpectedPayoffs(profile), g.ComputeExpectedPayoffs(profile)
		if floats.Distance(actual, expected, math.Inf(1)) > 1e-12*g.PayoffRange()+100*g.EstimateRoundingError()+1e-300 {
			t.Errorf("the written game pays %v, expected %v", actual, expected)
		}
		if g.CheckRecall() == nil && math.IsNaN(g.NewEvaluator().Evaluate(profile).Gap()) {
			t.Error("the gap is NaN")
		}
	})
}
