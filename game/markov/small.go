package markov

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// smallArena records its replies on the tape as dense linear algebra, vectorised over replicates. It does more
// arithmetic than an [Evaluator], but is faster in a small game.
type smallArena struct{ *arena }

func (g *Game) fitsSmallArena() bool {
	const maxStates, maxRewards = 20, 2048 // beyond these, the extra arithmetic outweighs vectorisation
	return g.StateCount() <= maxStates && g.OutcomeCount()*len(g.groups) <= maxRewards && slices.Min(g.discounts) == slices.Max(g.discounts)
}

// sliceStatePolicy records the part of the policy of player that belongs to state.
func (a smallArena) sliceStatePolicy(policies game.Profile, player, state int) *tape.Value {
	return policies[player].Slice(a.firstChoice[player][state], a.countChoices(player, state))
}

// recordJointProbabilities records the probability of each profile in state, over all players except
// excludedPlayer.
func (a smallArena) recordJointProbabilities(policies game.Profile, state, excludedPlayer int) *tape.Value {
	product := a.batch.Number(1)
	for player := range policies {
		if player != excludedPlayer {
			product = tape.OuterProduct(product, a.sliceStatePolicy(policies, player, state))
		}
	}
	return product
}

// ComputeActionValues implements [game.Episodic].
func (a smallArena) ComputeActionValues(policies game.Profile, player int, values *tape.Value) *tape.Value {
	byState := []*tape.Value{a.policies[player].States.Crowd.Broadcast(values, 1)}
	return a.recordActionValues(policies, player, a.batch.Transform(byState, tape.Shape{Size: a.StateCount()}, func(in []tape.Array, out tape.Array) {
		copy(out.Data[:out.Size*out.Width], in[0].Data)
	}))
}

// recordActionValues arranges each state's outcome values with a row for each opponent profile, and records the
// expectation over the rows.
func (a smallArena) recordActionValues(policies game.Profile, player int, values *tape.Value) *tape.Value {
	states, outcomes := a.StateCount(), a.OutcomeCount()
	transitions := make([]float64, (states+1)*outcomes)
	rewards := transitions[states*outcomes:] // the last row, whose weight is 1
	for state, first := range a.firstOutcome[:states] {
		choiceCount, stride := a.countChoices(player, state), 1
		for other := player + 1; other < len(policies); other++ {
			stride *= a.countChoices(other, state)
		}
		for k := range a.firstOutcome[state+1] - first {
			column := first + (k/(stride*choiceCount)*stride+k%stride)*choiceCount + k/stride%choiceCount
			rewards[column] = a.rewards[player][first+k]
			a.ForEachTransition(state, k, func(m Transition) { transitions[m.State*outcomes+column] += a.discounts[player] * m.Probability })
		}
	}
	stages, actionValues := tape.Concat(values, a.batch.Number(1)).MulMatrix(newDenseMatrix(transitions, outcomes)), make([]*tape.Value, states)
	for state, first := range a.firstOutcome[:states] {
		others := a.recordJointProbabilities(policies, state, player)
		actionValues[state] = tape.MatMul(others, stages.Slice(first, a.firstOutcome[state+1]-first), others.Size)
	}
	return tape.Concat(actionValues...)
}

func newDenseMatrix(entries []float64, columns int) *tape.Matrix {
	return tape.NewMatrix(len(entries)/columns, columns, entries, func(row int) int { return row * columns }, 1)
}

// Play follows the policy gradient theorem, as [Evaluator.computeGradients] does.
func (a smallArena) Play(policies game.Profile) []game.Reply {
	states, rows := a.StateCount(), a.recordLinearSystem(policies)
	invertAugmentedRows(rows)
	means := rows[0] // the occupancy of each state, followed by the payoffs
	for _, row := range rows[1:] {
		means = means.Add(row)
	}
	means = means.Times(1 / float64(states))
	replies := make([]game.Reply, len(policies))
	for player := range replies {
		values, owners := make([]*tape.Value, states), []int{}
		for state, row := range rows {
			values[state], owners = row.Slice(states+player, 1), append(owners, slices.Repeat([]int{state}, a.countChoices(player, state))...)
		}
		occupancy := means.Gather(owners)
		replies[player] = game.Reply{Payoff: means.Slice(states+player, 1), Gradient: a.recordActionValues(policies, player, tape.Concat(values...)).Mul(occupancy), Metric: occupancy}
	}
	return replies
}

// recordLinearSystem records the rows of I - discount × P, each followed by the players' mean rewards.
func (a smallArena) recordLinearSystem(policies game.Profile) []*tape.Value {
	rows, columns := make([]*tape.Value, a.StateCount()), a.StateCount()+len(policies)
	for state, first := range a.firstOutcome[:len(rows)] {
		entries := make([]float64, (a.firstOutcome[state+1]-first)*columns)
		for k := range len(entries) / columns {
			a.ForEachTransition(state, k, func(m Transition) { entries[k*columns+m.State] -= a.discounts[0] * m.Probability })
			for player, rewards := range a.rewards {
				entries[k*columns+len(rows)+player] = rewards[first+k]
			}
		}
		rows[state] = a.recordJointProbabilities(policies, state, -1).MulMatrix(newDenseMatrix(entries, columns)).Add(a.batch.Number(float64(state)).OneHot(columns))
	}
	return rows
}

// invertAugmentedRows transforms the rows of [A B] into those of [A⁻¹ A⁻¹B], by Jordan exchange steps. Adding 1 to
// the pivot lets one pass over a row also replace its entry in the pivot column. No accuracy is lost, since pivots
// lie in (0, 1].
func invertAugmentedRows(rows []*tape.Value) {
	for k := range rows {
		unit := rows[k].Batch().Number(float64(k)).OneHot(rows[k].Size)
		pivotRow := rows[k].Add(unit).Mul(unit.Batch().Number(-1).Div(rows[k].Slice(k, 1)))
		for i, row := range rows {
			rows[i] = row.Add(pivotRow.Mul(row.Slice(k, 1)))
		}
		rows[k] = unit.Times(-1).Sub(pivotRow)
	}
}
