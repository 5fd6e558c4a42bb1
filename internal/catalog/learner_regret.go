package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
)

// Keys that several no-regret learners share.
var (
	forgettingKey = spec.Key{
		Name: "forgetting", Description: "The share of the past that is forgotten at each outcome, {power: p} to weight outcome n by n^p, or adaptive to forget when the payoffs change.",
		Schema: `{anyOf: [&number {$ref: "#/$defs/number"}, {type: object, additionalProperties: false, properties: {power: *number}}], examples: [adaptive, 0.001]}`,
	}
	scaleKey = spec.Key{Name: "scale", Type: "number", Description: "The known scale of the payoffs, or adaptive."}
)

var regretMatchingLearner = spec.Learner{
	Name: "regret-matching",
	Keys: []spec.Key{forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Matching{Forgetting: readForgetting(n)}
	},
}

var regretMatchingPlusLearner = spec.Learner{
	Name: "regret-matching+",
	Keys: []spec.Key{forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Matching{Plus: true, Forgetting: readForgetting(n)}
	},
}

var fictitiousPlayLearner = spec.Learner{
	Name: "fictitious-play",
	Keys: []spec.Key{forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.FictitiousPlay{Forgetting: readForgetting(n)}
	},
}

var hedgeLearner = spec.Learner{
	Name:    "hedge",
	Aliases: []string{"mwu"},
	Keys:    []spec.Key{stepKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Hedge{Step: readSchedule(n, "step"), Forgetting: readForgetting(n)}
	},
}

var optimisticHedgeLearner = spec.Learner{
	Name:    "optimistic-hedge",
	Aliases: []string{"omwu"},
	Keys:    []spec.Key{stepKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.OptimisticHedge{Step: readSchedule(n, "step"), Forgetting: readForgetting(n)}
	},
}

var swapRegretLearner = spec.Learner{
	Name: "swap-regret",
	Keys: []spec.Key{stepKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Swap{Step: readSchedule(n, "step"), Forgetting: readForgetting(n)}
	},
}

var exp3PLearner = spec.Learner{
	Name: "exp3-p",
	Keys: []spec.Key{stepKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Exp3P{Step: readSchedule(n, "step"), Forgetting: readForgetting(n)}
	},
}

var exp3IXLearner = spec.Learner{
	Name: "exp3-ix",
	Keys: []spec.Key{stepKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.Exp3IX{Step: readSchedule(n, "step"), Forgetting: readForgetting(n)}
	},
}

var exp3Learner = spec.Learner{
	Name: "exp3",
	Keys: []spec.Key{
		stepKey,
		exploreKey,
		{Name: "baseline", Type: "number", Description: "The payoff that losses are measured from, or highest."},
		{Name: "weighted", Type: "flag", Description: "false leaves out the division by the probability."},
		forgettingKey,
	},
	Read: readExp3,
}

var tsallisINFLearner = spec.Learner{
	Name: "tsallis-inf",
	Keys: []spec.Key{stepKey, exploreKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.TsallisINF{Step: readSchedule(n, "step"), Explore: readExploration(n), Forgetting: readForgetting(n)}
	},
}

var ucbLearner = spec.Learner{
	Name: "ucb",
	Keys: []spec.Key{scaleKey, exploreKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.UCB{Scale: readPayoffScale(n), Explore: readExploration(n), Forgetting: readForgetting(n)}
	},
}

var thompsonSamplingLearner = spec.Learner{
	Name: "thompson-sampling",
	Keys: []spec.Key{scaleKey, exploreKey, forgettingKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.ThompsonSampling{Scale: readPayoffScale(n), Explore: readExploration(n), Forgetting: readForgetting(n)}
	},
}

var sharedUCBLearner = spec.Learner{
	Name: "shared-ucb",
	Keys: []spec.Key{stepKey, confidenceKey},
	Read: func(n spec.Node) learn.Rule {
		return regret.SharedUCB{Step: readSchedule(n, "step"), Confidence: n.GetOrDefault("confidence", "1.5").Number()}
	},
}

func readExploration(settings spec.Node) regret.Exploration {
	if explorationRate, isLiteral := settings.Get("explore").ParseLiteral(); isLiteral && explorationRate == 0 {
		return regret.Exploration{None: true}
	}
	return regret.Exploration{Share: readSchedule(settings, "explore")}
}

// readForgetting reads adaptive, a rate or a power. It does not write its default into settings, so that settings stored
// without the key still equal the same settings when they are read again.
func readForgetting(settings spec.Node) regret.Forgetting {
	n := settings.Get("forgetting")
	switch {
	case !n.IsSet():
		return regret.Forgetting{}
	case n.HasText("adaptive"):
		return regret.Forgetting{Adaptive: true}
	}
	var forgetting regret.Forgetting
	if n.IsMapping() {
		n.AllowKeys("power")
		forgetting.Power = n.Get("power").Number()
	} else {
		forgetting.Rate = n.Number()
	}
	if err := forgetting.Validate(); err != nil {
		n.Failf("%v", err)
	}
	return forgetting
}

// readPayoffScale reads a positive number, or the word adaptive as 0.
func readPayoffScale(settings spec.Node) float64 {
	n := settings.GetOrDefault("scale", "adaptive")
	if n.HasText("adaptive") {
		return 0
	}
	scale := n.Number()
	if scale <= 0 {
		n.Failf("must be positive or adaptive, not %v", scale)
	}
	return scale
}

func readExp3(n spec.Node) learn.Rule {
	rule := regret.Exp3{Step: readSchedule(n, "step"), Explore: readExploration(n), Forgetting: readForgetting(n), Unweighted: !n.GetOrDefault("weighted", "true").Bool()}
	if baseline := n.GetOrDefault("baseline", "highest"); !baseline.HasText("highest") {
		rule.Baseline = new(baseline.Number())
	}
	return rule
}
