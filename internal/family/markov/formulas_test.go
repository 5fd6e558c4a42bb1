package markov_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/testutil/spectest"
)

// switchingGame has a stock, a memory and a Bernoulli draw that depends on the actions. Its numbers are dyadic.
const switchingGame = `game:
  type: markov
  discount: 0.75
  memory: 1
  params:
    damage: {law: bernoulli, p: sum(h) / 4}
  state:
    stock: {range: [0, 2], points: 3, next: stock + 0.5 - 2 * damage}
  players:
    - name: fleet
      count: 2
      params: {price: [1, 2]}
      actions: {h: {points: [0, 1]}}
      reward: price * h * stock - abs(h - previous(h)) / 2 - previous(sum(h)) / 4
`

// buildSwitchingTable writes switchingGame as a table, with plain loops.
func buildSwitchingTable() string {
	var text strings.Builder
	text.WriteString("game:\n  type: markov\n  discount: 0.75\n  file: |\n    state,a_x,a_y,u_x,u_y,to_state\n")
	for index := range 3 * 4 * 4 {
		stock, last, now := index/16, index/4%4, index%4
		h, previous := []float64{float64(now / 2), float64(now % 2)}, []float64{float64(last / 2), float64(last % 2)}
		reward := func(i int) float64 {
			return float64(i+1)*h[i]*float64(stock) - math.Abs(h[i]-previous[i])/2 - (previous[0]+previous[1])/4
		}
		damage, probabilities := (h[0]+h[1])/4, make([]float64, 3)
		for step := range 2 {
			probabilities[min(stock+step, 2)] += (1 - damage) / 2
			probabilities[max(stock-2+step, 0)] += damage / 2
		}
		var targets []string
		for next, probability := range probabilities {
			targets = append(targets, fmt.Sprintf("s%d_%d: %v", next, now, probability))
		}
		fmt.Fprintf(&text, "    s%d_%d,%v,%v,%v,%v,%q\n", stock, last, h[0], h[1], reward(0), reward(1), strings.Join(targets, ", "))
	}
	return text.String()
}

func TestFormulaGameMatchesItsTable(t *testing.T) {
	for _, settings := range [][]string{
		{"rounds=40", "learner=natural-policy-gradient", "feedback.loss=0.3"},
		{"rounds=40", "learner=v-learning", "feedback.kind=payoff"},
		{"rounds=20", "learner=q-learning", "game.horizon=3"},
	} {
		actual, expected := spectest.LoadAndRun(t, switchingGame, settings...), spectest.LoadAndRun(t, buildSwitchingTable(), settings...)
		if !reflect.DeepEqual(actual.Profile, expected.Profile) || actual.Gap != expected.Gap {
			t.Errorf("%v: gap %v, expected %v and the same profile", settings, actual.Gap, expected.Gap)
		}
	}
}

func TestRepeatedDilemmaHasGrimTriggerEquilibrium(t *testing.T) {
	// Against grim trigger, a defection earns 5 + δ/(1 - δ), and cooperation 3/(1 - δ).
	grim := []float64{1, 0, 0, 1, 0, 1, 0, 1}
	for _, source := range []string{
		"stage: {payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}",
		"players: [{name: p, count: 2, actions: {d: {points: [0, 1]}}, reward: 'let e = sum(d) - d; 3 + 2 * d - 3 * e - d * e'}]",
	} {
		for discount, expected := range map[float64]float64{0.25: 5 + 1.0/3 - 4, 0.6: 0} {
			g := spectest.Load(t, "game: {type: markov, memory: 1, discount: %v, %s}\n", discount, source).Game.(*markov.Game)
			if gap := g.NewEvaluator().Evaluate([][]float64{grim, grim}).Gap; math.Abs(gap-expected) > 1e-12 {
				t.Errorf("%s at discount %v: gap %v, expected %v", source, discount, gap, expected)
			}
		}
	}
}

func TestTransitionsIntegrateContinuousDraws(t *testing.T) {
	g := spectest.Load(t, `game:
  type: markov
  discount: 0.5
  params:
    u: {law: uniform, low: 0, high: 1}
    noise: {law: gaussian, mean: 0, sd: 1}
  state:
    x: {range: [-5, 5], points: 101, start: 0.05, next: noise + a}
    y: {points: [0, 1], next: u < 0.125}
  players: [{actions: {a: {points: [0, 0.5]}}, reward: noise^2}]
`).Game.(*markov.Game)
	var mean, square, share, product float64
	g.ForEachTransition(0, 1, func(m markov.Transition) {
		x, y := float64(m.State/2)/10-5, float64(m.State%2)
		mean, square, share, product = mean+m.Probability*x, square+m.Probability*x*x, share+m.Probability*y, product+m.Probability*x*y
	})
	if math.Abs(mean-0.5) > 1e-9 || math.Abs(share-0.125) > 1e-12 || math.Abs(square-1.25) > 0.005 || math.Abs(product-0.0625) > 0.005 {
		t.Errorf("moments %v %v %v %v, expected 0.5, 1.25, 0.125 and 0.0625", mean, square, share, product)
	}
	if value := g.NewEvaluator().ComputeValues(g.NewUniformProfile())[0][0]; math.Abs(value-2) > 0.005 {
		t.Errorf("value %v, expected 2", value)
	}
	if start := g.StartDistribution(); !floats.EqualApprox(start[100:104], slices.Repeat([]float64{0.25}, 4), 1e-12) {
		t.Errorf("start probabilities %v, expected 0.25 each", start[100:104])
	}
}

func TestTabulateFormulaFollowsOutcomeOrder(t *testing.T) {
	model, err := formula.CompileMarkovModel(formula.MarkovSpec{
		Memory:  2,
		State:   []formula.GridVariable{{Name: formula.Of("s"), Points: formula.Of("[0, 1]"), Next: formula.Of("s")}},
		Players: []formula.Player{{Name: formula.Of("p"), Actions: []formula.Action{{Name: formula.Of("a"), Points: formula.Of("[0, 1]")}}, Reward: formula.Of("a")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for text, mask := range map[string]int{"8 * s + 4 * previous(previous(a)) + 2 * previous(a) + a": 15, "8 * s + 2 * previous(a)": 10, "4 * previous(a, 2)": 4, "0": 0} {
		values, err := model.TabulateFormula(formula.Of(text), "the formula")
		if err != nil || len(values) != 16 {
			t.Fatal(values, err)
		}
		for outcome, value := range values {
			if value != float64(outcome&mask) {
				t.Errorf("%s in outcome %d is %v, expected %d", text, outcome, value, outcome&mask)
			}
		}
	}
}

func TestInvalidFormulasAreRejected(t *testing.T) {
	for setting, expected := range map[string]string{
		"game.memory=0":                          "needs a game.memory of at least 1",
		"game.memory=20":                         "exceed the limit",
		"game.state.stock.next=stock + t":        "must not depend on t",
		"game.state.stock.next=h":                "put that part in sum",
		"game.state.stock.next=previous(stock)":  "keep such a value in a state variable",
		"game.state.stock.next=1 / stock":        "is +Inf when the players choose (0, 0) at stock=0",
		"game.state.stock.start=3":               "outside its points",
		"game.state.stock.start=stock":           "must not depend on the state",
		"game.state.stock.range=[2, 0]":          "must increase",
		"game.stage=dilemma.nfg":                 "exactly one of",
		"game.players.0.actions.h=[0, 1]":        "needs points",
		"game.params.damage={series: [[0],[1]]}": "make anything else a part of the state",
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, switchingGame), spectest.ParseOverrides(setting)...), expected)
	}
}
