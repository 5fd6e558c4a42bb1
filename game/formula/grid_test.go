package formula_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

// newBidders returns a family with values from 1 to 2 and a network, whose players bid on a grid over [0,
// 1].
func newBidders(count, points int, reward string) formula.Player {
	of := formula.Of
	return formula.Player{
		Name: of("bidder"), Count: of(fmt.Sprint(count)), Reward: of(reward),
		Params:  []formula.Param{{Name: of("v"), Value: formula.LinearSpacing{From: of("1"), To: of("2")}}},
		Actions: []formula.Action{{Name: of("b"), Low: of("0"), High: of("1"), Points: of(fmt.Sprint(points))}},
		Network: func(int) (formula.Network, error) {
			return formula.Network{Links: []formula.Link{{From: 0, To: 1, Weight: 2}, {From: 1, To: 1, Weight: 3}}}, nil
		},
	}
}

func compileGrid(t *testing.T, players ...formula.Player) *formula.Game {
	t.Helper()
	g, err := formula.New(formula.Spec{Players: players})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func runWithRule(t *testing.T, e settle.Experiment, rule learn.Rule) *settle.Result {
	t.Helper()
	e.Learners = []learn.Rule{rule}
	return spectest.Run(t, e)
}

func TestSecondPriceAuctionTableHasKnownPayoffs(t *testing.T) {
	table, err := compileGrid(t, newBidders(3, 11, "wins(b) * (v - rival(b))")).BuildTable()
	if err != nil {
		t.Fatal(err)
	}
	if table.Players[2] != "bidder 3" || table.Actions[0][3] != "0.3" {
		t.Errorf("the names are %q and %q", table.Players, table.Actions[0])
	}
	for profile := range 11 * 11 * 11 {
		bids := []int{profile / 121, profile / 11 % 11, profile % 11}
		sorted := slices.Sorted(slices.Values(bids))
		for i, bid := range bids {
			expected := 0.0
			if bid == sorted[2] {
				expected = (1 + float64(i)/2 - float64(sorted[1])/10) / float64(3-slices.Index(sorted, bid))
			}
			if actual := table.Payoffs[i][profile]; math.Abs(actual-expected) > 1e-13 {
				t.Fatalf("bids %v pay bidder %d %v, expected %v", bids, i+1, actual, expected)
			}
		}
	}
}

// The table is made by playing every profile, which shares nothing with how deviations are found.
func TestDeviationsEqualTheTable(t *testing.T) {
	of := formula.Of
	seller := formula.Player{Name: of("seller"), Reward: of("fee * sum(b >= reserve)"), Actions: []formula.Action{
		{Name: of("reserve"), Points: of("[0, 0.5]")}, {Name: of("fee"), Low: of("0"), High: of("0.2"), Points: of("3")},
	}}
	for _, reward := range []string{
		"wins(b) * (v - max(rival(b), reserve)) - fee", "wins(-b * v) + b * mean(b * v) - neighbours(b^2)",
		"v * b - sum(wins(b) * b) - mean((b - mean(b))^2)", "total([b, v] * sum([1, b]))", "b * (sum(b / v) <= 1)", "1",
	} {
		g := compileGrid(t, newBidders(3, 5, reward), seller)
		table, err := g.BuildTable()
		if err != nil {
			t.Fatal(err)
		}
		b := tape.NewBatch(tape.Options{Replicates: 1})
		arena, _ := g.Open(b)
		var choices game.Profile
		for _, set := range arena.Sets() {
			choices = append(choices, set.Centre().Repeat(set.Size()).SampleIndex(set.Crowd.Draws("test", 1).Uniform()))
		}
		replies, strides := arena.(game.Finite).PlayChoices(choices), table.Strides()
		b.Call(append(choices, replies[0].Gradient, replies[1].Gradient), nil, func(_ int, in, _ []tape.Array) error {
			profile, taken := 0, make([]int, 4)
			for i := range taken {
				taken[i] = int(in[i/3].At(i, 0, 0))
				profile += taken[i] * strides[i]
			}
			for i, size := range table.ActionCounts() {
				for k := range size {
					if actual, expected := in[2+i/3].At(i, k, 0), table.Payoffs[i][profile+(k-taken[i])*strides[i]]; !(math.Abs(actual-expected) < 1e-12) {
						return fmt.Errorf("at %v, choice %d pays player %d %v, expected %v", taken, k, i+1, actual, expected)
					}
				}
			}
			return nil
		})
		if err := b.Compile().Run(1, 300); err != nil {
			t.Errorf("%s: %v", reward, err)
		}
	}
}

func TestMathematicallyEqualNumbersTie(t *testing.T) {
	for reward, expected := range map[string]func(tenths []int) bool{
		"sum(b) <= 0.6":                  func(x []int) bool { return x[0]+x[1]+x[2] <= 6 },
		"sum(b) - b - 0.3 < 0":           func(x []int) bool { return x[1]+x[2] < 3 },
		"floor(sum(b) * 10) == 7":        func(x []int) bool { return x[0]+x[1]+x[2] == 7 },
		"wins(b * (6 * v - 3)) * 3 == 1": func(x []int) bool { return x[0] == 2*x[1] && 2*x[1] == 3*x[2] },
		"wins(b + v / 5) * 2 == 1":       func(x []int) bool { return x[0] == max(x[1]+1, x[2]+2) && x[1] != x[2]+1 },
	} {
		table, err := compileGrid(t, newBidders(3, 11, reward)).BuildTable()
		if err != nil {
			t.Fatal(err)
		}
		for profile, actual := range table.Payoffs[0] {
			if tenths := []int{profile / 121, profile / 11 % 11, profile % 11}; (actual == 1) != expected(tenths) {
				t.Errorf("%s is %v at %v tenths", reward, actual, tenths)
			}
		}
	}
}

func TestASmallGridPlaysLikeItsTable(t *testing.T) {
	g := compileGrid(t, newBidders(3, 6, "wins(b) * (v - 2*b)"))
	table, _ := g.BuildTable()
	for rule, kind := range map[learn.Rule]feedback.Kind{regret.Hedge{}: feedback.Full, regret.Swap{}: feedback.Full, regret.TsallisINF{}: feedback.Payoff} {
		e := settle.Experiment{Game: g, Feedback: feedback.Channel{Kind: kind}, Rounds: 150, Replicates: 3}
		actual := runWithRule(t, e, rule)
		e.Game = table
		expected := runWithRule(t, e, rule)
		if !floats.EqualApprox(actual.Replicates[2].Trace.Last(), expected.Replicates[2].Trace.Last(), 1e-8) || actual.Gap.Kind != game.Exact {
			t.Errorf("%s: %v (%s) on the grid, %v on its table", rule.Name(), actual.Replicates[2].Trace.Last(), actual.Gap.Kind, expected.Replicates[2].Trace.Last())
		}
	}
}

func TestManyPlayersLearnWithoutATable(t *testing.T) {
	// Whatever the others do, 0.5 is best, and uniform play falls 0.125 short of it on average.
	g := compileGrid(t, newBidders(100, 5, "mean(b) / 100 + wins(b) / 100 - (b - 0.5)^2"))
	if _, err := g.BuildTable(); !strings.Contains(fmt.Sprint(err), "limit") {
		t.Errorf("the table of 5^100 profiles: %v", err)
	}
	uniform := runWithRule(t, settle.Experiment{Game: g, Rounds: 1}, learn.Uniform{})
	if math.Abs(uniform.Gap.Value-0.125) > 0.001 || uniform.Gap.Kind != game.Estimate || uniform.Reached.JointKind != game.Estimate {
		t.Errorf("uniform play has the gap %v: %s", uniform.Gap, uniform.Reached.Statement)
	}
	for rule, kind := range map[learn.Rule]feedback.Kind{regret.Matching{}: feedback.Full, regret.TsallisINF{}: feedback.Payoff} {
		result := runWithRule(t, settle.Experiment{Game: g, Feedback: feedback.Channel{Kind: kind}, Rounds: 3000}, rule)
		if result.Gap.Value > 0.01 || result.Profile[99][2] < 0.9 {
			t.Errorf("%s ends at %v, with the gap %v", rule.Name(), result.Profile[99], result.Gap)
		}
	}
}

func TestAPayoffThatIsNotFiniteStopsTheRun(t *testing.T) {
	g := compileGrid(t, newBidders(30, 5, "b + 1 / (t - 777 + b)"))
	for _, rule := range []learn.Rule{regret.Hedge{Step: learn.Schedule{Initial: 1}}, regret.FictitiousPlay{}} {
		_, err := settle.Run(t.Context(), settle.Experiment{Game: g, Learners: []learn.Rule{rule}, Rounds: 30_000})
		if !strings.Contains(fmt.Sprint(err), "in round 776") {
			t.Errorf("%s: %v", rule.Name(), err)
		}
	}
}

func TestInvalidGridsAreRejected(t *testing.T) {
	of := formula.Of
	with := func(reward string, actions ...formula.Action) formula.Player {
		return formula.Player{Name: of("p"), Count: of("2"), Reward: of(reward), Actions: actions}
	}
	smooth := formula.Action{Name: of("x"), Low: of("0"), High: of("1")}
	for expected, player := range map[string]formula.Player{
		"every action has points":  with("x", smooth, formula.Action{Name: of("y"), Points: of("[1, 2]")}),
		"either a range":           with("x", formula.Action{Name: of("x"), Points: of("5")}),
		"at least 2 points":        newBidders(2, 1, "b"),
		"tried in turn":            newBidders(1000, 5, "sum(wins(b) * b)"),
		"-Inf when the players ch": newBidders(2, 5, "log(b)"),
	} {
		g, err := formula.New(formula.Spec{Players: []formula.Player{player}})
		if err == nil {
			_, err = g.BuildTable()
		}
		if !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
