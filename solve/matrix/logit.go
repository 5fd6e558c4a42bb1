package matrix

import (
	"context"
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/internal/barrier"
)

// LogitPathTable names the table of the principal branch, which has a row for each point, player and action.
const LogitPathTable = "logit_path"

// maxScaledLambda limits lambda times the payoff range. Beyond it, the rounding of a payoff changes a logit response by
// more than 1e-4.
const maxScaledLambda = 1e12

// solveLogit returns the logit equilibrium at s.Lambda on the principal branch, with the branch as a table.
func (s *solver) solveLogit(ctx context.Context) (*solve.Solution, error) {
	payoffRange := s.arena.(game.Finite).PayoffRange()
	if err := s.validateLogitOptions(payoffRange); err != nil {
		return nil, err
	}
	points, hasBifurcation := barrier.TraceLogitPath(ctx, barrier.NewTableGame(s.table), s.Lambda)
	last := points[len(points)-1]
	// The divergence is rounded before the temperature multiplies it, so the temperature is capped where the
	// response is uniform to within rounding.
	temperature := 1 / max(s.Lambda, 1/(maxScaledLambda*max(payoffRange, 1)))
	s.temperatures = slices.Repeat([]float64{temperature}, len(last.Profile))
	s.gapTolerance += payoffRoundingError * temperature
	equilibrium, err := s.measureProfile(candidate{profile: last.Profile})
	if err != nil {
		return nil, err
	}
	equilibrium.Metrics = map[string]float64{game.NashGapMetric: s.meter.AppendMetrics(nil, 0)[slices.Index(s.meter.Names, game.NashGapMetric)]}
	if s.Lambda == 0 {
		equilibrium.Gap.Value = 0
	}
	found := &solve.Solution{Equilibrium: equilibrium, Lambda: new(s.Lambda), Tables: []game.Table{s.tabulateLogitPath(points)}}
	found.Reason = fmt.Sprintf("followed the principal branch of logit equilibria from uniform play to lambda %.6g", last.Lambda)
	if hasBifurcation && last.Lambda == s.Lambda {
		found.Reason += "; the branch splits, and this is the part that favours the first actions"
	}
	return s.setStatus(ctx, found, last.Lambda == s.Lambda), nil
}

func (s *solver) validateLogitOptions(payoffRange float64) error {
	_, actionCount := game.CountPlayersAndEntries(s.table.Groups())
	switch {
	case s.All:
		return game.NewInputError("", "--all lists Nash equilibria; with --concept qre leave it out, to get the principal branch")
	case !(s.Lambda >= 0):
		return game.NewInputError("", "lambda is %v, and must not be negative", s.Lambda)
	case !(s.Lambda*payoffRange <= maxScaledLambda):
		return game.NewInputError("", "lambda is %g, and the limit for payoffs with a range of %g is %g", s.Lambda, payoffRange, maxScaledLambda/payoffRange)
	case actionCount > maxPathActions:
		return game.NewInputError("", "the game has %d actions in all, and the limit for a logit equilibrium is %d", actionCount, maxPathActions)
	}
	return nil
}

func (s *solver) tabulateLogitPath(points []barrier.LogitPoint) game.Table {
	t := game.Table{Name: LogitPathTable, Columns: []string{"point", "lambda", "player", "action", "probability"}}
	for index, point := range points {
		for player, strategy := range point.Profile {
			for action, probability := range strategy {
				t.Rows = append(t.Rows, []any{index, point.Lambda, s.table.Players[player], s.table.Actions[player][action], probability})
			}
		}
	}
	return t
}
