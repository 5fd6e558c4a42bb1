package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/policy"
)

var feasibleResponseLearner = spec.Learner{
	Name: "feasible-response",
	Keys: []spec.Key{stepKey, exploreKey, {Name: "turn", Type: "count", Description: "The rounds of each player's turn."}},
	Read: func(n spec.Node) learn.Rule {
		const maxTurnRounds = 1 << 40
		rule := policy.FeasibleResponse{Step: readSchedule(n, "step"), Explore: readOptionalSchedule(n, "explore")}
		if turn := n.Get("turn"); turn.IsSet() {
			rule.TurnRounds = turn.Integer(1, maxTurnRounds)
		}
		return rule
	},
}

var primalDualLearner = spec.Learner{
	Name: "primal-dual",
	Keys: []spec.Key{
		{Name: "primal", Description: "The learner of the policy.", Schema: "enum: [optimistic, policy-gradient, natural-policy-gradient]"},
		stepKey,
		{Name: "price_step", Type: "schedule", Description: "The step of the prices."},
		exploreKey,
	},
	Read: func(n spec.Node) learn.Rule {
		primal := n.Document().Catalog.FindLearner(spec.ReadEnum(n.GetOrDefault("primal", "optimistic"), "optimistic", "policy-gradient", "natural-policy-gradient"))
		if n.AllowKeys(spec.AppendKeyNames([]string{"type", "primal", "price_step"}, primal.Keys)...); n.HasFailed() {
			return policy.PrimalDual{}
		}
		return policy.PrimalDual{Primal: primal.Read(n), PriceStep: readSchedule(n, "price_step")}
	},
}
