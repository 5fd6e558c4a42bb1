package formula

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A bayesianArena is a [game.Bayesian].
type bayesianArena struct {
	game     *Bayesian
	formulas *arena
	sets     []*space.Set
	typeSets []*space.ByType

	// interimPayoffs has the payoffs by type and group of interimProfile, which is by type too.
	interimProfile, interimPayoffs []*tape.Value
	draw                           *drawnState
	payoffSums                     []*tape.Var // by type, for the regret
}

// A drawnState has the index of the scenario and, by group, those of each player's hidden values and type.
type drawnState struct {
	scenario      *tape.Value
	hidden, types []*tape.Value
}

// Open implements [game.Game].
func (g *Bayesian) Open(b *tape.Batch) (game.Arena, error) {
	if b.ReplicateCount() > 1 {
		return nil, game.NewInputError("game", "a game with private values is played one replicate at a time")
	}
	return g.newArena(b), nil
}

func (g *Bayesian) newArena(b *tape.Batch) *bayesianArena {
	a := &bayesianArena{game: g, formulas: g.formulas.newArena(b)}
	firstLane, _ := game.CountPlayersAndEntries(g.groups)
	for i, group := range g.groups {
		set := space.NewByType(a.formulas.crowds[i], firstLane, len(group.Types), len(group.TypeChoices))
		a.typeSets, a.sets = append(a.typeSets, set), append(a.sets, space.Product(set.Players, set))
		firstLane += group.Players * len(group.Types)
	}
	return a
}

func (a *bayesianArena) Sets() []*space.Set        { return a.sets }
func (a *bayesianArena) TypeSets() []*space.ByType { return a.typeSets }
func (a *bayesianArena) IsSymmetric(group int) bool {
	return !a.game.interim.Groups[group].IsAsymmetric
}

func (a *bayesianArena) unflattenProfile(strategies game.Profile) []*tape.Value {
	byType := make([]*tape.Value, len(strategies))
	for i, set := range a.typeSets {
		byType[i] = set.UnflattenChoices(strategies[i])
	}
	return byType
}

// viewAsMatrix returns the array of a group's value by type.
func (a *bayesianArena) viewAsMatrix(group int, array tape.Array) interim.Matrix {
	return interim.Matrix{Data: array.Data, Stride: array.Stride, PlayerCount: a.typeSets[group].DistinctPlayerCount()}
}

func (a *bayesianArena) appendMatrices(dst []interim.Matrix, arrays []tape.Array) []interim.Matrix {
	for group, array := range arrays {
		dst = append(dst, a.viewAsMatrix(group, array))
	}
	return dst
}

func (a *bayesianArena) ComputeInterimPayoffs(strategies game.Profile, group int) *tape.Value {
	byType := a.unflattenProfile(strategies)
	if !slices.Equal(byType, a.interimProfile) {
		a.interimProfile, a.interimPayoffs = byType, make([]*tape.Value, len(byType))
	}
	if a.interimPayoffs[group] == nil {
		var matrices []interim.Matrix
		evaluator := a.game.interim.Rewards[group].NewEvaluator()
		a.interimPayoffs[group] = a.formulas.batch.Transform(byType, byType[group].Shape, func(in []tape.Array, out tape.Array) {
			matrices = a.appendMatrices(matrices[:0], in)
			evaluator.ComputePayoffs(a.viewAsMatrix(group, out), matrices)
		})
	}
	return a.interimPayoffs[group]
}

// recordTypeProbabilities returns the probability of each type, by type.
func (a *bayesianArena) recordTypeProbabilities(group int) *tape.Value {
	set, probabilities := a.typeSets[group], a.game.interim.Groups[group].TypeProbabilities
	return set.Types.Crowd.Table(1, func(lane, _ int) float64 {
		return probabilities.At(interim.Index{interim.PlayerAxis: lane / set.TypeCount, interim.TypeAxis: lane % set.TypeCount})
	})
}

// averageOverTypes returns each player's ex ante mean of a scalar by type.
func (a *bayesianArena) averageOverTypes(group int, v *tape.Value) *tape.Value {
	return a.typeSets[group].SumOverTypes(v.Mul(a.recordTypeProbabilities(group)))
}

func (a *bayesianArena) Play(strategies game.Profile) []game.Reply {
	replies := make([]game.Reply, len(strategies))
	for i, set := range a.typeSets {
		payoffs := a.ComputeInterimPayoffs(strategies, i)
		replies[i] = game.Reply{Payoff: a.averageOverTypes(i, payoffs.Dot(a.interimProfile[i])), Gradient: set.Flatten(payoffs.Mul(a.recordTypeProbabilities(i)))}
	}
	return replies
}

// ComputeBestResponse implements [game.BestResponder]. A type splits evenly between its best choices.
func (a *bayesianArena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	for i, set := range a.typeSets {
		payoffs := a.ComputeInterimPayoffs(profile, i)
		isBest := payoffs.Equal(payoffs.MaxComponent())
		best, gains = append(best, set.Flatten(isBest.Div(isBest.SumComponents()))), append(gains, a.averageOverTypes(i, set.Types.MaxLinearGain(payoffs, a.interimProfile[i])))
	}
	return best, gains, a.game.GapKind()
}

// EvaluateGap implements [game.GapEvaluator].
func (a *bayesianArena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	meter := a.game.interim.NewMeter()
	names, _ := a.game.ListMetrics(interim.Measurement{})
	outputs := a.formulas.batch.Apply(a.unflattenProfile(profile), slices.Repeat([]tape.Shape{{Size: 1}}, 1+len(names)), func(_ int, in, out []tape.Array) error {
		measurement := meter.Measure(a.appendMatrices(nil, in))
		_, values := a.game.ListMetrics(measurement)
		for i, x := range slices.Insert(values, 0, measurement.Gap) {
			out[i].Data[0] = x
		}
		return nil
	})
	metrics := make([]game.Metric, len(names))
	for i, name := range names {
		metrics[i] = game.Metric{Name: name, Value: outputs[1+i]}
	}
	return game.Gap{Value: outputs[0], Measure: "nash", Kind: a.game.GapKind()}, metrics
}

// AccumulateRegret implements [game.RegretAccumulator].
func (a *bayesianArena) AccumulateRegret(strategies game.Profile, weight *tape.Value) {
	for i, set := range a.typeSets {
		a.payoffSums = append(a.payoffSums, set.Types.Var(a.formulas.batch.Number(0)))
		a.payoffSums[i].Add(a.ComputeInterimPayoffs(strategies, i).Mul(weight))
	}
}

// BestFixedPayoffs implements [game.RegretAccumulator], with a fixed choice for each type.
func (a *bayesianArena) BestFixedPayoffs() (payoffs []*tape.Value) {
	for i, set := range a.typeSets {
		payoffs = append(payoffs, set.Players.SumOverPlayers(a.averageOverTypes(i, a.payoffSums[i].Get().MaxComponent())))
	}
	return payoffs
}

// BuildResultTables implements [game.TableSource].
func (a *bayesianArena) BuildResultTables(profile []tape.Array) []game.Table {
	return a.game.BuildStrategyTables(tape.CopyRows(profile, 0))
}

// recordState records a call of fill, which sets the scenario in out[0], and then each group's hidden values and types.
func (a *bayesianArena) recordState(inputs []*tape.Value, fill func(round int, in, out []tape.Array) error) *drawnState {
	shapes := []tape.Shape{{Size: 1}}
	for _, crowd := range a.formulas.crowds {
		shapes = append(shapes, crowd.Shape(1), crowd.Shape(1))
	}
	outputs := a.formulas.batch.Apply(inputs, shapes, fill)
	state := &drawnState{scenario: outputs[0]}
	for pair := range slices.Chunk(outputs[1:], 2) {
		state.hidden, state.types = append(state.hidden, pair[0]), append(state.types, pair[1])
	}
	return state
}

// drawState records drawing the round's scenario, and then each player's own values.
func (a *bayesianArena) drawState() *drawnState {
	draws := []*tape.Value{a.formulas.batch.Draws("scenario", 1).Uniform()}
	for _, crowd := range a.formulas.crowds {
		draws = append(draws, crowd.Draws("type", 1).Uniform())
	}
	return a.recordState(draws, func(_ int, in, out []tape.Array) error {
		scenario := random.QuantileIndex(a.game.scenarios.Values, in[0].Data[0])
		out[0].Data[0] = float64(scenario)
		for i, conditional := range a.game.conditionals {
			typeCount := conditional.Extents[interim.TypeAxis]
			for player := range a.game.groups[i].Players {
				// The row extends over the hidden axis, which is the next slower one.
				probabilities := conditional.Row(interim.Index{interim.PlayerAxis: player, interim.ScenarioAxis: scenario})[:typeCount*conditional.Extents[interim.HiddenAxis]]
				drawn := random.QuantileIndex(probabilities, in[1+i].At(player, 0, 0))
				out[1+2*i].Data[player], out[2+2*i].Data[player] = float64(drawn/typeCount), float64(drawn%typeCount)
			}
		}
		return nil
	})
}

func (a *bayesianArena) DrawTypes() game.Profile {
	if a.draw == nil {
		a.draw = a.drawState()
	}
	return a.draw.types
}

func (a *bayesianArena) PlayDrawnTypes(choices game.Profile) (payoffs []*tape.Value) {
	a.DrawTypes()
	s := a.bindVariables(a.draw, choices)
	for _, p := range s.groups {
		payoffs = append(payoffs, s.recordNode(p.reward.payoff))
	}
	return payoffs
}

// bindVariables returns an evaluator in which the random variables have their values in state, and the actions
// those of choices.
func (a *bayesianArena) bindVariables(state *drawnState, choices game.Profile) *evaluator {
	s, groupCount := a.formulas.newEvaluator(nil), len(choices)
	var shapes []tape.Shape
	var variables []*interim.Variable
	for _, n := range a.game.variableNodes {
		shapes, variables = append(shapes, s.getShape(n)), append(variables, a.game.variables[n])
	}
	values := s.batch.Apply(slices.Concat(state.hidden, state.types, choices, []*tape.Value{state.scenario}), shapes, func(_ int, in, out []tape.Array) error {
		index := interim.Index{interim.ScenarioAxis: int(in[3*groupCount].Data[0])}
		for i, v := range variables {
			for player := range out[i].Players {
				if v.Group != symbolic.Shared {
					index[interim.PlayerAxis], index[interim.HiddenAxis] = player, int(in[v.Group].At(player, 0, 0))
					index[interim.TypeAxis], index[interim.ChoiceAxis] = int(in[groupCount+v.Group].At(player, 0, 0)), int(in[2*groupCount+v.Group].At(player, 0, 0))
				}
				out[i].Data[player] = v.Values.At(index)
			}
		}
		return nil
	})
	for i, n := range a.game.variableNodes {
		s.values[n] = values[i]
	}
	return s
}
