// Package dynamic makes a game of a [rollout.Environment]. A player's action is the weights of its policy, and its
// payoff is its total reward in the round's episode.
package dynamic

import (
	"example.com/settle.git/game"
	"example.com/settle.git/rollout"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Game is a dynamic game.
type Game struct {
	environment *rollout.Environment
	buildTables TableBuilder
}

// TableBuilder converts episodes to result tables.
type TableBuilder func(episodes []Episode) []game.Table

// Episode is the episode of a round.
type Episode struct {
	Round int
	rollout.Trajectory
}

// New returns the game of the environment w. If buildTables is nil, its tables list the states and controls.
func New(w *rollout.Environment, buildTables TableBuilder) (*Game, error) {
	if err := w.Validate(); err != nil {
		return nil, err
	}
	g := &Game{w, buildTables}
	if buildTables == nil {
		g.buildTables = g.listSteps
	}
	return g, nil
}

// Environment implements [rollout.Game].
func (g *Game) Environment() *rollout.Environment { return g.environment }

// Traits implements [game.TraitSource]. The lanes hold the episodes of one replicate.
func (*Game) Traits() game.Traits { return game.Traits{Unbatched: true, Simulated: true} }

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group {
	groups := make([]game.Group, len(g.environment.Players))
	for i, p := range g.environment.Players {
		groups[i] = game.Group{Name: p.Name, Players: 1, Actions: []game.Action{{Name: "weights", Size: p.Size()}}}
	}
	return groups
}

// maxWeight lets a control cover its range while an input changes by a tenth of its own range.
const maxWeight = 10

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	a := &arena{Game: g, batch: b, regrets: make([]float64, len(g.environment.Players))}
	b.Remember(&a.regrets)
	b.Remember(&a.episodeLog)
	for i, crowd := range game.NewCrowds(b, g.Groups()) {
		box := space.Box{Components: g.environment.Players[i].Size(), Low: b.Number(-maxWeight), High: b.Number(maxWeight)}
		a.sets, a.searches = append(a.sets, space.Product(crowd, box)), append(a.searches, rollout.NewPolicySearch(g.environment, i))
	}
	return a, nil
}
