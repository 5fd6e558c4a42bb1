package stage

import (
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// maxExportedValues limits the table of action values to about the size of a large game's policies.
const maxExportedValues = 1 << 22

// actionValues supplies [learn.Needs.UniformValues], and exports the table of each [learn.ActionValueSource].
type actionValues struct{ noOpStage }

// newActionValueStage returns a stage for any game with choices, since the learners have not started yet.
func newActionValueStage(state *State) Stage {
	if !state.Traits.Finite && !state.Traits.Markov {
		return nil
	}
	return actionValues{noOpStage{state}}
}

// ConfigureLearner sets seat.UniformValues if the rule needs it and the game's rewards are known.
func (s actionValues) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	if !rule.Needs().UniformValues || s.IsBlackBox || s.Traits.External {
		return rule
	}
	var uniform game.Profile
	for _, set := range s.Arena.Sets() {
		uniform = append(uniform, set.Crowd.Broadcast(set.Centre(), set.Size()))
	}
	b, sampleCount := s.Batch, 1
	sum, sample := seat.Set.Var(b.Number(0)), b.Var(1, b.Number(0))
	program := b.Record(func() {
		switch model, sampler := s.Capabilities.KnownModel, s.Capabilities.ExpectationSampler; {
		case model != nil:
			sum.Add(model.ComputeActionValues(uniform, group, b.Number(0)).Times(seat.Horizon))
		case sampler != nil:
			sampleCount = sampler.SampleCount()
			sum.Add(sampler.SampleExpectation(uniform, sample.Get())[group].Gradient.Times(1 / float64(sampleCount)))
			sample.Add(b.Number(1))
		default:
			sum.Add(s.Arena.Play(uniform)[group].Gradient)
		}
	})
	for range sampleCount {
		if program.Run(1, 1) != nil { // the error persists in the batch, and stops its first round
			break
		}
	}
	seat.UniformValues = sum.Get()
	return rule
}

// AddToFinalAnswer adds the table q_values.
func (s actionValues) AddToFinalAnswer(answer *Answer, round int) error {
	table := game.Table{Name: "q_values", Columns: []string{"player", "state", "action", "q"}}
	for _, g := range s.GroupStates {
		source := g.Capabilities.ActionValueSource
		if source == nil || s.EntryCount > maxExportedValues {
			continue
		}
		program := s.Batch.Record(func() {
			s.Batch.Apply([]*tape.Value{source.ActionValues()}, nil, func(_ int, in, _ []tape.Array) error {
				for player := range g.Players {
					table.Rows = appendActionValueRows(table.Rows, g.Group, player, in[0])
				}
				return nil
			})
		})
		if err := program.Run(round, 1); err != nil {
			return err
		}
	}
	if table.Rows != nil {
		answer.Tables = append(answer.Tables, table)
	}
	return nil
}

func appendActionValueRows(rows [][]any, g game.Group, player int, values tape.Array) [][]any {
	component, name := 0, g.PlayerName(player)
	for _, action := range g.Actions {
		state := ""
		if g.Policy {
			state = action.Name
		}
		for _, choice := range action.Choices {
			rows, component = append(rows, []any{name, state, choice, values.At(player, component, 0)}), component+1
		}
	}
	return rows
}
