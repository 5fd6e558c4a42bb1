package catalog

import (
	"slices"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
)

// estimatorKeys are the keys of both payoff learners.
var estimatorKeys = []spec.Key{
	{Name: "sampling", Description: "How the action is perturbed. orthogonal is for players who share a clock.", Schema: "enum: [sphere, gaussian, orthogonal]"},
	widthKey,
	{Name: "feasible", Type: "flag", Description: "false plays the perturbed action even outside the set."},
	{Name: "gradient", Description: "The learner that takes the estimate.", Schema: "enum: [ogd, rogd, erogd, mirror-descent, optimistic, anchored, tikhonov]"},
	stepKey,
	projectionKey,
	penaltyKey,
}

var onePointLearner = spec.Learner{
	Name: "one-point",
	Keys: append(slices.Clip(estimatorKeys), spec.Key{Name: "baseline", Type: "flag", Description: "false uses the raw payoff, without subtracting a running mean."}),
	Read: func(n spec.Node) learn.Rule {
		rule := readEstimator(n)
		rule.Raw = !n.GetOrDefault("baseline", "true").Bool()
		return rule
	},
}

var twoPointLearner = spec.Learner{
	Name: "two-point",
	Keys: estimatorKeys,
	Read: func(n spec.Node) learn.Rule {
		rule := readEstimator(n)
		rule.TwoPoint = true
		return rule
	},
}

// readEstimator reads a payoff-only learner. The keys of its gradient learner are in the same mapping.
func readEstimator(n spec.Node) bandit.Estimator {
	sampling, defaultGradient := spec.ReadEnum(n.GetOrDefault("sampling", "sphere"), "sphere", "gaussian", "orthogonal"), "rogd"
	rule := bandit.Estimator{
		Gaussian: sampling == "gaussian", Orthogonal: sampling == "orthogonal",
		Width: readSchedule(n, "width"), Infeasible: !n.GetOrDefault("feasible", "true").Bool(),
	}
	if rule.Orthogonal {
		defaultGradient = "optimistic"
	}
	inner := n.Document().Catalog.FindLearner(spec.ReadEnum(n.GetOrDefault("gradient", defaultGradient), "ogd", "rogd", "erogd", "mirror-descent", "optimistic", "anchored", "tikhonov"))
	if inner.HasKey("projection") {
		n.GetOrDefault("projection", "eager") // a lazy score that noise has moved far outside the set returns slowly
	}
	n.AllowKeys(spec.AppendKeyNames([]string{"type", "sampling", "width", "feasible", "gradient", "baseline"}, inner.Keys)...)
	if !n.HasFailed() {
		rule.Learner = inner.Read(n)
	}
	return rule
}
