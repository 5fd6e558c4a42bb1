package stage

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// payoffModel is a group's model, with its inputs and the true payoffs in the latest round.
type payoffModel struct {
	group                          *GroupState
	modeller                       learn.PayoffModeller
	otherActions, context, payoffs *tape.Var // the first two may be nil
}

// AfterLearning saves what each modeller observed, and what each of its choices would have paid.
func (s *observations) AfterLearning(q *Query) {
	if s.IsBlackBox { // which does not tell those payoffs
		return
	}
	for i, g := range s.GroupStates {
		save := func(v *tape.Value) (saved *tape.Var) {
			if v != nil {
				saved = g.Set.Crowd.Var(v.Size, s.Batch.Number(0))
				saved.Set(v)
			}
			return saved
		}
		if modeller := g.Capabilities.PayoffModeller; modeller != nil && s.specs[i] != nil {
			s.models = append(s.models, payoffModel{g, modeller, save(g.Outcome.OtherActions), save(s.specs[i].Context), save(q.Replies[i].Gradient)})
		}
	}
}

// AddMetrics adds the mean of each of the models' metrics, over the players who have it.
func (s *observations) AddMetrics(m *Measurement) {
	var sums []game.Metric
	var playerCounts []float64
	for _, model := range s.models {
		names, values := model.modeller.ModelMetrics()
		for j, name := range names {
			i := slices.IndexFunc(sums, func(metric game.Metric) bool { return metric.Name == name })
			if i < 0 {
				i, sums, playerCounts = len(sums), append(sums, game.Metric{Name: name, Value: s.Batch.Number(0)}), append(playerCounts, 0)
			}
			sums[i].Value = sums[i].Value.Add(model.group.Set.Crowd.SumOverPlayers(values[j]))
			playerCounts[i] += float64(model.group.Players)
		}
	}
	for i, sum := range sums {
		m.Metrics = append(m.Metrics, game.Metric{Name: sum.Name, Value: sum.Value.Div(s.Batch.Number(playerCounts[i]))})
	}
}

// AddToFinalAnswer adds a table of the payoffs that one player of each group predicts for its choices in
// the last round, with a 95% interval, beside the true payoffs.
func (s *observations) AddToFinalAnswer(answer *Answer, round int) error {
	const normalQuantile = 1.959963984540054 // at 97.5%
	const inputsPerModel = 4
	if s.models == nil {
		return nil
	}
	table := game.Table{Name: "posterior", Columns: []string{"player", "choice", "mean", "low", "high", "truth"}}
	err := s.Batch.Record(func() {
		var inputs []*tape.Value
		for _, model := range s.models {
			mean, sd := model.modeller.PredictPayoffs(getOptional(model.otherActions), getOptional(model.context))
			_, isOpen := model.group.Set.Bounds()
			inputs = append(inputs, mean, sd, model.payoffs.Get(), isOpen)
		}
		s.Batch.Call(inputs, nil, func(_ int, in, _ []tape.Array) error {
			for _, model := range s.models {
				means, sds, payoffs, isOpen := in[0], in[1], in[2], in[3]
				in = in[inputsPerModel:]
				player := findPlayerWithMostChoices(isOpen)
				for k, name := range model.group.Actions[0].Choices {
					if mean, radius := means.At(player, k, 0), normalQuantile*sds.At(player, k, 0); isOpen.At(player, k, 0) != 0 {
						table.Rows = append(table.Rows, []any{model.group.PlayerName(player), name, mean, mean - radius, mean + radius, payoffs.At(player, k, 0)})
					}
				}
			}
			return nil
		})
	}).Run(round, 1)
	answer.Tables = append(answer.Tables, table)
	return err
}

// getOptional returns the value of v, or nil if v is nil.
func getOptional(v *tape.Var) *tape.Value {
	if v == nil {
		return nil
	}
	return v.Get()
}

// findPlayerWithMostChoices returns the first of the players who have the most open choices.
func findPlayerWithMostChoices(isOpen tape.Array) int {
	counts, row := make([]float64, isOpen.Players), make([]float64, isOpen.Size)
	for player := range counts {
		counts[player] = floats.Sum(isOpen.ReadPlayer(row, player, 0))
	}
	return floats.MaxIdx(counts)
}
