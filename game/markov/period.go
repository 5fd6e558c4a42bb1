package markov

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/qtable"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// periodTables holds what a period looks up on the tape.
type periodTables struct {
	// The outcome of a period is outcomeOffsets[state] plus the sum of strides[player][state] × the player's choice.
	outcomeOffsets []float64
	strides        [][]float64
	nextStates     []float64 // by outcome; nil unless the game is deterministic
}

func (g *Game) buildPeriodTables() *periodTables {
	tables := &periodTables{strides: make([][]float64, len(g.groups))}
	for state := range g.StateCount() {
		offset, stride := g.findFirstSharedOutcome(state), 1
		for player := len(g.groups) - 1; player >= 0; player-- {
			tables.strides[player] = append(tables.strides[player], float64(stride))
			offset, stride = offset-stride*g.firstChoice[player][state], stride*g.countChoices(player, state)
		}
		tables.outcomeOffsets = append(tables.outcomeOffsets, float64(offset))
	}
	if g.isDeterministic() {
		lastState := g.StateCount() - g.historyCount + g.distinctHistoryCount
		for _, next := range g.nextStates[:g.firstOutcome[lastState]] {
			tables.nextStates = append(tables.nextStates, float64(next))
		}
	}
	return tables
}

// CurrentState implements [game.Continuing].
func (a *arena) CurrentState() *tape.Var {
	if a.state == nil {
		a.state = a.batch.Var(1, a.recordStartState(a.batch.Draws("first state", 1).FixedPerReplicate().Uniform()))
	}
	return a.state
}

// recordStartState records sampling the start distribution with a uniform draw.
func (a *arena) recordStartState(draw *tape.Value) *tape.Value {
	var states, cumulative []float64
	total := 0.0
	for state, probability := range a.start {
		if total += probability; probability > 0 {
			states, cumulative = append(states, float64(state)), append(cumulative, total)
		}
	}
	return draw.Apply(func(u float64) float64 {
		index, _ := slices.BinarySearch(cumulative, u)
		return states[min(index, len(states)-1)]
	})
}

// SampleChoice implements [game.Continuing].
func (a *arena) SampleChoice(player int, policy *tape.Value) *tape.Value {
	inputs := []*tape.Value{a.CurrentState().Get(), a.sets[player].Crowd.Draws("choices", 1).Uniform(), policy}
	return a.batch.Apply(inputs, []tape.Shape{{Size: 1}}, func(_ int, in, out []tape.Array) error {
		for _, lane := range a.selection.Lanes {
			state, remainder := int(in[0].Data[lane]), in[1].Data[lane]
			for choice := a.firstChoice[player][state]; choice < a.firstChoice[player][state+1] && remainder >= 0; choice++ {
				if probability := in[2].At(0, choice, lane); probability > 0 {
					out[0].Data[lane], remainder = float64(choice), remainder-probability
				}
			}
		}
		return nil
	})[0]
}

// PlayPeriod implements [game.Continuing]. A lane that is not selected has stale choices, and Lookup clamps its outcome.
func (a *arena) PlayPeriod(choices game.Profile) []game.Steps {
	tables, state := a.getPeriodTables(), a.CurrentState().Get()
	outcome := state.Lookup(tables.outcomeOffsets)
	for player, strides := range tables.strides {
		stride := a.batch.Number(strides[0])
		if slices.Min(strides) < slices.Max(strides) {
			stride = state.Lookup(strides)
		}
		outcome = outcome.Add(choices[player].Mul(stride))
	}
	next := a.recordNextState(outcome)
	if a.state.Set(next); a.canTerminate || a.hasHorizon {
		hasEnded := next.Equal(a.batch.Number(float64(a.StateCount())))
		a.state.SetWhere(hasEnded, a.recordStartState(a.batch.Draws("restart", 1).Uniform()))
	}
	steps := make([]game.Steps, len(choices))
	for player, choice := range choices {
		steps[player] = game.Steps{Choice: choice, Reward: outcome.Lookup(a.rewards[player]), Next: next}
	}
	return steps
}

// recordNextState records sampling the next state of outcome, which is the state count if the game ends.
func (a *arena) recordNextState(outcome *tape.Value) *tape.Value {
	if nextStates := a.getPeriodTables().nextStates; nextStates != nil {
		return outcome.Lookup(nextStates)
	}
	return a.batch.Apply([]*tape.Value{outcome, a.batch.Draws("transition", 1).Uniform()}, []tape.Shape{{Size: 1}}, func(_ int, in, out []tape.Array) error {
		for _, lane := range a.selection.Lanes {
			out[0].Data[lane] = float64(a.sampleNextState(int(in[0].Data[lane]), in[1].Data[lane]))
		}
		return nil
	})[0]
}

func (g *Game) sampleNextState(outcome int, draw float64) int {
	first, end := g.firstTransition[outcome], g.firstTransition[outcome+1]
	for transition := first; transition < end; transition++ {
		if draw -= g.probabilities[transition]; draw < 0 {
			return int(g.nextStates[transition])
		}
	}
	if first < end && draw < probabilityTolerance/2 { // the probabilities sum to 1, but for rounding
		return int(g.nextStates[end-1])
	}
	return g.StateCount()
}

// BuildBlockGame returns the game for a [qtable.Block], and whether it is one that a block can play.
func (a *arena) BuildBlockGame() (table qtable.Game, isSupported bool) {
	table = qtable.Game{NextStates: a.nextStates, Rewards: a.rewards}
	for state := range a.StateCount() {
		table.FirstOutcomes = append(table.FirstOutcomes, a.findFirstSharedOutcome(state))
	}
	hasVaryingChoices := func(policy *space.Policy) bool { return slices.Min(policy.Choices) < slices.Max(policy.Choices) }
	return table, a.isDeterministic() && !slices.ContainsFunc(a.policies, hasVaryingChoices)
}
