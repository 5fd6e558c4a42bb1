package catalog

import (
	"strings"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/policy"
)

var temperatureKey = spec.Key{Name: "temperature", Type: "schedule", Description: "The weight of the entropy."}

// The two policy gradients apply to both Markov and linear-quadratic games, so they write no default
// for a setting that only one of the families has.
var policyGradientLearner = spec.Learner{
	Name: "policy-gradient",
	Keys: []spec.Key{
		stepKey,
		{Name: "form", Description: "How a policy is parametrised.", Schema: "enum: [direct, softmax]"},
		exploreKey,
	},
	Read: func(n spec.Node) learn.Rule {
		form := n.Get("form")
		return policy.Gradient{Step: readSchedule(n, "step"), Softmax: form.IsSet() && spec.ReadEnum(form, "direct", "softmax") == "softmax", Explore: readOptionalSchedule(n, "explore")}
	},
}

var naturalPolicyGradientLearner = spec.Learner{
	Name: "natural-policy-gradient",
	Keys: []spec.Key{
		stepKey,
		{Name: "metric", Description: "What makes the gradient natural.", Schema: "enum: [fisher, gauss-newton]"},
		temperatureKey,
		exploreKey,
	},
	Read: func(n spec.Node) learn.Rule {
		metric := n.Get("metric")
		return policy.Natural{
			Step: readSchedule(n, "step"), GaussNewton: metric.IsSet() && spec.ReadEnum(metric, "fisher", "gauss-newton") == "gauss-newton",
			Temperature: readOptionalSchedule(n, "temperature"), Explore: readOptionalSchedule(n, "explore"),
		}
	},
}

var smoothedBestResponseLearner = spec.Learner{
	Name: "smoothed-best-response",
	Keys: []spec.Key{
		{Name: "entropy", Description: "What smooths the best response.", Schema: "enum: [shannon, tsallis]"},
		stepKey,
		temperatureKey,
		exploreKey,
	},
	Read: func(n spec.Node) learn.Rule {
		return policy.SmoothedBestResponse{
			Tsallis: spec.ReadEnum(n.GetOrDefault("entropy", "shannon"), "shannon", "tsallis") == "tsallis",
			Step:    readSchedule(n, "step"), Temperature: readSchedule(n, "temperature"), Explore: readSchedule(n, "explore"),
		}
	},
}

var vLearner = spec.Learner{
	Name: "v-learning",
	Keys: []spec.Key{
		{Name: "bonus", Type: "number", Description: "The weight of optimism."},
		exploreKey,
	},
	Read: func(n spec.Node) learn.Rule {
		return policy.VLearning{Bonus: n.GetOrDefault("bonus", "0").Number(), Explore: readSchedule(n, "explore")}
	},
}

var qLearner = spec.Learner{
	Name: "q-learning",
	Keys: []spec.Key{
		stepKey,
		exploreKey,
		{Name: "exploration", Description: "How a choice is drawn from the values.", Schema: "enum: [epsilon-greedy, boltzmann]"},
		{Name: "temperature", Type: "schedule", Description: "The temperature of Boltzmann exploration."},
		{Name: "initial", Type: "number", Description: "The first value of every choice: a number, or uniform-opponents."},
	},
	Read: readQLearning,
}

// readQLearning writes no default for exploration, temperature and initial, which would change the fingerprint of stored work.
func readQLearning(n spec.Node) learn.Rule {
	rule := policy.QLearning{Step: readSchedule(n, "step"), Explore: readSchedule(n, "explore"), Temperature: readOptionalSchedule(n, "temperature")}
	rule.Boltzmann = n.Get("temperature").IsSet()
	if exploration := n.Get("exploration"); exploration.IsSet() {
		rule.Boltzmann = spec.ReadEnum(exploration, "epsilon-greedy", "boltzmann") == "boltzmann"
	}
	switch initial := n.Get("initial"); {
	case initial.IsScalar() && strings.HasPrefix(initial.Text(), "uniform"):
		rule.UniformOpponents = spec.ReadEnum(initial, "uniform-opponents") != ""
	case initial.IsSet():
		rule.Initial = new(initial.Number())
	}
	return rule
}
