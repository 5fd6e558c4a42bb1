package tree

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/numeric/sparselu"
)

// system holds the equilibrium conditions of the sequence form. For each sequence s of an infoset I,
//
//	utility(s) + Σ value(infosets that follow s) + slack(s) = value(I)
//	Σ plan(sequences of I) = plan(parent of I)
//	plan(s) × slack(s) = 0, with neither negative
//
// The interior-point methods replace the 0 by positive targets, whose sum then bounds the sum of the players' gains.
//
// A vector has, for each infoset with several actions, an index for each sequence and then one for the infoset. A
// point has the plans and values there. A step has the relative changes of the plans, and the changes of the values.
type system struct {
	infosets  []infosetIndices // each after the one that it follows
	indices   [][]int32        // by player and packed sequence; noIndex for the empty sequence
	sequences []int32          // the indices of all sequences
	terms     []utilityTerm
	// isLinearProgram is true of a constant-sum game of two players, the second of which starts at secondPlayerIndex.
	isLinearProgram   bool
	secondPlayerIndex int32

	pattern []sparselu.Entry // first those of the terms, and then those of the infosets
	lu      *sparselu.Solver

	// These belong to the last call of linearize.
	matrix, residuals, rowScales []float64
}

const noIndex = -1

// infosetIndices says that an infoset's sequences have the indices from first to before value.
type infosetIndices struct{ first, value, parent int32 }

// A utilityTerm is a terminal node's part in the utility of one player's sequence: weight times the other players'
// plans, which are the columns of its entries of the pattern.
type utilityTerm struct {
	row, entryCount int32
	weight          float64
}

// newSystem returns nil if a factorization would take more than maxWork multiplications, or if ctx ends.
func newSystem(ctx context.Context, g *extensive.Game, maxWork float64) *system {
	const maxEntries = 1 << 26 // of the pattern, at 28 bytes each
	playerCount := len(g.Players)
	if g.TerminalCount()*playerCount*(playerCount-1) > maxEntries {
		return nil
	}
	s, blockStarts := &system{isLinearProgram: playerCount == 2 && g.IsConstantSum()}, []int32{0}
	for player := range playerCount {
		t := g.Treeplex(player)
		indices := slices.Repeat([]int32{noIndex}, t.PackedSize())
		for infoset, parent := range t.Parents {
			sequences, first := t.Sequences[t.Offsets[infoset]:t.Offsets[infoset+1]], blockStarts[len(blockStarts)-1]
			if len(sequences) == 1 {
				continue
			}
			for action, sequence := range sequences {
				indices[sequence], s.sequences = first+int32(action), append(s.sequences, first+int32(action))
			}
			value := first + int32(len(sequences))
			s.infosets, blockStarts = append(s.infosets, infosetIndices{first, value, indices[t.FindSequence(parent)]}), append(blockStarts, value+1)
		}
		if s.indices = append(s.indices, indices); player == 0 {
			s.secondPlayerIndex = blockStarts[len(blockStarts)-1]
		}
	}
	s.listTerms(g)
	for _, infoset := range s.infosets {
		for k := infoset.first; k < infoset.value; k++ {
			s.pattern = append(s.pattern, sparselu.Entry{Row: k, Column: k}, sparselu.Entry{Row: k, Column: infoset.value}, sparselu.Entry{Row: infoset.value, Column: k})
		}
		if infoset.parent != noIndex {
			s.pattern = append(s.pattern, sparselu.Entry{Row: infoset.parent, Column: infoset.value}, sparselu.Entry{Row: infoset.value, Column: infoset.parent})
		}
	}
	if s.lu = sparselu.New(ctx, blockStarts, s.pattern, maxWork); s.lu == nil {
		return nil
	}
	size := blockStarts[len(blockStarts)-1]
	s.matrix, s.residuals, s.rowScales = make([]float64, len(s.pattern)), make([]float64, size), make([]float64, size)
	return s
}

// listTerms sets s.terms, with each player's payoffs scaled to a range of 1 that contains 0.
func (s *system) listTerms(g *extensive.Game) {
	playerCount := len(g.Players)
	offsets, ranges := make([]float64, playerCount), make([]float64, playerCount)
	for player := range playerCount {
		low, high := g.PayoffBounds(player)
		offsets[player], ranges[player] = min(max(0, low), high), high-low
	}
	s.terms = make([]utilityTerm, 0, playerCount*g.TerminalCount())
	s.pattern = make([]sparselu.Entry, 0, playerCount*(playerCount-1)*g.TerminalCount()+3*len(s.sequences)+2*len(s.infosets))
	for t := range g.Terminals {
		for player, payoff := range t.Payoffs {
			row, entryCount := s.indices[player][t.Sequences[player]], len(s.pattern)
			if row == noIndex || payoff == offsets[player] {
				continue
			}
			for other, sequence := range t.Sequences {
				if column := s.indices[other][sequence]; other != player && column != noIndex {
					s.pattern = append(s.pattern, sparselu.Entry{Row: row, Column: column})
				}
			}
			s.terms = append(s.terms, utilityTerm{row, int32(len(s.pattern) - entryCount), t.Probability * (payoff - offsets[player]) / ranges[player]})
		}
	}
}

func (s *system) newVector() []float64 { return make([]float64, len(s.residuals)) }

func getParentPlan(point []float64, infoset infosetIndices) float64 {
	if infoset.parent == noIndex {
		return 1
	}
	return point[infoset.parent]
}

// computeUniformPlans returns the plans of uniform play. As weights, they keep the centre from favouring the actions
// that have large subtrees, which saves a third of the iterations in an unbalanced tree.
func (s *system) computeUniformPlans() []float64 {
	const minPlan = 1e-9 // bounds the range of the weights in a deep tree
	plans := s.newVector()
	for _, infoset := range s.infosets {
		for k := infoset.first; k < infoset.value; k++ {
			plans[k] = max(getParentPlan(plans, infoset)/float64(infoset.value-infoset.first), minPlan)
		}
	}
	return plans
}

// computeCentre returns the point at which plan × slack = barrier × weight if all utilities are 0. Each action's
// probability there is proportional to the total weight of its subtree.
func (s *system) computeCentre(weights []float64, barrier float64) []float64 {
	totals, point := slices.Clone(weights), s.newVector()
	for _, infoset := range slices.Backward(s.infosets) {
		totals[infoset.value] = 0
		for k := infoset.first; k < infoset.value; k++ {
			totals[infoset.value] += totals[k]
		}
		if infoset.parent != noIndex {
			totals[infoset.parent] += totals[infoset.value]
		}
	}
	for _, infoset := range s.infosets {
		parentPlan := getParentPlan(point, infoset)
		for k := infoset.first; k < infoset.value; k++ {
			point[k] = parentPlan * totals[k] / totals[infoset.value]
		}
		point[infoset.value] = barrier * totals[infoset.value] / parentPlan
	}
	return point
}

// computeSlacks returns the slacks at which plan × slack = barrier × weight.
func (s *system) computeSlacks(point, weights []float64, barrier float64) []float64 {
	slacks := s.newVector()
	for _, k := range s.sequences {
		slacks[k] = barrier * weights[k] / point[k]
	}
	return slacks
}

// linearize builds and factorizes the Newton system at point and slacks, and reports whether it is regular.
func (s *system) linearize(ctx context.Context, point, slacks []float64) bool {
	for _, k := range s.sequences {
		s.rowScales[k] = 1
		if slacks[k] > 1 {
			s.rowScales[k] = 1 / slacks[k]
		}
	}
	matrix := s.matrix[:s.computeUtilities(point)]
	for _, infoset := range s.infosets {
		parentPlan := getParentPlan(point, infoset)
		s.rowScales[infoset.value], s.residuals[infoset.value] = 1/parentPlan, parentPlan
		for k := infoset.first; k < infoset.value; k++ {
			s.residuals[k] -= point[infoset.value]
			s.residuals[infoset.value] -= point[k]
			matrix = append(matrix, slacks[k]*s.rowScales[k], s.rowScales[k], point[k]/parentPlan)
		}
		if infoset.parent != noIndex {
			s.residuals[infoset.parent] += point[infoset.value]
			matrix = append(matrix, -s.rowScales[infoset.parent], -1)
		}
	}
	return s.lu.Factorize(ctx, matrix)
}

// computeUtilities sets s.residuals to the utilities at point, and the terms' entries of s.matrix, whose number it
// returns. A term is linear in each plan, so it equals its derivative by that plan's relative change.
func (s *system) computeUtilities(point []float64) (entryCount int) {
	clear(s.residuals)
	for _, term := range s.terms {
		utility, end := term.weight, entryCount+int(term.entryCount)
		for _, entry := range s.pattern[entryCount:end] {
			utility *= point[entry.Column]
		}
		for s.residuals[term.row] += utility; entryCount < end; entryCount++ {
			s.matrix[entryCount] = -utility * s.rowScales[term.row]
		}
	}
	return entryCount
}

// solveStep sets step to Newton's step for the equations with residualWeight times the residuals. shifts has the target
// of each plan × slack, divided by the plan. It reports whether the step is finite.
func (s *system) solveStep(step, shifts []float64, residualWeight float64) bool {
	for k, residual := range s.residuals {
		step[k] = (residualWeight*residual + shifts[k]) * s.rowScales[k]
	}
	s.lu.Solve(step)
	return !slices.ContainsFunc(step, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
}
