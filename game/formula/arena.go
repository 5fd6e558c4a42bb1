package formula

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type arena struct {
	*Game
	batch     *tape.Batch
	crowds    []*tape.Crowd
	sets      []*space.Set
	constants map[*symbolic.Node]*tape.Value
	grids     map[*action]*tape.Value

	deviation *unilateralDeviation // see [arena.IsolateDeviations]
}

func (g *Game) newArena(b *tape.Batch) *arena {
	groups := g.Groups()
	for i := range groups {
		if groups[i].Actions == nil { // the action sizes are not compiled yet
			groups[i].Actions = []game.Action{{Size: 1}}
		}
	}
	return &arena{Game: g, batch: b, crowds: game.NewCrowds(b, groups), constants: map[*symbolic.Node]*tape.Value{}, grids: map[*action]*tape.Value{}}
}

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	a := g.newArena(b)
	if g.IsOnGrid() {
		return a.openGrid()
	}
	for i, p := range g.groups {
		set := space.Product(a.crowds[i])
		for _, action := range p.actions {
			factor, err := action.recordActionSet(a.newEvaluator(nil), set.Crowd)
			if err != nil {
				return nil, err
			}
			set.Factors = append(set.Factors, factor)
		}
		a.sets = append(a.sets, set)
	}
	return a, nil
}

// formulaArena returns the arena, from inside any that wraps it.
func (a *arena) formulaArena() *arena { return a }

func (a *arena) Sets() []*space.Set { return a.sets }

func (a *arena) Play(actions game.Profile) []game.Reply { return a.SampleExpectation(actions, nil) }

// SampleCount implements [game.ExpectationSampler].
func (a *arena) SampleCount() int {
	if a.hasExactMean {
		return 1
	}
	return quadraturePointCount
}

// SampleExpectation implements [game.ExpectationSampler].
func (a *arena) SampleExpectation(actions game.Profile, sample *tape.Value) []game.Reply {
	s := a.newEvaluator(actions)
	s.sample = sample
	return s.withDeviation().recordReplies(func(p *group) reply { return p.reward })
}
