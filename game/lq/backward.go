package lq

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/tape"
)

// ListFiniteHorizonGains yields the first-step gains of the equilibrium of the game that ends after 1, 2, 4, … steps,
// by backward induction. It skips those that do not stabilise the system, and stops when the gains no longer change.
// Where a player does not observe every state, it drops those columns.
func (g *Game) ListFiniteHorizonGains() iter.Seq[[][]float64] {
	const maxHorizon, operationBudget, tolerance = 1 << 14, 1 << 31, 1e-12
	size := g.stateCount + g.inputCount
	return func(yield func([][]float64) bool) {
		b, previous, values := g.joinInputMatrices(), &mat.Dense{}, make([]*mat.Dense, len(g.players))
		for i := range values {
			values[i] = mat.NewDense(g.stateCount, g.stateCount, nil)
		}
		for horizon := 1; horizon <= min(maxHorizon, operationBudget/(len(g.players)*size*size*size)); horizon++ {
			joint, isSolved := g.solveStageGame(b, values)
			if !isSolved {
				return
			}
			if horizon&(horizon-1) != 0 {
				continue
			}
			gains := g.splitGainByPlayer(joint, func(*player) float64 { return 1 })
			if g.SpectralRadius(gains) < 1 && !yield(gains) || horizon > g.stateCount && mat.EqualApprox(joint, previous, tolerance*mat.Norm(joint, 1)) {
				return
			}
			previous = joint
		}
	}
}

// solveStageGame returns the equilibrium gains of one step, given each player's matrix P of the next state in values,
// and replaces values by those of this step. b has the matrices B of all players.
func (g *Game) solveStageGame(b *mat.Dense, values []*mat.Dense) (joint *mat.Dense, isSolved bool) {
	n, inputs := g.stateCount, g.inputCount
	var dynamics, closed, stateAndInputs mat.Dense
	dynamics.Augment(g.a, b)
	conditions, costs := mat.NewDense(inputs, n+inputs, nil), make([]mat.Dense, len(values))
	for i, p := range g.players {
		costs[i].Product(dynamics.T(), values[i], &dynamics)
		costs[i].Add(&costs[i], g.buildJointCost(p))
		sliceBlock(conditions, p.firstInput, 0, p.inputCount, n+inputs).Copy(sliceBlock(&costs[i], n+p.firstInput, 0, p.inputCount, n+inputs))
	}
	joint = &mat.Dense{}
	if !(mat.Norm(conditions, 1) < maxEigenNorm) || joint.Solve(sliceBlock(conditions, 0, n, inputs, inputs), sliceBlock(conditions, 0, 0, inputs, n)) != nil {
		return nil, false
	}
	closed.Scale(-1, joint)
	stateAndInputs.Stack(newIdentity(n), &closed)
	for i := range values {
		values[i].Product(stateAndInputs.T(), &costs[i], &stateAndInputs)
	}
	return joint, true
}

// findGainsWithFiniteGap returns the nominal gains if every player's cost has a minimum against them. Otherwise a
// learner would drive the system to instability, so it returns the first finite-horizon gains that pass that test,
// or the nominal gains if none does.
func (g *Game) findGainsWithFiniteGap() [][]float64 {
	f, _ := field.Open(g, 0, 1, 1) // opening this game cannot fail
	defer f.Close()
	a := f.Arena.(*arena)
	gap := a.batch.Var(1, a.batch.Number(math.Inf(1)))
	program := a.batch.Record(func() {
		measured, _ := a.EvaluateGap(f.LoadProfile(f.NewVector()))
		gap.Set(measured.Value)
	})
	hasFiniteGap := func(gains [][]float64) bool {
		f.LoadProfile(f.Flatten(gains))
		return program.Run(1, 1) == nil && tape.IsFinite(gap.Array().At(0, 0, 0))
	}
	if !hasFiniteGap(g.nominalGains) {
		for gains := range g.ListFiniteHorizonGains() {
			if hasFiniteGap(gains) {
				return gains
			}
		}
	}
	return g.nominalGains
}
