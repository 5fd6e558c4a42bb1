package extensive

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// arena works on packed values, and flattens them only where it returns them.
type arena struct {
	*Evaluator
	batch     *tape.Batch
	sets      []*space.Set
	behaviors []*space.Behavior

	recordedUtilities []recordedUtility
	utilitySums       []*tape.Var // by player, over the counted rounds
}

type recordedUtility struct {
	player  int
	profile game.Profile
	value   *tape.Value
}

// Open implements [game.Game]. It refuses imperfect recall.
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	if g.recallError != nil {
		return nil, g.recallError
	}
	a, firstInfoset := &arena{Evaluator: g.NewEvaluator(), batch: b}, len(g.groups)
	for player, crowd := range game.NewCrowds(b, g.groups) {
		behavior := space.NewBehavior(b, firstInfoset, g.treeplexes[player])
		a.sets, a.behaviors = append(a.sets, space.Product(crowd, behavior)), append(a.behaviors, behavior)
		firstInfoset += len(g.groups[player].Actions)
	}
	return a, nil
}

func (a *arena) Sets() []*space.Set { return a.sets }

func (a *arena) recordPlans(profile game.Profile) []*tape.Value {
	plans := make([]*tape.Value, len(profile))
	for player, behavior := range a.behaviors {
		plans[player] = behavior.ComputePlan(behavior.Pack(profile[player]))
	}
	return plans
}

// recordValues records a player's packed utilities, or its counterfactual values if addsContinuation is set.
func (a *arena) recordValues(profile game.Profile, player int, addsContinuation bool) *tape.Value {
	behavior, inputs, plans := a.behaviors[player], a.recordPlans(profile), make([][]float64, len(profile))
	if inputs[player] = a.batch.Number(0); addsContinuation { // the player's own plan is not needed
		inputs = append(inputs, behavior.SplitBlocks(behavior.Pack(profile[player]))...)
	}
	return a.batch.Transform(inputs, behavior.PackedShape(), func(in []tape.Array, out tape.Array) {
		for i := range plans {
			plans[i] = in[i].Data
		}
		if a.ComputeUtilities(out.Data, player, plans); addsContinuation {
			behavior.Treeplex.AddContinuationValues(out.Data, in[len(plans):])
		}
	})
}

// recordUtilities records a player's utilities once for its payoff and its regret.
func (a *arena) recordUtilities(profile game.Profile, player int) *tape.Value {
	for _, recorded := range a.recordedUtilities {
		if recorded.player == player && slices.Equal(recorded.profile, profile) {
			return recorded.value
		}
	}
	value := a.recordValues(profile, player, false)
	a.recordedUtilities = append(a.recordedUtilities, recordedUtility{player, slices.Clone(profile), value})
	return value
}

// ComputeCounterfactualValues implements [game.Tree]. The only action of an infoset has the value 0.
func (a *arena) ComputeCounterfactualValues(profile game.Profile, player int) *tape.Value {
	return a.behaviors[player].Flatten(a.recordValues(profile, player, true), 0)
}

// Play implements [game.Arena]. The gradient is the counterfactual value times the player's own probability of
// reaching the infoset.
func (a *arena) Play(profile game.Profile) []game.Reply {
	replies := make([]game.Reply, len(profile))
	for player, plan := range a.recordPlans(profile) {
		behavior := a.behaviors[player]
		ownReach := a.batch.Transform([]*tape.Value{plan}, behavior.PackedShape(), func(in []tape.Array, out tape.Array) {
			for _, block := range behavior.Treeplex.Blocks {
				for k := range block.ActionCount * len(block.Parents) {
					out.Data[block.Offset+k] = in[0].Data[block.Parents[k%len(block.Parents)]]
				}
			}
		})
		replies[player].Payoff = a.recordUtilities(profile, player).Dot(plan)
		replies[player].Gradient = behavior.Flatten(a.recordValues(profile, player, true).Mul(ownReach), 0)
	}
	return replies
}

// AccumulateRegret implements [game.RegretAccumulator].
func (a *arena) AccumulateRegret(profile game.Profile, weight *tape.Value) {
	for player, behavior := range a.behaviors {
		sum := a.batch.Var(behavior.Treeplex.PackedSize(), a.batch.Number(0))
		sum.Add(a.recordUtilities(profile, player).Mul(weight))
		a.utilitySums = append(a.utilitySums, sum)
	}
}

// BestFixedPayoffs implements [game.RegretAccumulator].
func (a *arena) BestFixedPayoffs() (payoffs []*tape.Value) {
	for player, sum := range a.utilitySums {
		payoffs = append(payoffs, a.batch.Transform([]*tape.Value{sum.Get()}, tape.Shape{Size: 1}, func(in []tape.Array, out tape.Array) {
			out.Data[0] = a.treeplexes[player].AddBestValues(in[0].ReadPlayer(a.values[player], 0, 0), nil)
		}))
	}
	return payoffs
}

// listData returns the data of each array, without its padding.
func listData(arrays []tape.Array) [][]float64 {
	return mapSlice(arrays, func(a tape.Array) []float64 { return a.Data[:a.Size] })
}

// EvaluateGap implements [game.GapEvaluator].
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	names := []string{game.WelfareMetric, NashConvMetric, ExploitabilityMetric}
	outputs := a.batch.Apply(a.recordPlans(profile), slices.Repeat([]tape.Shape{{Size: 1}}, 1+len(names)), func(_ int, in, out []tape.Array) error {
		evaluation := a.EvaluatePlans(listData(in), nil)
		out[0].Data[0] = evaluation.Gap()
		values := evaluation.ComputeMetrics()
		for i, name := range names {
			out[i+1].Data[0] = values[name]
		}
		return nil
	})
	metrics := make([]game.Metric, len(names))
	for i, name := range names {
		metrics[i] = game.Metric{Name: name, Value: outputs[i+1]}
	}
	return game.Gap{Value: outputs[0], Measure: "nash", Kind: game.Exact}, metrics
}

// ComputeBestResponse implements [game.BestResponder].
func (a *arena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	shapes := slices.Repeat([]tape.Shape{{Size: 1}}, 2*len(profile))
	for player, behavior := range a.behaviors {
		shapes[player] = behavior.PackedShape()
	}
	outputs := a.batch.Apply(a.recordPlans(profile), shapes, func(_ int, in, out []tape.Array) error {
		for player, gain := range a.EvaluatePlans(listData(in), listData(out[:len(in)])).Gains {
			out[len(in)+player].Data[0] = gain
		}
		return nil
	})
	for player, behavior := range a.behaviors {
		best = append(best, behavior.Flatten(outputs[player], 1))
	}
	return best, outputs[len(profile):], game.Exact
}

// BuildResultTables implements [game.TableSource].
func (a *arena) BuildResultTables(profile []tape.Array) []game.Table {
	return a.BuildTables(listData(profile))
}
