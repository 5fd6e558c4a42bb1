package formula

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A gridArena is a [game.Finite] that computes payoffs on demand. For mixed strategies it draws the others'
// choices, which is unbiased and takes time proportional to the number of players.
type gridArena struct{ *arena }

func (a *arena) newGridArena() gridArena {
	for i, p := range a.groups {
		a.sets = append(a.sets, space.MixedStrategies(a.crowds[i], len(p.choices)))
	}
	return gridArena{a}
}

func (a gridArena) PlayChoices(choices game.Profile) []game.Reply {
	return a.recordChoiceReplies(choices, nil)
}

func (a gridArena) recordChoiceReplies(choices game.Profile, sample *tape.Value) []game.Reply {
	s, replies := a.newEvaluator(nil), make([]game.Reply, len(choices))
	for i, choice := range choices {
		s.actions = append(s.actions, choice.OneHot(a.sets[i].Size()))
	}
	s.sample = sample
	for i, p := range a.groups {
		replies[i].Payoff = s.recordNode(p.reward.payoff)
		replies[i].Gradient = s.recordChoicePayoffs(i)
	}
	return replies
}

func (a gridArena) Play(strategies game.Profile) []game.Reply {
	return a.SampleExpectation(strategies, nil)
}

// SampleCount implements [game.ExpectationSampler]. Each costs a round, so a larger game takes fewer.
func (a gridArena) SampleCount() int {
	const workBudget, minSamples = 1 << 20, 16
	_, entries := game.CountPlayersAndEntries(a.Groups())
	return min(max(workBudget/entries, minSamples), quadraturePointCount)
}

func (a gridArena) SampleExpectation(strategies game.Profile, sample *tape.Value) []game.Reply {
	choices := make(game.Profile, len(strategies))
	for i, strategy := range strategies {
		draws := a.crowds[i].Draws("imagined choice", 1)
		var source randomSource = draws
		if sample != nil {
			source = lattice{draws.FixedPerRun(), sample, 1}
		}
		choices[i] = strategy.SampleIndex(source.Uniform())
	}
	replies := a.recordChoiceReplies(choices, sample)
	for i := range replies {
		replies[i].Payoff = replies[i].Gradient.Dot(strategies[i])
	}
	return replies
}

// PayoffRange evaluates every choice against a few uniformly drawn profiles of the others.
func (a gridArena) PayoffRange() float64 {
	const profiles = 64
	b := tape.NewBatch(tape.Options{Seed: a.seed, Replicates: 1})
	trial, widest := a.newArena(b).newGridArena(), b.Var(1, b.Number(0))
	var uniform game.Profile
	var highs, negatedLows []*tape.Var
	for _, set := range trial.sets {
		lowest := b.Number(math.Inf(-1))
		uniform, highs, negatedLows = append(uniform, set.Centre()), append(highs, set.Crowd.Var(1, lowest)), append(negatedLows, set.Crowd.Var(1, lowest))
	}
	program := b.Record(func() {
		for i, reply := range trial.Play(uniform) {
			high := highs[i].Set(highs[i].Get().Max(reply.Gradient.MaxComponent()))
			negatedLow := negatedLows[i].Set(negatedLows[i].Get().Max(reply.Gradient.Times(-1).MaxComponent()))
			widest.Set(widest.Get().Max(trial.crowds[i].MaxOverPlayers(high.Add(negatedLow))))
		}
	})
	if program.Run(1, profiles) != nil || !tape.IsFinite(widest.Array().Data[0]) {
		return 0
	}
	return widest.Array().Data[0]
}

// A tabulatedArena is a grid so small that mixed strategies are played exactly, on its table.
type tabulatedArena struct {
	gridArena
	table game.Arena
}

func (a tabulatedArena) SampleCount() int     { return 1 }
func (a tabulatedArena) PayoffRange() float64 { return a.table.(game.Finite).PayoffRange() }

func (a tabulatedArena) SampleExpectation(strategies game.Profile, _ *tape.Value) []game.Reply {
	return a.Play(strategies)
}

func (a tabulatedArena) Play(strategies game.Profile) []game.Reply {
	var playerStrategies game.Profile
	for i, crowd := range a.crowds {
		playerStrategies = append(playerStrategies, crowd.SplitByPlayer(strategies[i])...)
	}
	all, replies := a.table.Play(playerStrategies), make([]game.Reply, len(strategies))
	for i, crowd := range a.crowds {
		var payoffs []*tape.Value
		for _, reply := range all[crowd.FirstPlayer():][:crowd.PlayerCount()] {
			payoffs = append(payoffs, reply.Gradient)
		}
		replies[i].Gradient = crowd.JoinPlayers(payoffs)
		replies[i].Payoff = replies[i].Gradient.Dot(strategies[i])
	}
	return replies
}

// openGrid returns the arena of a game on a grid.
func (a *arena) openGrid() (game.Arena, error) {
	table, err := a.smallTable()
	if table == nil {
		return a.newGridArena(), err
	}
	tableArena, err := table.Open(a.batch)
	return tabulatedArena{a.newGridArena(), tableArena}, err
}
