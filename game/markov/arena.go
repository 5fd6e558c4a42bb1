package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type arena struct {
	*Evaluator
	batch     *tape.Batch
	sets      []*space.Set
	policies  []*space.Policy
	profile   [][]float64 // scratch: the profile of the current replicate
	selection *game.LaneSelection
	state     *tape.Var // in continuing play
}

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	return g.newArena(b).selectImplementation(), nil
}

func (g *Game) newArena(b *tape.Batch) *arena {
	a := &arena{Evaluator: g.NewEvaluator(), batch: b, profile: g.NewUniformProfile(), selection: game.SelectAllLanes(b)}
	for i, crowd := range game.NewCrowds(b, g.groups) {
		choices := make([]int, g.StateCount())
		for state, action := range g.groups[i].Actions {
			choices[state] = action.Size
		}
		policy := space.NewPolicy(b, len(g.groups)+i*len(choices), choices)
		a.sets, a.policies = append(a.sets, space.Product(crowd, policy)), append(a.policies, policy)
	}
	return a
}

// selectImplementation returns the faster of a and its [smallArena].
func (a *arena) selectImplementation() game.ModelArena {
	if a.fitsSmallArena() {
		return smallArena{a}
	}
	return a
}

func (a *arena) Sets() []*space.Set { return a.sets }

// LaneSelection implements [game.LaneSkipper].
func (a *arena) LaneSelection() *game.LaneSelection { return a.selection }

// readProfile sets a.profile to the policies of the replicate in lane.
func (a *arena) readProfile(policies []tape.Array, lane int) {
	for i, policy := range a.profile {
		policies[i].ReadPlayer(policy, 0, lane)
	}
}

// applyPerReplicate records a call of f for each selected replicate, with a.profile set to that replicate's policies.
func (a *arena) applyPerReplicate(policies game.Profile, extraInputs []*tape.Value, shapes []tape.Shape, f func(round, replicate int, extraInputs, out []tape.Array)) []*tape.Value {
	return a.batch.Apply(slices.Concat(policies, extraInputs), shapes, func(round int, in, out []tape.Array) error {
		for _, r := range a.selection.Lanes {
			a.readProfile(in, r)
			f(round, r, in[len(policies):], out)
		}
		return nil
	})
}

// Play implements [game.Arena]. Each replicate's values and occupancies are outputs too, and warm-start the next
// round's solves.
func (a *arena) Play(policies game.Profile) []game.Reply {
	var shapes []tape.Shape
	gradients := a.newPlayerGradients()
	for _, gradient := range gradients {
		for _, part := range gradient.listVectors() {
			shapes = append(shapes, tape.Shape{Size: len(part)})
		}
	}
	vectorsPerPlayer := len(shapes) / len(gradients)
	outputs := a.applyPerReplicate(policies, nil, shapes, func(_, r int, _, out []tape.Array) {
		for i, gradient := range gradients {
			out[vectorsPerPlayer*(i+1)-2].ReadPlayer(gradient.values, 0, r)
			out[vectorsPerPlayer*(i+1)-1].ReadPlayer(gradient.occupancy, 0, r)
		}
		a.computeGradients(a.profile, gradients)
		for i, gradient := range gradients {
			for k, part := range gradient.listVectors() {
				out[vectorsPerPlayer*i+k].WritePlayer(part, 0, r)
			}
		}
	})
	var replies []game.Reply
	for playerOutputs := range slices.Chunk(outputs, vectorsPerPlayer) {
		replies = append(replies, game.Reply{Payoff: playerOutputs[0], Gradient: playerOutputs[1], Metric: playerOutputs[2]})
	}
	return replies
}

// DiscountAndHorizon implements [game.Episodic].
func (a *arena) DiscountAndHorizon(player int) (discount, horizon float64) {
	return a.discounts[player], a.horizons[player]
}

// ComputeActionValues implements [game.Episodic].
func (a *arena) ComputeActionValues(policies game.Profile, player int, values *tape.Value) *tape.Value {
	nextValues, actionValues := make([]float64, a.StateCount()), make([]float64, a.PolicySize(player))
	return a.applyPerReplicate(policies, []*tape.Value{values}, []tape.Shape{{Size: len(actionValues)}}, func(_, r int, extraInputs, out []tape.Array) {
		for state := range nextValues {
			nextValues[state] = extraInputs[0].At(state, 0, r)
		}
		a.computeActionValues(a.profile, player, nextValues, actionValues)
		out[0].WritePlayer(actionValues, 0, r)
	})[0]
}

// ComputeInitialValues implements [game.Episodic].
func (a *arena) ComputeInitialValues(policies game.Profile, player int) (values, best *tape.Value) {
	shape := a.policies[player].States.Crowd.Shape(1)
	outputs := a.applyPerReplicate(policies, nil, []tape.Shape{shape, shape}, func(round, r int, _, out []tape.Array) {
		if round > 1 {
			return
		}
		values := a.ComputeValues(a.profile)[player]
		for state, best := range a.SolveBestResponse(slices.Clone(a.profile), player, values) {
			out[0].Data[out[0].DataIndex(state, 0, r)], out[1].Data[out[1].DataIndex(state, 0, r)] = values[state], best
		}
	})
	return outputs[0], outputs[1]
}

// EvaluateGap implements [game.GapEvaluator].
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	names := append([]string{game.WelfareMetric}, a.listPathMetrics()...)
	outputs := a.applyPerReplicate(profile, nil, slices.Repeat([]tape.Shape{{Size: 1}}, 1+len(names)), func(_, r int, _, out []tape.Array) {
		evaluation := a.Evaluate(a.profile)
		out[0].Data[r], out[1].Data[r] = evaluation.Gap, floats.Sum(evaluation.MeanPayoffs())
		if a.reportsPath {
			for k, value := range a.computePathMetrics(a.profile, evaluation, a.getPathStart(r)) {
				out[2+k].Data[r] = value
			}
		}
	})
	metrics := make([]game.Metric, len(names))
	for k, name := range names {
		metrics[k] = game.Metric{Name: name, Value: outputs[1+k]}
	}
	return game.Gap{Value: outputs[0], Measure: "nash", Kind: game.Exact}, metrics
}

// ComputeBestResponse records each player's best response, and its maximum gain over the start states.
func (a *arena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	return a.recordBestResponses(profile, func() (responses [][]float64, gains []float64) {
		evaluation := a.Evaluate(a.profile)
		return evaluation.bestResponses, evaluation.gains
	})
}

// recordBestResponses records a call of respond for each replicate, which returns the best responses to a.profile.
func (a *arena) recordBestResponses(profile game.Profile, respond func() (responses [][]float64, gains []float64)) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	shapes := slices.Repeat([]tape.Shape{{Size: 1}}, 2*len(profile))
	for i := range profile {
		shapes[i].Size = a.PolicySize(i)
	}
	outputs := a.applyPerReplicate(profile, nil, shapes, func(_, r int, _, out []tape.Array) {
		responses, playerGains := respond()
		for i, response := range responses {
			out[i].WritePlayer(response, 0, r)
			out[len(profile)+i].Data[r] = playerGains[i]
		}
	})
	return outputs[:len(profile)], outputs[len(profile):], game.Exact
}

// BuildResultTables implements [game.TableSource].
func (a *arena) BuildResultTables(profile []tape.Array) []game.Table {
	a.readProfile(profile, 0)
	tables := a.BuildTables(a.profile, a.Evaluate(a.profile))
	if a.reportsPath {
		return append(tables, a.buildPathTables(a.profile, a.getPathStart(0))...)
	}
	return tables
}

// BuildTables returns the values in evaluation and the policies of profile, as tables with state and action names.
func (g *Game) BuildTables(profile [][]float64, evaluation Evaluation) []game.Table {
	policies := game.Table{Name: "policies", Columns: []string{"player", "state", "action", "probability"}}
	values := game.Table{Name: "values", Columns: []string{"player", "state", "value", "best_response_value"}}
	for i, group := range g.groups {
		for state, action := range group.Actions {
			values.Rows = append(values.Rows, []any{group.Name, action.Name, evaluation.Values[i][state], evaluation.BestResponseValues[i][state]})
			for k, probability := range g.SliceState(profile[i], i, state) {
				policies.Rows = append(policies.Rows, []any{group.Name, action.Name, action.Choices[k], probability})
			}
		}
	}
	return []game.Table{values, policies}
}
