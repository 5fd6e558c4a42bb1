package rebalancing

import (
	"cmp"
	"context"
	"fmt"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/rebalancing"
	"example.com/settle.git/solve"
)

// solveGame finds one pure Nash equilibrium by best responses.
func solveGame(ctx context.Context, trucks *rebalancing.Game, o solve.Options) (*solve.Solution, error) {
	if cmp.Or(o.Concept, solve.Nash) != solve.Nash || o.All {
		return nil, game.NewInputError("", "a rebalancing game is solved for one Nash equilibrium; leave out --all and --concept")
	}
	equilibrium := trucks.FindEquilibrium(ctx)
	s := &solve.Solution{
		Gap: certify.Gap{Value: equilibrium.Gap, Measure: "nash", Kind: game.Exact}, Payoffs: []float64{equilibrium.Payoff},
		Metrics: map[string]float64{"trips_served": float64(equilibrium.Trips)},
		Status:  certify.Converged, Tables: equilibrium.Tables,
		Reason: fmt.Sprintf("best responses led from the best fixed placement to a gap of %.2g, over all %d days", equilibrium.Gap, trucks.DayCount()),
	}
	for _, station := range equilibrium.Placement {
		s.Profile = append(s.Profile, make([]float64, trucks.Groups()[0].ComponentCount()))
		s.Profile[len(s.Profile)-1][station] = 1
	}
	if equilibrium.Gap > o.Until {
		s.Status = certify.Stalled
	}
	return s, ctx.Err()
}
