package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// BuildPlannerGame returns the game of one player who makes all the choices and earns all the rewards, for an
// [Evaluator]. It returns nil if the players' discounts differ.
func (g *Game) BuildPlannerGame() *Game {
	if slices.Min(g.discounts) != slices.Max(g.discounts) {
		return nil
	}
	planner, total := *g, slices.Clone(g.rewards[0])
	for _, rewards := range g.rewards[1:] {
		floats.Add(total, rewards)
	}
	planner.groups = []game.Group{{Name: "planner", Players: 1, Policy: true}}
	planner.discounts, planner.horizons = g.discounts[:1], g.horizons[:1]
	planner.firstChoice, planner.rewards = [][]int{g.firstOutcome}, [][]float64{total}
	return &planner
}
