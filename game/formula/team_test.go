package formula_test

import (
	"testing"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/settletest"
)

// All the entries' gradients of the welfare come from one pass, in which their sums meet.
func TestTeamGameGradientsMatchFiniteDifferences(t *testing.T) {
	of := formula.Of
	entry := func(name, count, action, reward string) formula.Player {
		p := formula.Player{Name: of(name), Actions: []formula.Action{{Name: of(action), Low: of("0"), High: of("1")}}, Reward: of(reward)}
		if count != "" {
			p.Count = of(count)
		}
		return p
	}
	g, err := formula.New(formula.Spec{Players: []formula.Player{
		entry("buyer", "3", "x", "x * (z - mean(y)) - (x - mean(x))^2"),
		entry("seller", "4", "y", "sin(y * sum(x^2)) - w * sum((y - mean(x) * z)^2)"),
		entry("broker", "", "z", "z * sum(x * mean(y)) - z^2"),
		entry("state", "", "w", "exp(w * z) - w * sum(y)"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	team, err := g.BuildTeamGame()
	if err != nil {
		t.Fatal(err)
	}
	settletest.Gradients(t, team)
}
