package continuous

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
)

func (s *solver) buildSolution(ctx context.Context, unique bool) (*solve.Solution, error) {
	slices.SortStableFunc(s.candidates, s.compareCandidates)
	best := s.candidates[0]
	if !s.IsFeasible(best.gradient) {
		clear(best.z[s.ActionCount:]) // the prices have grown without bound
		var err error
		if best.Gap, err = best.Gap.AddViolation(s.Arena, best.gradient[s.ActionCount:]); err != nil {
			return nil, err
		}
	}
	solution := &solve.Solution{Equilibrium: s.buildEquilibrium(best), Status: certify.Stalled}
	switch {
	case best.isAccepted:
		solution.Status, solution.Reason = certify.Converged, fmt.Sprintf("%s reached a gap of %.2g", best.method, best.Gap.Value)
		if game.HasRandomDiscontinuity(s.game) && s.Until == 0 {
			solution.Reason += ", which is within the sampling error of the expected rewards"
		}
	case !s.IsFeasible(best.gradient):
		solution.Reason = best.method + " found no profile that meets the shared constraints; there may be none"
	case best.Deviation != nil && s.lattice != nil && s.lattice.EvaluationsLeft <= 0:
		solution.Reason = fmt.Sprintf("%s reached its limit of evaluations without an equilibrium; at the best profile %s", latticeMethod, best.Deviation)
	case best.Deviation != nil && game.HasDiscontinuity(s.game):
		solution.Reason = fmt.Sprintf("%s found no pure equilibrium from %d starts; the rewards jump, so the game may have only mixed ones, which points on the actions would show; at the best profile %s", latticeMethod, s.startCount, best.Deviation)
	case best.Deviation != nil && best.Gap.Kind == game.Estimate:
		solution.Reason = fmt.Sprintf("%s found no equilibrium from %d starts, and the game may have none; at the best profile %s", best.method, s.startCount, best.Deviation)
	default:
		solution.Reason = fmt.Sprintf("%s got no further than a gap of %.2g", best.method, best.Gap.Value)
	}
	if ctx.Err() != nil {
		solution.Status, solution.Reason = certify.Interrupted, fmt.Sprintf("the search was stopped at a gap of %.2g", best.Gap.Value)
	}
	if s.search.IsStationarityOnly() {
		solution.Reason += ", along the tangents alone, since the family is too large to search"
	}
	if s.All {
		s.listEquilibria(solution, unique)
	}
	if _, isProver := s.game.(game.Prover); isProver && !game.ProveProperties(s.game, game.Stationary, false).Holds {
		solution.Reason += ", in the expected game of the first round and replicate"
	}
	if len(s.Constraints) > 0 {
		solution.Tables = []game.Table{game.NewPriceTable(s.Constraints, solution.Prices, best.gradient[s.ActionCount:])}
	}
	return solution, nil
}

func (s *solver) listEquilibria(solution *solve.Solution, unique bool) {
	found := slices.DeleteFunc(slices.Clone(s.candidates), func(c candidate) bool { return !c.isAccepted })
	slices.SortFunc(found, func(a, b candidate) int { return slices.Compare(a.z, b.z) })
	for _, c := range found {
		solution.Equilibria = append(solution.Equilibria, s.buildEquilibrium(c))
	}
	if solution.Complete = new(unique && len(found) == 1); *solution.Complete {
		solution.Reason += ", and the equilibrium is proved unique"
	} else if len(found) > 0 {
		solution.Reason += fmt.Sprintf("; %d starts led to %d in all, and there may be more", s.startCount, len(found))
	}
}

func (s *solver) buildEquilibrium(c candidate) solve.Equilibrium {
	e := solve.Equilibrium{Profile: s.SplitByPlayer(c.z), Gap: c.Gap, Metrics: map[string]float64{game.WelfareMetric: floats.Sum(c.payoffs)}}
	for _, g := range s.Groups {
		e.Payoffs, c.payoffs = append(e.Payoffs, floats.Sum(c.payoffs[:g.Players])/float64(g.Players)), c.payoffs[g.Players:]
	}
	if len(s.Constraints) > 0 {
		e.Prices, e.Metrics[game.ViolationMetric] = c.z[s.ActionCount:], max(slices.Max(c.gradient[s.ActionCount:]), 0)
	}
	return e
}
