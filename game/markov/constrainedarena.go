package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// constrainedArena plays the game as if it had no constraints, and measures it with them.
type constrainedArena struct {
	game.ModelArena
	base      *arena
	game      *Constrained
	evaluator *ConstrainedEvaluator
}

// Open implements [game.Game].
func (c *Constrained) Open(b *tape.Batch) (game.Arena, error) {
	base := c.newArena(b)
	return &constrainedArena{ModelArena: base.selectImplementation(), base: base, game: c, evaluator: c.NewConstrainedEvaluator()}, nil
}

// LaneSelection implements [game.LaneSkipper].
func (a *constrainedArena) LaneSelection() *game.LaneSelection { return a.base.selection }

// DescribeCoupling implements [game.Coupled].
func (a *constrainedArena) DescribeCoupling() game.Coupling { return a.game.coupling }

// NewOwnModel implements [game.Coupled].
func (a *constrainedArena) NewOwnModel(player int) game.OwnModel { return a.game.newOwnModel(player) }

// ConstraintArena implements [game.Coupled]. Its episodes are those of a, since they have the same draws.
func (a *constrainedArena) ConstraintArena(constraint int) game.ModelArena {
	changed := *a.base
	changed.Evaluator = a.game.BuildConstraintGame(constraint).NewEvaluator()
	return changed.selectImplementation()
}

// RecordCouplingExcess implements [game.Coupled].
func (a *constrainedArena) RecordCouplingExcess(policies game.Profile) *tape.Value {
	return a.base.applyPerReplicate(policies, nil, []tape.Shape{{Size: len(a.game.values)}}, func(_, r int, _, out []tape.Array) {
		out[0].WritePlayer(a.evaluator.ComputeExcess(a.base.profile), 0, r)
	})[0]
}

// RecordOwnModel implements [game.Coupled].
func (a *constrainedArena) RecordOwnModel(policies game.Profile, player int) (rewards, rest *tape.Value) {
	m, size := a.evaluator.models[player], a.game.PolicySize(player)
	outputs := a.base.applyPerReplicate(policies, nil, []tape.Shape{{Size: size}, {Size: m.StatisticCount() - size}}, func(_, r int, _, out []tape.Array) {
		statistics := m.computeStatistics(a.base.profile)
		out[0].WritePlayer(statistics[:size], 0, r)
		out[1].WritePlayer(statistics[size:], 0, r)
	})
	return outputs[0], outputs[1]
}

// EvaluateGap implements [game.GapEvaluator].
func (a *constrainedArena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	outputs := a.base.applyPerReplicate(profile, nil, slices.Repeat([]tape.Shape{{Size: 1}}, 3), func(_, r int, _, out []tape.Array) {
		v := a.evaluator.Evaluate(a.base.profile)
		out[0].Data[r], out[1].Data[r], out[2].Data[r] = v.Gap, floats.Sum(v.Payoffs), v.Violation
	})
	return game.Gap{Value: outputs[0], Measure: "nash", Kind: game.Exact}, []game.Metric{{Name: game.WelfareMetric, Value: outputs[1]}, {Name: game.ViolationMetric, Value: outputs[2]}}
}

// ComputeBestResponse implements [game.BestResponder], by the best feasible deviations.
func (a *constrainedArena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	return a.base.recordBestResponses(profile, func() (responses [][]float64, gains []float64) {
		v := a.evaluator.Evaluate(a.base.profile)
		return v.deviations, v.gains
	})
}

// BuildResultTables implements [game.TableSource].
func (a *constrainedArena) BuildResultTables(profile []tape.Array) []game.Table {
	policies := tape.CopyRows(profile, 0)
	return a.evaluator.BuildTables(policies, a.evaluator.Evaluate(policies))
}
