package social

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/rebalancing"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
	"example.com/settle.git/tape"
)

func (m *measurer) readPayoffWelfare() bool {
	return m.Averaged && m.readWelfare(1, game.JointWelfareMetric) || m.readWelfare(1, game.WelfareMetric)
}

func (m *measurer) measureTable(ctx context.Context, t *finite.Table) {
	// The bound needs a linear program, which is negligible up to smallGameProfiles and too slow above
	// maxProfiles.
	const smallGameProfiles, maxProfiles = 64, 1 << 14
	if t.IsConstantSum() || !m.readPayoffWelfare() {
		return
	}
	sums := slices.Clone(t.Payoffs[0])
	for _, payoffs := range t.Payoffs[1:] {
		floats.Add(sums, payoffs)
	}
	m.setOptimum(floats.Max(sums), game.Exact, "the best profile of the table")
	if m.Optimum == nil || len(sums) > maxProfiles || len(sums) > smallGameProfiles && m.Budget != Unlimited {
		return
	}
	found, err := matrix.Solve(ctx, t, solve.Options{Concept: solve.CoarseCorrelated, Seed: m.Seed, Threads: m.Threads})
	if err != nil || found.Status != certify.Converged {
		return
	}
	if ratio := ComputeEfficiencyRatio(found.Equilibria[1].Metrics[game.WelfareMetric], *m.Optimum); tape.IsFinite(ratio) {
		m.Bound = &Bound{ratio, game.Exact, "that of the worst coarse correlated equilibrium"}
	}
}

func (m *measurer) measureGridGame(ctx context.Context, g *formula.Game) {
	const (
		passes          = 4       // moves per player in the local search
		smallSearchCost = 1 << 16 // up to which the search is negligible
	)
	if g.HasPrivateConstraints() { // the best profile might violate them
		return
	} else if table := g.CachedTable(); table != nil && !g.HasWelfareMetric() {
		m.measureTable(ctx, table)
		return
	}
	if g.HasWelfareMetric() {
		m.readWelfare(1, game.MeanMetricPrefix+formula.WelfareMetric)
	} else if !m.readPayoffWelfare() {
		return
	}
	f, team := m.openTeamGame(g)
	if f == nil {
		return
	}
	defer f.Close()
	if !tape.IsFinite(m.Welfare) && m.Profile != nil {
		m.Welfare = f.ComputePayoffs(f.Flatten(m.Profile))[0]
	}
	if !team.Traits().Stochastic {
		f.StopSampling()
	}
	players, _ := game.CountPlayersAndEntries(f.Groups)
	if table := team.CachedTable(); table != nil {
		m.setOptimum(floats.Max(table.Payoffs[0]), game.Exact, "the best profile of the grid")
	} else if m.checkSearchBudget(players*f.EvaluationCost() <= smallSearchCost, passes*players*f.EvaluationCost()/f.ActionCount) {
		m.setOptimum(ascendByPlayer(ctx, f, m.Profile, passes*players), game.Estimate, "the best fixed profile found by changing one player's action at a time")
	}
}

// ascendByPlayer starts from the most probable choices in start, and up to moves times changes the choice of the
// player with the maximum gain in welfare.
func ascendByPlayer(ctx context.Context, team *field.Field, start [][]float64, moves int) (welfare float64) {
	choose := func(strategy []float64, choice int) { clear(strategy); strategy[choice] = 1 }
	profile := team.SplitByPlayer(team.Centre)
	for player, strategy := range start {
		choose(profile[player], floats.MaxIdx(strategy))
	}
	for range moves {
		z := team.Flatten(profile)
		gradient := team.ComputeGradient(team.NewVector(), z)
		gains := team.ComputeGains(gradient, z)
		player := floats.MaxIdx(gains)
		if !(gains[player] > 0) || ctx.Err() != nil {
			break
		}
		choose(profile[player], floats.MaxIdx(team.Player(player).Action(gradient)))
	}
	return team.ComputePayoffs(team.Flatten(profile))[0]
}

// measureRebalancingGame evaluates the last third of the days played or, for a solver, all the days.
func (m *measurer) measureRebalancingGame(g *rebalancing.Game, rounds int) {
	if rounds == 0 {
		rounds = 3 * g.DayCount()
	}
	b := g.ComputeRecentBenchmark(rounds)
	m.readWelfare(1, rebalancing.RecentTrips, "trips_served")
	m.setOptimum(float64(b.BestTrips), b.Kind, "the best fixed placement in hindsight")
	m.Bound = &Bound{rebalancing.WorstRatio, game.Estimate, "if each further bike adds no more trips than the one before"}
}
