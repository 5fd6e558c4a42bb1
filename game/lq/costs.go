package lq

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// readCosts completes the players of g with their costs of the inputs.
func (r *specValidator) readCosts(g *Game, specs []Player) {
	hasCrossTerms := false
	for i, p := range g.players {
		hasCrossTerms = hasCrossTerms || specs[i].N != nil || len(specs[i].R) > p.inputCount
	}
	if size := g.stateCount + g.inputCount; r.err == nil && hasCrossTerms && len(specs)*size*size > maxEntries {
		r.recordError("R", "with cross terms, players × (states + inputs)² is %d, and the limit is %d", len(specs)*size*size, maxEntries)
	}
	for i, p := range g.players {
		key := fmt.Sprintf("R[%d]", i)
		first, count := r.findInputRange(g, p, key, len(specs[i].R))
		inputCost := r.readSymmetricMatrix(key, specs[i].R, count)
		if r.err != nil {
			return
		}
		p.r = mat.DenseCopyOf(sliceBlock(inputCost, p.firstInput-first, p.firstInput-first, p.inputCount, p.inputCount))
		r.requireDefinite(key, "must be positive definite in the player's own inputs", p.r)
		if hasCrossTerms {
			size := g.stateCount + g.inputCount
			p.jointCost = mat.NewDense(size, size, nil)
			p.jointCost.Copy(p.q)
			sliceBlock(p.jointCost, g.stateCount+first, g.stateCount+first, count, count).Copy(inputCost)
			r.readStateInputCost(g, p, fmt.Sprintf("N[%d]", i), specs[i].N)
		}
		if r.err == nil && computeMinScaledEigenvalue(p.getCoupledCost()) < -definitenessTolerance {
			p.indefiniteScale = p.computeFirstStepScale(g)
		}
	}
}

// findInputRange returns the inputs that a cost matrix of p with columnCount columns refers to: its own, or all.
func (r *specValidator) findInputRange(g *Game, p *player, key string, columnCount int) (first, count int) {
	if columnCount == g.inputCount {
		return 0, g.inputCount
	}
	if columnCount != p.inputCount && len(g.players) > 1 {
		r.recordError(key, "has the size %d, and needs %d for the player's own inputs or %d for the inputs of all players", columnCount, p.inputCount, g.inputCount)
	}
	return p.firstInput, p.inputCount
}

// readStateInputCost adds N to p.jointCost. The number 0 stands for a zero matrix of any size.
func (r *specValidator) readStateInputCost(g *Game, p *player, key string, entries [][]float64) {
	if len(entries) == 0 || len(entries) == 1 && slices.Equal(entries[0], []float64{0}) {
		return
	}
	first, count := r.findInputRange(g, p, key, len(entries[0]))
	if n := r.readMatrix(key, entries, g.stateCount, count); r.err == nil {
		sliceBlock(p.jointCost, 0, g.stateCount+first, g.stateCount, count).Copy(n)
		sliceBlock(p.jointCost, g.stateCount+first, 0, count, g.stateCount).Copy(n.T())
	}
}

// getCoupledCost returns the part of the cost of a step that can involve other players: C if the game has cross terms,
// and otherwise Q.
func (p *player) getCoupledCost() *mat.Dense {
	if p.jointCost != nil {
		return p.jointCost
	}
	return p.q
}

// computeFirstStepScale returns the magnitude of the cost of the first step, with inputs as large as the state's change.
func (p *player) computeFirstStepScale(g *Game) float64 {
	gainScale := p.computeGainScale(1)
	return (mat.Norm(p.q, 2) + mat.Norm(p.r, 2)*gainScale*gainScale) * mat.Norm(g.startCovariance, 2)
}

// buildJointCost returns C in the cost zᵀCz of a step, where z is the state followed by all inputs.
func (g *Game) buildJointCost(p *player) *mat.Dense {
	if p.jointCost != nil {
		return p.jointCost
	}
	size, first := g.stateCount+g.inputCount, g.stateCount+p.firstInput
	cost := mat.NewDense(size, size, nil)
	cost.Copy(p.q)
	sliceBlock(cost, first, first, p.inputCount, p.inputCount).Copy(p.r)
	return cost
}

// sumJointCosts returns the sum over the players of C.
func (g *Game) sumJointCosts() *mat.Dense {
	total := mat.NewDense(g.stateCount+g.inputCount, g.stateCount+g.inputCount, nil)
	for _, p := range g.players {
		total.Add(total, g.buildJointCost(p))
	}
	return total
}

// joinInputMatrices returns the matrices B of all players, side by side.
func (g *Game) joinInputMatrices() *mat.Dense {
	b := mat.NewDense(g.stateCount, g.inputCount, nil)
	for _, p := range g.players {
		sliceBlock(b, 0, p.firstInput, g.stateCount, p.inputCount).Copy(p.b)
	}
	return b
}

// sliceBlock returns a view of m with rowCount rows and columnCount columns, from the entry (row, column).
func sliceBlock(m *mat.Dense, row, column, rowCount, columnCount int) *mat.Dense {
	return m.Slice(row, row+rowCount, column, column+columnCount).(*mat.Dense)
}
