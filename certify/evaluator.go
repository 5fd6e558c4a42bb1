package certify

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A deviationEvaluator computes each player's reward at a trial action, if it alone deviates to it.
//
// Shared constraints enter as an augmented Lagrangian, with prices of each player's own. This merit
// is no less than the reward wherever they hold, so what bounds it bounds the gain.
type deviationEvaluator struct {
	game.Group
	set    *space.Set
	actual *tape.Value

	trial                        *tape.Var
	reward, merit, meritGradient *tape.Var // at the trial action
	branchHash                   *tape.Var // nil unless the reward may jump

	constraintCount      int
	excess, actualExcess *tape.Var // at the trial action, and at the actual one
	prices, penalty      *tape.Var

	// An evaluation is the mean of sampleCount samples. Players who cannot deviate in parallel take turns.
	sampleCount, turnCount int
	isTooLarge             bool // more than maxSequentialPlayers would take turns, so only the tangent is used
	passIndex              *tape.Var
	evaluation             *tape.Program
}

// maxSequentialPlayers is the size of the largest family whose players are searched for in turn.
const maxSequentialPlayers = 2000

func newDeviationEvaluator(g game.Group, group int, arena game.Arena, actual game.Profile) *deviationEvaluator {
	set := arena.Sets()[group]
	b, crowd := set.Crowd.Batch(), set.Crowd
	zero := b.Number(0)
	p := &deviationEvaluator{
		Group: g, set: set, actual: actual[group], constraintCount: len(listSharedConstraints(arena)), sampleCount: 1, turnCount: 1,
		trial: set.Var(zero), reward: crowd.Var(1, zero), merit: crowd.Var(1, zero), meritGradient: set.Var(zero), passIndex: b.Var(1, zero),
	}
	if m := p.constraintCount; m > 0 {
		p.excess, p.actualExcess, p.prices, p.penalty = crowd.Var(m, zero), crowd.Var(m, zero), crowd.Var(m, zero), crowd.Var(m, b.Number(1))
	}
	if _, hashes := arena.(game.BranchHasher); hashes && g.Curvature == game.Unknown && game.MayBeDiscontinuous(arena) {
		p.branchHash = crowd.Var(1, zero)
	}
	if sampler, ok := arena.(game.ExpectationSampler); ok {
		p.sampleCount = sampler.SampleCount()
	}
	if !p.isLinear() { // a linear reward needs no trial action
		p.turnCount = g.Players
		if deviator, ok := arena.(game.Deviator); ok {
			if isolated := deviator.IsolateDeviations(group, actual); isolated != nil {
				arena, p.turnCount = isolated, 1
			}
		}
	}
	if p.turnCount > maxSequentialPlayers {
		p.isTooLarge, p.turnCount, p.constraintCount = true, 1, 0
	}
	p.evaluation = b.Record(func() { p.recordEvaluation(arena, group, actual) })
	return p
}

// isLinear reports whether the gradient at the actual profile determines the gain.
func (p *deviationEvaluator) isLinear() bool {
	return p.Curvature == game.Linear && p.constraintCount == 0
}

func (p *deviationEvaluator) recordEvaluation(arena game.Arena, group int, actual game.Profile) {
	b, profile := p.set.Crowd.Batch(), slices.Clone(actual)
	moves, sample := b.Number(1), b.Number(0)
	if p.sampleCount*p.turnCount > 1 {
		turn := p.passIndex.Get().Plus(0.5).Times(1 / float64(p.sampleCount)).Floor()
		if sample = p.passIndex.Get().Sub(turn.Times(float64(p.sampleCount))); p.turnCount > 1 {
			moves = p.set.Crowd.Table(1, func(player, _ int) float64 { return float64(player) }).Equal(turn)
		}
	}
	profile[group] = tape.Where(moves, p.trial.Get(), p.actual)
	reply := game.RecordExpectedReplies(arena, profile, sample)[group]
	p.recordBranchHash(arena, group, profile, moves)
	merit, slope := reply.Payoff, reply.Gradient
	if constrained, _ := arena.(game.Constrained); p.constraintCount > 0 {
		excess := constrained.ConstraintExcess(profile)
		p.excess.SetWhere(moves, excess)
		prices := p.recordPrices(excess)
		merit = merit.Sub(prices.Square().Sub(p.prices.Get().Square()).Div(p.penalty.Get()).SumComponents().Times(0.5))
		if p.turnCount > 1 {
			prices = p.set.Crowd.SumOverPlayers(tape.Where(moves, prices, b.Number(0)))
		}
		slope = slope.Sub(constrained.ChargeConstraintPrices(profile, prices)[group].Gradient)
	}
	for i, term := range []*tape.Value{reply.Payoff, merit, slope} {
		mean := []*tape.Var{p.reward, p.merit, p.meritGradient}[i]
		mean.SetWhere(moves, tape.Where(sample, mean.Get(), b.Number(0)).Add(term.Times(1/float64(p.sampleCount))))
	}
}

func (p *deviationEvaluator) recordPrices(excess *tape.Value) *tape.Value {
	return p.prices.Get().Add(p.penalty.Get().Mul(p.recordAddedExcess(excess))).MaxScalar(0)
}

// recordAddedExcess records excess minus the violation at the actual profile.
func (p *deviationEvaluator) recordAddedExcess(excess *tape.Value) *tape.Value {
	return excess.Sub(p.actualExcess.Get().MaxScalar(0))
}

func (p *deviationEvaluator) evaluateTrial(round int) error {
	passCount := p.sampleCount * p.turnCount
	for pass := range passCount {
		if passCount > 1 {
			p.passIndex.Fill(float64(pass))
		}
		if err := p.evaluation.Run(round, 1); err != nil {
			return err
		}
	}
	return nil
}
