package exact

import (
	"context"
	"math/big"
	"slices"
)

// A tableau is a basis of the polytope {x ≥ 0 : Ax ≤ 1}. Its row i says
//
//	denominator·(basic variable i) + Σⱼ entry(i, j)·(nonbasic variable j) = entry(i, last),
//
// and its last row has the same form for an objective to maximise. Variables are identified by label.
type tableau struct {
	integerMatrix
	basic, nonbasic []int
	position        []int // by label: a basic variable's row, or the complement of a nonbasic one's column
	// order lists the variables whose bounds are perturbed by ε, ε², and so on, so that no two rows tie. Each
	// vertex of the original polytope is the limit of vertices of the perturbed one.
	order []int
}

// indexLabels sets position and order from basic and nonbasic, given the number of labels.
func (t *tableau) indexLabels(labels int) {
	t.position, t.order = make([]int, labels), slices.Clone(t.basic)
	for i, label := range t.basic {
		t.position[label] = i
	}
	for j, label := range t.nonbasic {
		t.position[label] = ^j
	}
}

func (t *tableau) constantIndex(row int) int     { return t.cellIndex(row, len(t.nonbasic)) }
func (t *tableau) objectiveIndex(column int) int { return t.cellIndex(len(t.basic), column) }

// setToPivotOf sets t to the tableau from after the variable of column enters and that of row leaves.
func (t *tableau) setToPivotOf(from *tableau, row, column int) {
	t.pivotFrom(&from.integerMatrix, row, column)
	t.basic, t.nonbasic = append(t.basic[:0], from.basic...), append(t.nonbasic[:0], from.nonbasic...)
	t.position, t.order = append(t.position[:0], from.position...), from.order
	t.basic[row], t.nonbasic[column] = t.nonbasic[column], t.basic[row]
	t.position[t.basic[row]], t.position[t.nonbasic[column]] = row, ^column
}

// findLeavingRow returns the row whose variable first reaches zero as that of column increases.
func (t *tableau) findLeavingRow(column int) int {
	first := -1
	for i := range t.basic {
		if t.cellSign(t.cellIndex(i, column)) > 0 && (first < 0 || t.hasSmallerRatio(i, first, column)) {
			first = i
		}
	}
	return first
}

// hasSmallerRatio is the lexicographic ratio test between two rows.
func (t *tableau) hasSmallerRatio(i, k, column int) bool {
	rate, otherRate := t.cellIndex(i, column), t.cellIndex(k, column)
	sign := t.compareProducts(t.constantIndex(i), otherRate, t.constantIndex(k), rate)
	for next := 0; sign == 0; next++ {
		switch position := t.position[t.order[next]]; {
		case position < 0:
			sign = t.compareProducts(t.cellIndex(i, ^position), otherRate, t.cellIndex(k, ^position), rate)
		case position == i || position == k:
			return position == k
		}
	}
	return sign < 0
}

// maximiseObjective returns an optimal basis. It overwrites t.
func (t *tableau) maximiseObjective(ctx context.Context) (*tableau, error) {
	for buffer := new(tableau); ctx.Err() == nil; t, buffer = buffer, t {
		steepest, one := -1, t.denominatorIndex()
		for j := range t.nonbasic {
			if t.cellSign(t.objectiveIndex(j)) < 0 && (steepest < 0 || t.compareProducts(t.objectiveIndex(j), one, t.objectiveIndex(steepest), one) < 0) {
				steepest = j
			}
		}
		if steepest < 0 {
			return t, nil
		}
		buffer.setToPivotOf(t, t.findLeavingRow(steepest), steepest)
	}
	return nil, ctx.Err()
}

// buildOptimalFace returns the face on which the objective of the optimal tableau t is constant. The new objective
// has this basis as its unique optimum, as reverse search requires.
func (t *tableau) buildOptimalFace() *tableau {
	face := &tableau{basic: t.basic}
	var kept []int
	for j, label := range t.nonbasic {
		if t.cellSign(t.objectiveIndex(j)) == 0 {
			kept, face.nonbasic = append(kept, j), append(face.nonbasic, label)
		}
	}
	kept = append(kept, len(t.nonbasic))
	face.integerMatrix = newIntegerMatrix(t.rows, len(kept), func(i, j int) *big.Int {
		if i == len(t.basic) && j < len(face.nonbasic) {
			return t.getCell(t.denominatorIndex())
		}
		return t.getCell(t.cellIndex(i, kept[j]))
	})
	face.setCell(face.denominatorIndex(), t.getCell(t.denominatorIndex()))
	face.indexLabels(len(t.position))
	return face
}

// markPositiveVariables marks the positive variables by label, and reports in simple whether all basic variables
// are positive.
func (t *tableau) markPositiveVariables() (marks []byte, simple bool) {
	marks, simple = make([]byte, len(t.position)), true
	for i, label := range t.basic {
		marks[label] = byte(t.cellSign(t.constantIndex(i)))
		simple = simple && marks[label] == 1
	}
	return marks, simple
}

// extractDistribution returns the values of the variables in labels, divided by their sum, which must be positive.
func (t *tableau) extractDistribution(labels []int) []*big.Rat {
	weights, total := make([]*big.Int, len(labels)), new(big.Int)
	for i, label := range labels {
		weights[i] = new(big.Int)
		if row := slices.Index(t.basic, label); row >= 0 {
			weights[i] = t.getCell(t.constantIndex(row))
		}
		total.Add(total, weights[i])
	}
	probabilities := make([]*big.Rat, len(weights))
	for i, weight := range weights {
		probabilities[i] = new(big.Rat).SetFrac(weight, total)
	}
	return probabilities
}
