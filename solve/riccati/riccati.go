// Package riccati finds the feedback Nash equilibria of linear-quadratic games.
package riccati

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/lq"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/tape"
)

// Solve finds one equilibrium in stabilising linear gains or, with o.All, as many as it can.
func Solve(ctx context.Context, g *lq.Game, o solve.Options) (*solve.Solution, error) {
	if o.Concept != "" && o.Concept != solve.Nash {
		return nil, game.NewInputError("", "correlated equilibria are for finite games")
	}
	evaluator, err := field.Open(g, 0, 1, 1)
	if err != nil {
		return nil, err
	}
	defer evaluator.Close()
	s := &solver{finder: g.NewEquilibriumFinder(), field: evaluator, game: g}
	defer s.finder.Close()
	s.meter = certify.NewGapMeter(s.field.Groups, s.field.Arena, s.field.LoadProfile(s.field.NewVector()))
	start := g.InitialGains()
	if g.HasIndefiniteCosts() { // policy iteration may destabilise, since a cost need not have a minimum
		for gains := range g.ListFiniteHorizonGains() {
			if start = gains; ctx.Err() != nil {
				break
			}
		}
		s.refineAndStore(ctx, start)
	}
	nearest := s.refineAndStore(ctx, s.finder.IteratePolicies(ctx, start))
	method, complete := s.searchMoreEquilibria(ctx, o)

	solution := &solve.Solution{Status: certify.Converged, Reason: method}
	if s.found == nil {
		solution.Equilibrium = s.buildEquilibrium(nearest, false)
		solution.Status, solution.Reason = certify.Stalled, "no stabilising solution of the coupled Riccati equations was found, and the game may have no equilibrium in linear gains"
		if !tape.IsFinite(solution.Gap.Value) {
			solution.Reason += "; against the gains shown, a player's indefinite cost has no minimum"
		}
	} else {
		solution.Equilibrium = s.buildEquilibrium(s.found[0], true)
		if o.Until > 0 && solution.Gap.Value > o.Until {
			solution.Status, solution.Reason = certify.Stalled, fmt.Sprintf("%s, and rounding keeps the gap above %g", method, o.Until)
		} else if solution.Name != "" && !o.All {
			solution.Reason += "; the equilibrium " + solution.Name
		}
	}
	if ctx.Err() != nil {
		solution.Status, solution.Reason, complete = certify.Interrupted, "the search was stopped", false
	}
	if o.All {
		slices.SortFunc(s.found, func(a, b [][]float64) int { return slices.Compare(a[0], b[0]) })
		for _, gains := range s.found {
			solution.Equilibria = append(solution.Equilibria, s.buildEquilibrium(gains, true))
		}
		solution.Complete = &complete
	}
	return solution, s.field.Err
}

type solver struct {
	finder *lq.Finder
	field  *field.Field // evaluates payoffs and gaps
	game   *lq.Game
	meter  *certify.Meter
	found  [][][]float64
}

// searchMoreEquilibria continues the search if nothing was found or o.All is set. It returns a description of the method,
// and whether s.found is complete.
func (s *solver) searchMoreEquilibria(ctx context.Context, o solve.Options) (method string, complete bool) {
	// A Newton step evaluates a Jacobian, so the starts share a budget of its entries.
	const entryBudget, minStarts, maxStarts = 20_000, 4, 200
	method = "policy iteration and Newton's method solved the coupled Riccati equations"
	if s.found != nil && len(s.field.Groups) == 1 && s.measureGap(s.found[0]).Kind == game.Exact {
		return "policy iteration solved the Riccati equation, which has one stabilising solution", true
	}
	if s.found != nil && !o.All {
		return method, false
	}
	if candidates := s.game.ListScalarCandidates(); candidates != nil {
		for _, gains := range candidates {
			s.refineAndStore(ctx, gains)
		}
		return "every equilibrium of two scalar players comes from a root of one quintic, and Newton's method refined each", true
	}
	startCount := min(max(entryBudget/s.field.ActionCount/s.field.ActionCount, minStarts), maxStarts)
	for i := 0; i < startCount && (o.All || s.found == nil) && ctx.Err() == nil; i++ {
		s.refineAndStore(ctx, s.game.SampleGains(random.Seed(o.Seed).For("riccati").With(uint64(i))))
	}
	return method + ", from random starts", false
}

// refineAndStore refines gains by Newton's method, and adds them to s.found if they are a new equilibrium.
func (s *solver) refineAndStore(ctx context.Context, gains [][]float64) [][]float64 {
	gains, solved := s.finder.RefineByNewton(ctx, gains)
	if !solved || slices.ContainsFunc(s.found, func(known [][]float64) bool { return s.finder.IsSameProfile(known, gains) }) {
		return gains
	}
	// Under partial observation, a stationary gain need not be a best response.
	const relativeTolerance, absoluteTolerance = 1e-9, 1e-300 // of the largest cost; for costs of 0
	if s.measureGap(gains).Value <= relativeTolerance*s.game.ComputeCostScale(s.field.ComputePayoffs(s.field.Flatten(gains)))+absoluteTolerance {
		s.found = append(s.found, gains)
	}
	return gains
}

func (s *solver) measureGap(gains [][]float64) certify.Gap {
	s.field.LoadProfile(s.field.Flatten(gains))
	s.field.Err = cmp.Or(s.field.Err, s.meter.Measure(1))
	return s.meter.LabelGap(s.meter.AppendMetrics(nil, 0)[0])
}

func (s *solver) buildEquilibrium(gains [][]float64, solved bool) solve.Equilibrium {
	e := solve.Equilibrium{Profile: gains, Gap: s.measureGap(gains), Payoffs: s.field.ComputePayoffs(s.field.Flatten(gains)), Metrics: map[string]float64{"spectral_radius": s.game.SpectralRadius(gains)}}
	if a := s.finder.ClassifyStability(gains); solved && a != nil {
		e.Name = map[string]string{"attracts": "attracts", "repels": "repels", "neutral": "neither clearly attracts nor repels"}[a.Verdict] + " gradient play"
		e.Metrics["attraction"] = real(a.MinEigenvalue)
	}
	return e
}
