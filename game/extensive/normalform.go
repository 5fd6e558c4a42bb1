package extensive

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/space"
)

// Limits on the reduced normal form, which grows exponentially with the infosets.
const (
	maxNormalFormPayoffs   = 1 << 24
	maxNormalFormDecisions = 1 << 24 // one player's strategies × its infosets
)

// notReached is the action of a reduced strategy at an infoset that its own earlier actions avoid.
const notReached = -1

// NormalForm is the reduced normal form of a tree. A strategy has an action for each infoset that it may reach.
type NormalForm struct {
	*finite.Table
	tree       *Game
	strategies [][][]int32 // by player, strategy and infoset
}

// CountReducedStrategies returns each player's number of strategies in the [NormalForm], which may be infinite. The
// game must have perfect recall.
func (g *Game) CountReducedStrategies() []float64 {
	return mapSlice(g.treeplexes, func(t *space.Treeplex) float64 {
		counts := slices.Repeat([]float64{1}, t.FlatSize()+1) // of the strategies below each flat index, shifted by 1
		for infoset, parent := range slices.Backward(t.Parents) {
			total := 0.0
			for _, count := range t.SliceInfoset(counts[1:], infoset) {
				total += count
			}
			counts[parent+1] *= total
		}
		return counts[0]
	})
}

// BuildNormalForm returns the reduced normal form, or a [game.InputError] if it is too large or recall is imperfect.
// Its payoffs are exact unless their common denominator is very large.
func (g *Game) BuildNormalForm(ctx context.Context) (*NormalForm, error) {
	if g.recallError != nil {
		return nil, g.recallError
	}
	profileCount, decisionCount := 1.0, 0.0
	for player, count := range g.CountReducedStrategies() {
		profileCount, decisionCount = profileCount*count, max(decisionCount, count*float64(len(g.groups[player].Actions)))
	}
	if profileCount*float64(len(g.Players)) > maxNormalFormPayoffs || decisionCount > maxNormalFormDecisions {
		return nil, game.NewInputError("game", "the normal form of this tree has %.3g profiles, and the limits are %d payoffs and %d pairs of a strategy and an infoset",
			min(profileCount, math.MaxFloat64), maxNormalFormPayoffs, maxNormalFormDecisions)
	}
	f := &NormalForm{tree: g, strategies: mapSlice(g.treeplexes, listReducedStrategies)}
	payoffs, labels := make([][]float64, len(g.Players)), make([][]string, len(g.Players))
	for player, own := range f.strategies {
		payoffs[player], labels[player] = make([]float64, int(profileCount)), mapSlice(own, func(s []int32) string { return g.nameStrategy(player, s) })
	}
	var err error
	if f.Table, err = finite.NewTable(mapSlice(labels, func(own []string) int { return len(own) }), payoffs); err != nil {
		return nil, err
	}
	f.Title = g.Title
	if err := f.SetNames(mapSlice(g.groups, func(group game.Group) string { return group.Name }), labels); err != nil {
		return nil, err
	}
	return f, f.sumPayoffs(ctx)
}

// listReducedStrategies lists the strategies in lexicographic order of their actions.
func listReducedStrategies(t *space.Treeplex) (strategies [][]int32) {
	current, isTaken := make([]int32, len(t.Parents)), make([]bool, t.FlatSize()+1) // by flat index, shifted by 1
	isTaken[0] = true
	setAction := func(infoset int, action int32) {
		clear(isTaken[t.Offsets[infoset]+1 : t.Offsets[infoset+1]+1])
		if current[infoset] = notReached; isTaken[t.Parents[infoset]+1] {
			current[infoset], isTaken[t.Offsets[infoset]+action+1] = action, true
		}
	}
	for changed := -1; ; {
		for infoset := changed + 1; infoset < len(current); infoset++ {
			setAction(infoset, 0)
		}
		strategies = append(strategies, slices.Clone(current))
		for changed = len(current) - 1; changed >= 0 && (current[changed] == notReached || t.Offsets[changed]+current[changed]+1 == t.Offsets[changed+1]); {
			changed--
		}
		if changed < 0 {
			return strategies
		}
		setAction(changed, current[changed]+1)
	}
}

// nameStrategy lists a strategy's actions by infoset, with * at one that it avoids. A long list has their numbers.
func (g *Game) nameStrategy(player int, strategy []int32) string {
	const maxNamedInfosets = 12
	names := make([]string, len(strategy))
	for infoset, action := range strategy {
		switch {
		case action == notReached:
			names[infoset] = "*"
		case len(strategy) > maxNamedInfosets:
			names[infoset] = strconv.Itoa(int(action) + 1)
		default:
			names[infoset] = g.groups[player].Actions[infoset].Choices[action]
		}
	}
	return strings.Join(names, " ")
}

// listStrategiesBySequence returns, for each packed sequence of a player, the strategies that take all its actions.
func (f *NormalForm) listStrategiesBySequence(player int) [][]int32 {
	t := f.tree.treeplexes[player]
	lists := make([][]int32, t.PackedSize())
	for index, strategy := range f.strategies[player] {
		lists[t.Root] = append(lists[t.Root], int32(index))
		for infoset, action := range strategy {
			if action != notReached && f.tree.groups[player].Actions[infoset].Size > 1 {
				sequence := t.Sequences[t.Offsets[infoset]+action]
				lists[sequence] = append(lists[sequence], int32(index))
			}
		}
	}
	return lists
}

// sumPayoffs adds each terminal node's weighted payoffs to every profile that may reach it.
func (f *NormalForm) sumPayoffs(ctx context.Context) error {
	g, strides := f.tree, f.Strides()
	bySequence := make([][][]int32, len(g.Players))
	for player := range bySequence {
		bySequence[player] = f.listStrategiesBySequence(player)
	}
	numerators, denominator := g.computeWeightedPayoffs()
	var addTerminal func(terminal, player, profile int)
	addTerminal = func(terminal, player, profile int) {
		if player == len(strides) {
			for i, own := range f.Payoffs {
				own[profile] += numerators[i][terminal]
			}
			return
		}
		for _, strategy := range bySequence[player][g.terminals.sequences[player][terminal]] {
			addTerminal(terminal, player+1, profile+int(strategy)*strides[player])
		}
	}
	for terminal := 0; terminal < g.TerminalCount() && ctx.Err() == nil; terminal++ {
		addTerminal(terminal, 0, 0)
	}
	for player, own := range f.Payoffs {
		for profile := 0; profile < len(own) && denominator > 1 && ctx.Err() == nil; profile++ {
			f.SetExactPayoff(player, profile, big.NewRat(int64(own[profile]), denominator))
		}
	}
	return ctx.Err()
}

// computeWeightedPayoffs returns each player's payoff at each terminal node times chance's probability, as integers
// over a common denominator. If their sums would not be exact in a float64, it returns rounded values over 1.
func (g *Game) computeWeightedPayoffs() (numerators [][]float64, denominator int64) {
	const maxExactInteger = 1 << 52
	exact, common := g.computeExactWeightedPayoffs(), big.NewInt(1)
	magnitude := 1.0
	for player, own := range exact {
		low, high := g.PayoffBounds(player)
		magnitude = max(magnitude, -low, high)
		for i := 0; i < len(own) && common.IsInt64(); i++ {
			factor := new(big.Int).GCD(nil, nil, common, own[i].Denom())
			common.Mul(common, factor.Quo(own[i].Denom(), factor))
		}
	}
	if denominator = 1; common.IsInt64() && float64(common.Int64())*magnitude < maxExactInteger {
		denominator = common.Int64()
	}
	return mapSlice(exact, func(own []*big.Rat) []float64 {
		return mapSlice(own, func(x *big.Rat) float64 {
			scaled, _ := x.Mul(x, big.NewRat(denominator, 1)).Float64()
			return scaled
		})
	}), denominator
}

// computeExactWeightedPayoffs is [Game.computeWeightedPayoffs] in rational arithmetic.
func (g *Game) computeExactWeightedPayoffs() [][]*big.Rat {
	const maxBits = 4096 // of a denominator; a longer one, from a very deep tree, is rounded
	weighted, reach, sums := make([][]*big.Rat, len(g.Players)), make([]*big.Rat, len(g.nodes)), make([][]*big.Rat, len(g.nodes))
	probabilities := mapSlice(g.events, func(event infoset) []*big.Rat { return event.computeExactProbabilities() })
	for index, n := range g.nodes {
		if index == 0 {
			reach[0], sums[0] = big.NewRat(1, 1), slices.Repeat([]*big.Rat{new(big.Rat)}, len(g.Players))
		} else if reach[index], sums[index] = reach[n.parent], sums[n.parent]; g.nodes[n.parent].player == chancePlayer {
			if reach[index] = new(big.Rat).Mul(reach[index], probabilities[g.nodes[n.parent].infoset][n.action]); reach[index].Denom().BitLen() > maxBits {
				rounded, _ := reach[index].Float64()
				reach[index].SetFloat64(rounded)
			}
		}
		if n.outcome != noOutcome {
			payoffs := mapSlice(g.outcomes[n.outcome].payoffTexts, parseExactNumber)
			for player, payoff := range payoffs {
				payoff.Add(payoff, sums[index][player])
			}
			sums[index] = payoffs
		}
		if n.player == terminalPlayer {
			for player, sum := range sums[index] {
				weighted[player] = append(weighted[player], new(big.Rat).Mul(sum, reach[index]))
			}
		}
	}
	return weighted
}

// ComputePlans returns the packed realization plans of a profile of mixed strategies.
func (f *NormalForm) ComputePlans(mixed [][]float64) [][]float64 {
	plans := f.tree.NewPackedVectors()
	for player, plan := range plans {
		for sequence, strategies := range f.listStrategiesBySequence(player) {
			for _, strategy := range strategies {
				plan[sequence] += mixed[player][strategy]
			}
		}
	}
	return plans
}
