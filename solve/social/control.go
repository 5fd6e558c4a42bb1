package social

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/game/lq"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/random"
	"example.com/settle.git/rollout"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/riccati"
	"example.com/settle.git/tape"
)

func (m *measurer) measureMarkovGame(g *markov.Game) {
	if game.ProveProperties(g, game.ZeroSum, false).Holds || !m.readWelfare(1, game.WelfareMetric) {
		return
	}
	planner := g.BuildPlannerGame()
	if planner == nil {
		m.Method = "the players' discounts differ, so no single policy is optimal for all of them"
		return
	}
	values := planner.NewEvaluator().SolveBestResponse(planner.NewUniformProfile(), 0, make([]float64, g.StateCount()))
	m.setOptimum(max(floats.Sum(values)/float64(len(values)), m.Welfare), game.Exact, "the best joint policy, by policy iteration")
}

func (m *measurer) measureLinearQuadraticGame(ctx context.Context, g *lq.Game) {
	if game.ProveProperties(g, game.ZeroSum, false).Holds {
		return
	}
	// A Riccati solve costs about as much as this many rounds, and is negligible up to smallGameEntries.
	const smallGameEntries, rounds = 32, 500
	if _, entries := game.CountPlayersAndEntries(g.Groups()); !m.readWelfare(-1, game.TotalCostMetric) && !m.readWelfare(1, game.WelfareMetric) || !m.checkSearchBudget(entries <= smallGameEntries, rounds) {
		return
	}
	planner, attainable, err := g.NewPlannerGame()
	if err != nil {
		m.Method = err.Error()
		return
	}
	found, err := riccati.Solve(ctx, planner, solve.Options{Seed: m.Seed})
	if err != nil || !tape.IsFinite(found.Gap.Value) {
		m.Method = "the total cost has no finite minimum"
		return
	}
	kind := classifyOptimum(found)
	if kind == game.Exact && !attainable {
		kind = game.UpperBound
	}
	m.setOptimum(max(found.Payoffs[0], m.Welfare), kind, "a single regulator that observes the full state and controls every input")
}

// measureDynamicGame estimates the optimum by joint gradient ascent on the total reward with known dynamics, from
// the first replicate's policies.
func (m *measurer) measureDynamicGame(g *dynamic.Game) {
	const steps, batches, rounds = 4 * rollout.RegretSteps, 16, 2
	world, reward := *g.Environment(), g.Environment().Reward
	if world.UnknownDynamics == nil || m.Profile == nil || !m.readWelfare(float64(len(world.Players)), game.RewardMetric) || !m.checkSearchBudget(false, rounds) {
		return
	}
	world.Reward = func(now rollout.StepContext, next []*tape.Value) []*tape.Value {
		rewards := reward(now, next)
		total := rewards[0]
		for _, playerReward := range rewards[1:] {
			total = total.Add(playerReward)
		}
		return slices.Repeat([]*tape.Value{total}, len(rewards))
	}
	var teammates []int
	for i := 1; i < len(world.Players); i++ {
		teammates = append(teammates, i)
	}
	search, profiles, key := rollout.NewPolicySearch(&world, 0, teammates...), []rollout.JointPolicy{m.Profile}, random.Seed(m.Seed).For("planner")
	m.Metric, m.Welfare = "", search.Evaluate(profiles, batches, key).Rewards[0]
	_, gain := search.FindBestResponse(profiles, profiles[0], steps, key)
	m.setOptimum(m.Welfare+gain, game.Estimate, "the best policies that a search from the first replicate's found")
}
