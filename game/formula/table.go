package formula

import (
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// maxTabulatedPayoffs is the number of payoffs up to which a run on a grid keeps their table, and so has exact
// expected payoffs and gaps.
const maxTabulatedPayoffs = 1 << 18

// BuildTable returns the payoffs of a game on a grid, rounded to 14 digits, with a player for each member
// of a family.
func (g *Game) BuildTable() (*finite.Table, error) {
	if err := g.checkTabulable(finite.MaxPayoffs); err != nil {
		return nil, err
	}
	var names []string
	var labels [][]string
	var sizes []int
	for _, p := range g.groups {
		for player := range p.Players {
			names, labels, sizes = append(names, p.PlayerName(player)), append(labels, slices.Clone(p.choices)), append(sizes, len(p.choices))
		}
	}
	payoffs, err := g.tabulatePayoffs(sizes)
	if err != nil {
		return nil, err
	}
	for player, own := range payoffs {
		if profile := slices.IndexFunc(own, func(x float64) bool { return !tape.IsFinite(x) }); profile >= 0 {
			payoff, choices := own[profile], make([]string, len(sizes))
			for i, size := range slices.Backward(sizes) {
				choices[i], profile = labels[i][profile%size], profile/size
			}
			return nil, game.NewInputError("game", "the reward of %s is %v when the players choose (%s)", source.QuoteTruncated(names[player]), payoff, strings.Join(choices, ", "))
		}
	}
	table, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		return nil, err
	}
	return table, table.SetNames(names, labels)
}

// buildTableIfSmall returns nil for a game that has no table, or a large one.
func (g *Game) buildTableIfSmall() (*finite.Table, error) {
	if isSmall := g.checkTabulable(maxTabulatedPayoffs) == nil; !isSmall {
		return nil, nil
	}
	return g.BuildTable()
}

func (g *Game) checkTabulable(limit int) error {
	if !g.IsOnGrid() {
		return game.NewInputError("game", "only a game whose actions have points has a table of payoffs")
	}
	payoffs, _ := game.CountPlayersAndEntries(g.Groups())
	for _, p := range g.groups {
		if p.reward.payoff.DependsOn(symbolic.OnRound|symbolic.OnReplicate) || slices.ContainsFunc(p.actions, (*action).hasRandomPoints) {
			return game.NewInputError("game", "the payoffs of %s change with the round or the replicate, so they make no single table", source.QuoteTruncated(p.Name))
		}
		if p.privateExcesses != nil {
			return game.NewInputError("game", "%s has constraints of its own, which a table of payoffs cannot hold; let the players learn with settle run", source.QuoteTruncated(p.Name))
		}
		for range p.Players {
			if payoffs *= len(p.choices); payoffs > limit {
				return game.NewInputError("game", "the table of this grid would have more than the limit of %d payoffs; use fewer points or players, or let them learn with settle run", limit)
			}
		}
	}
	return nil
}

// tabulatePayoffs computes every payoff, by player and profile. Each lane of a batch is one profile.
func (g *Game) tabulatePayoffs(sizes []int) ([][]float64, error) {
	const lanes = 256
	b := tape.NewBatch(tape.Options{Seed: g.seed, Replicates: lanes})
	a, profiles := g.newArena(b).newGridArena(), 1
	for _, size := range sizes {
		profiles *= size
	}
	if err := memory.CheckAvailable(float64(8 * profiles * len(sizes))); err != nil {
		return nil, game.NewInputError("game", "the table of this grid %w; use fewer points or players, or let them learn with settle run", err)
	}
	payoffs := make([][]float64, len(sizes))
	var shapes []tape.Shape
	for _, crowd := range a.crowds {
		shapes = append(shapes, crowd.Shape(1))
	}
	program := b.Record(func() {
		choices := b.Call(nil, shapes, func(round int, _, out []tape.Array) error {
			for lane := range lanes {
				profile := (round-1)*lanes + lane
				for i, group := range slices.Backward(out) {
					for p, size := group.Players-1, len(g.groups[i].choices); p >= 0; p, profile = p-1, profile/size {
						group.Data[group.DataIndex(p, 0, lane)] = float64(profile % size)
					}
				}
			}
			return nil
		})
		var groupPayoffs []*tape.Value
		for _, reply := range a.PlayChoices(choices) {
			groupPayoffs = append(groupPayoffs, reply.Payoff)
		}
		b.Call(groupPayoffs, nil, func(_ int, in, _ []tape.Array) error {
			for i, crowd := range a.crowds {
				for p := range crowd.PlayerCount() {
					own := &payoffs[crowd.FirstPlayer()+p]
					*own = slices.Grow(*own, profiles-len(*own))
					for lane := range min(lanes, profiles-len(*own)) {
						*own = append(*own, roundToDecimal(in[i].At(p, 0, lane)))
					}
				}
			}
			return nil
		})
	})
	return payoffs, program.Run(1, (profiles+lanes-1)/lanes)
}
