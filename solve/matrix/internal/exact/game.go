// Package exact finds equilibria of two-player games in rational arithmetic.
//
// A player's mixed strategies, each divided by the opponent's best-response payoff against it, are the faces of a
// polytope. Its variables are the weights of the player's own actions and the slacks of the opponent's, so each
// action labels one variable in each player's polytope. An equilibrium is a pair of points at which every label is
// zero in at least one.
package exact

import (
	"context"
	"math/big"
	"slices"
)

// Profile has a mixed strategy for each player.
type Profile [2][]*big.Rat

// Game is a two-player game, with its payoffs scaled to integers.
type Game struct {
	// actions has each player's labels: the first player's count from 0, and the second's follow.
	actions [2][]int
	// payoffs has an action's payoff against each of the opponent's, by label. All are positive.
	payoffs [][]*big.Int
	// rounded has the same payoffs, scaled to lie between 1 and 2.
	rounded     [][]float64
	constantSum bool
}

// New returns a rows × columns game. It may modify the numbers that payoff returns.
func New(rows, columns int, payoff func(player, row, column int) *big.Rat) *Game {
	g := &Game{actions: [2][]int{newLabelRange(0, rows), newLabelRange(rows, columns)}, constantSum: true}
	first, second := make([][]*big.Rat, rows), make([][]*big.Rat, columns)
	sum, constant := new(big.Rat), new(big.Rat).Add(payoff(0, 0, 0), payoff(1, 0, 0))
	for i := range rows {
		for j := range columns {
			first[i], second[j] = append(first[i], payoff(0, i, j)), append(second[j], payoff(1, i, j))
			g.constantSum = g.constantSum && sum.Add(first[i][j], second[j][i]).Cmp(constant) == 0
		}
	}
	g.addPlayer(first)
	g.addPlayer(second)
	return g
}

// addPlayer appends the smallest positive integer payoffs that have the same best responses as payoffs.
func (g *Game) addPlayer(payoffs [][]*big.Rat) {
	column := make([]*big.Rat, len(payoffs))
	for j := range payoffs[0] {
		for i, own := range payoffs {
			column[i] = own[j]
		}
		subtractMinimum(column)
	}
	integers := scaleToIntegers(slices.Concat(payoffs...))
	maximum, rounded := new(big.Float).SetInt(slices.MaxFunc(integers, (*big.Int).Cmp)), make([]float64, len(integers))
	for index, payoff := range integers {
		if payoff.Sign() > 0 {
			rounded[index], _ = new(big.Float).Quo(new(big.Float).SetInt(payoff), maximum).Float64()
		}
		rounded[index]++
		payoff.Add(payoff, one)
	}
	g.payoffs = slices.AppendSeq(g.payoffs, slices.Chunk(integers, len(payoffs[0])))
	g.rounded = slices.AppendSeq(g.rounded, slices.Chunk(rounded, len(payoffs[0])))
}

// buildPolytope returns the tableau at the origin of the polytope of player, restricted to the actions in used.
// Its objective is minus the total slack of the opponent's actions in best.
func (g *Game) buildPolytope(player int, used, best []int) *tableau {
	t := &tableau{basic: g.actions[1-player], nonbasic: used}
	entry := func(label, j int) *big.Int {
		if j == len(used) {
			return one
		}
		return g.payoffs[label][used[j]-g.actions[player][0]]
	}
	t.integerMatrix = newIntegerMatrix(len(t.basic)+1, len(used)+1, func(i, j int) *big.Int {
		if i < len(t.basic) {
			return entry(t.basic[i], j)
		}
		total := new(big.Int)
		for _, label := range best {
			total.Sub(total, entry(label, j))
		}
		return total
	})
	t.basic, t.nonbasic = slices.Clone(t.basic), slices.Clone(used)
	t.indexLabels(len(g.payoffs))
	return t
}

// SolveLemkeHowson returns an extreme equilibrium. The only error is that of ctx.
func (g *Game) SolveLemkeHowson(ctx context.Context) (Profile, error) {
	tableaus, err := g.followPath(ctx)
	if err != nil {
		return Profile{}, err
	}
	return Profile{tableaus[0].extractDistribution(g.actions[0]), tableaus[1].extractDistribution(g.actions[1])}, nil
}

// followPath increases the weight of the first player's first action from the origin. It then pivots on each
// variable whose complement has just reached zero, until the dropped label is zero again.
func (g *Game) followPath(ctx context.Context) ([2]*tableau, error) {
	const droppedLabel = 0
	tableaus := [2]*tableau{g.buildPolytope(0, g.actions[0], nil), g.buildPolytope(1, g.actions[1], nil)}
	buffers := [2]*tableau{{}, {}}
	for player, entering := 0, droppedLabel; ctx.Err() == nil; player = 1 - player {
		t := tableaus[player]
		column := ^t.position[entering]
		row := t.findLeavingRow(column)
		buffers[player].setToPivotOf(t, row, column)
		tableaus[player], buffers[player] = buffers[player], t
		if entering = t.basic[row]; entering == droppedLabel {
			return tableaus, nil
		}
	}
	return tableaus, ctx.Err()
}
