package lq

import (
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
)

// NewPlannerGame returns the game of one player who controls every input, observes the full state and pays every
// cost. attainable reports whether the players observe enough to reproduce its gain. The error says why there is no
// such game.
func (g *Game) NewPlannerGame() (planner *Game, attainable bool, err error) {
	n, inputs := g.stateCount, g.inputCount
	if inputs > maxStates {
		return nil, false, game.NewInputError("", "the players have too many inputs for one regulator")
	}
	total := g.sumJointCosts()
	regulator := Player{B: listRows(g.joinInputMatrices()), Q: listRows(sliceBlock(total, 0, 0, n, n)), R: listRows(sliceBlock(total, n, n, inputs, inputs))}
	if g.hasCrossTerms() {
		regulator.N = listRows(sliceBlock(total, 0, n, n, inputs))
	}
	if planner, err = New(Spec{A: listRows(g.a), StartCovariance: listRows(g.startCovariance), Players: []Player{regulator}}); err != nil {
		return nil, false, game.NewInputError("", "the total cost is not positive definite in the inputs")
	}
	return planner, g.isFullyObserved(), nil
}

func listRows(m *mat.Dense) (rows [][]float64) {
	for i := range m.RawMatrix().Rows {
		rows = append(rows, m.RawRowView(i))
	}
	return rows
}
