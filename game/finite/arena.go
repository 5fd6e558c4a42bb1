package finite

import (
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Groups implements [game.Game]. A player's action is a mixed strategy.
func (t *Table) Groups() []game.Group {
	groups := make([]game.Group, len(t.Players))
	for i, name := range t.Players {
		groups[i] = game.NewFiniteGroup(name, 1, "strategy", t.Actions[i])
	}
	return groups
}

// Open implements [game.Game]. The arena is a [game.Finite].
func (t *Table) Open(b *tape.Batch) (game.Arena, error) {
	a := &arena{table: t, strides: t.Strides()}
	for i, crowd := range game.NewCrowds(b, t.Groups()) {
		a.sets = append(a.sets, space.MixedStrategies(crowd, len(t.Actions[i])))
		a.matrices = append(a.matrices, t.buildPayoffMatrix(i, a.strides[i]))
	}
	return a, nil
}

// buildPayoffMatrix returns the payoffs of player, with a row for each opponent profile and a column for each
// action.
func (t *Table) buildPayoffMatrix(player, stride int) *tape.Matrix {
	payoffs, size := t.Payoffs[player], len(t.Actions[player])
	return tape.NewMatrix(len(payoffs)/size, size, payoffs, func(others int) int { return computeFirstProfile(others, size, stride) }, stride)
}

// computeFirstProfile returns the index of the profile in which a player with size actions and the given stride takes its first,
// and the others take their profile with the index others.
func computeFirstProfile(others, size, stride int) int {
	return others/stride*stride*size + others%stride
}

type arena struct {
	table    *Table
	strides  []int
	sets     []*space.Set
	matrices []*tape.Matrix
}

func (a *arena) Sets() []*space.Set { return a.sets }

func (a *arena) Play(strategies game.Profile) []game.Reply {
	return recordMixedPlay(strategies, func(player int, others *tape.Value) *tape.Value { return others.MulMatrix(a.matrices[player]) })
}

// recordMixedPlay records the replies to mixed strategies. recordChoicePayoffs records the payoff of each choice of a player,
// given the probability of each profile of the others.
func recordMixedPlay(strategies game.Profile, recordChoicePayoffs func(player int, others *tape.Value) *tape.Value) []game.Reply {
	replies := make([]game.Reply, len(strategies))
	for i, own := range strategies {
		others := own.Batch().Number(1)
		for j, strategy := range slices.Backward(strategies) {
			if j != i {
				others = tape.OuterProduct(strategy, others)
			}
		}
		payoffs := recordChoicePayoffs(i, others)
		replies[i] = game.Reply{Payoff: payoffs.Dot(own), Gradient: payoffs}
	}
	return replies
}

func (a *arena) PlayChoices(choices game.Profile) []game.Reply {
	b := choices[0].Batch()
	profile, replies := b.Number(0), make([]game.Reply, len(choices))
	for i, choice := range choices {
		profile = profile.Add(choice.Times(float64(a.strides[i])))
	}
	for i, payoffs := range a.table.Payoffs {
		deviations := profile.Add(b.Indices(a.sets[i].Size()).Sub(choices[i]).Times(float64(a.strides[i])))
		replies[i] = game.Reply{Payoff: profile.Lookup(payoffs), Gradient: deviations.Lookup(payoffs)}
	}
	return replies
}

func (a *arena) PayoffRange() float64 {
	maxRange := 0.0
	for _, payoffs := range a.table.Payoffs {
		maxRange = max(maxRange, f64.Max(payoffs)-f64.Min(payoffs))
	}
	return maxRange
}
