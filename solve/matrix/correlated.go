package matrix

import (
	"context"
	"math/big"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/lp"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix/internal/exact"
)

// solveCorrelated returns the best and the worst joint distributions by welfare.
func (s *solver) solveCorrelated(ctx context.Context) (*solve.Solution, error) {
	constraints, err := newIncentiveMatrix(s.table, s.Concept)
	if err != nil {
		return nil, err
	}
	found, finished := &solve.Solution{Reason: "found the best and the worst by welfare with the simplex method"}, true
	for i, name := range []string{"best", "worst"} {
		e, optimal, err := s.optimiseWelfare(ctx, constraints, 1-2*i)
		if err != nil {
			return nil, err
		}
		e.Name = name
		found.Equilibria, finished = append(found.Equilibria, e), finished && optimal
	}
	found.Equilibrium, found.Tables = found.Equilibria[0], []game.Table{buildJointTable(s.table.Players, found.Equilibria)}
	s.setStatus(ctx, found, finished)
	found.Equilibria = slices.DeleteFunc(found.Equilibria, func(e solve.Equilibrium) bool { return !(e.Gap.Value <= max(s.Until, s.gapTolerance)) })
	return found, nil
}

// optimiseWelfare maximises sign times the welfare.
//
// In a game with near ties, the equilibrium polytope can be so thin that rounding makes it infeasible. The
// constraints are then relaxed within the target gap, and finally solved exactly or, if there are too many for
// that, relaxed further.
func (s *solver) optimiseWelfare(ctx context.Context, m *incentiveMatrix, sign int) (best solve.Equilibrium, optimal bool, err error) {
	relaxed := func(slack float64) func() (candidate, bool) {
		return func() (candidate, bool) { return m.solveRelaxedProgram(ctx, sign, slack) }
	}
	exactMethod := func() (candidate, bool) { return m.solveExactProgram(ctx, sign) }
	// These slacks keep the gap within the default target, relativeGapTolerance.
	attempts := []func() (candidate, bool){relaxed(0), relaxed(2e-11), relaxed(1e-10), relaxed(4e-10)}
	const (
		smallTableauEntries    = 1 << 10 // up to which exact arithmetic takes negligible time
		maxExactTableauEntries = 1 << 15 // up to which it takes seconds
	)
	if rows, columns := m.Size(); rows*columns <= smallTableauEntries {
		attempts = slices.Insert(attempts, 0, exactMethod)
	} else if rows*columns <= maxExactTableauEntries {
		attempts = append(attempts, exactMethod)
	} else {
		attempts = append(attempts, relaxed(1e-8), relaxed(1e-6)) // these miss the default target
	}
	for i, attempt := range attempts {
		c, finished := attempt()
		e, err := s.measureJoint(c, s.Concept)
		if err != nil || finished && e.Gap.Value <= max(s.Until, s.gapTolerance) {
			return e, finished, err
		}
		if i == 0 || e.Gap.Value < best.Gap.Value {
			best, optimal = e, finished
		}
		if isCancelled(ctx) {
			break
		}
	}
	return best, optimal, nil
}

// solveRelaxedProgram allows each player to gain slack times its payoff scale, and reports whether it reached an
// optimum.
func (m *incentiveMatrix) solveRelaxedProgram(ctx context.Context, sign int, slack float64) (candidate, bool) {
	// With a non-positive objective the initial basis is dual feasible, so it lacks only primal feasibility.
	_, profiles := m.Size()
	welfare := make([]float64, profiles)
	for _, payoffs := range m.table.Payoffs {
		for profile, payoff := range payoffs {
			welfare[profile] += float64(sign) * (payoff - payoffs[0])
		}
	}
	f64.AddScalar(welfare, welfare, -f64.Max(welfare))
	f64.Scale(welfare, welfare, 1/max(f64.MaxAbs(welfare), minScale))

	var rows []lp.Range
	for _, d := range m.players {
		rows = append(rows, slices.Repeat([]lp.Range{lp.AtMost(slack / float64(d.rowCount/d.size))}, d.rowCount)...)
	}
	const minTolerance, slackPerTolerance = 1e-11, 100 // the solver's tolerance stays well below the slack
	vertex, err := lp.Problem{
		Matrix: m, Objective: welfare, Tolerance: max(minTolerance, slack/slackPerTolerance),
		Columns: slices.Repeat([]lp.Range{lp.AtLeast(0)}, profiles), Rows: append(rows, lp.Range{Low: 1, High: 1}),
	}.Solve(ctx)
	return candidate{profile: [][]float64{normaliseWeights(vertex.X)}}, err == nil
}

func (m *incentiveMatrix) solveExactProgram(ctx context.Context, sign int) (candidate, bool) {
	welfare := make([]*big.Rat, len(m.table.Payoffs[0]))
	for profile := range welfare {
		total := new(big.Rat)
		for player := range m.table.Players {
			total.Add(total, m.table.ExactPayoff(player, profile))
		}
		welfare[profile] = total.Mul(total, big.NewRat(int64(sign), 1))
	}
	joint, err := exact.MaximiseOverDistributions(ctx, welfare, m.buildExactRows())
	if err != nil {
		return candidate{profile: [][]float64{newUniformStrategy(len(welfare))}}, false
	}
	return newExactCandidate(joint), true
}

func buildJointTable(players []string, equilibria []solve.Equilibrium) game.Table {
	t := game.Table{Name: "joint", Columns: slices.Concat([]string{"equilibrium"}, players, []string{"probability"}), IsAnswer: true}
	for _, e := range equilibria {
		for _, outcome := range e.Joint {
			row := []any{e.Name}
			for _, choice := range outcome.Choices {
				row = append(row, choice)
			}
			t.Rows = append(t.Rows, append(row, outcome.Probability))
		}
	}
	return t
}
