package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
)

// Keys that the payoff learners pass on to their gradient learner.
var (
	projectionKey = spec.Key{Name: "projection", Description: "lazy keeps the score that has left the set; eager projects at every step.", Schema: "enum: [lazy, eager]"}
	penaltyKey    = spec.Key{Name: "penalty", Type: "schedule", Description: "The weight of the regularisation towards the origin."}
)

var ogdLearner = newOGDLearner(gradient.Unweighted)

var rogdLearner = newOGDLearner(gradient.KnownReception)

var erogdLearner = newOGDLearner(gradient.EstimatedReception)

func newOGDLearner(reweight gradient.Reweighting) spec.Learner {
	return spec.Learner{
		Name: gradient.OGD{Reweight: reweight}.Name(),
		Keys: []spec.Key{
			stepKey,
			projectionKey,
			{Name: "momentum", Type: "flag", Description: "true speeds up a steady drift, for an ill-conditioned game with little rotation."},
		},
		Read: func(n spec.Node) learn.Rule {
			return gradient.OGD{
				Reweight: reweight, Step: readSchedule(n, "step"), Eager: spec.ReadEnum(n.GetOrDefault("projection", "lazy"), "lazy", "eager") == "eager",
				Momentum: n.Get("momentum").IsSet() && n.Get("momentum").Bool(),
			}
		},
	}
}

var mirrorDescentLearner = spec.Learner{
	Name: "mirror-descent",
	Keys: []spec.Key{stepKey},
	Read: func(n spec.Node) learn.Rule {
		return gradient.MirrorDescent{Step: readSchedule(n, "step")}
	},
}

var optimisticLearner = spec.Learner{
	Name:    "optimistic",
	Aliases: []string{"ogda"},
	Keys:    []spec.Key{stepKey},
	Read: func(n spec.Node) learn.Rule {
		return gradient.Optimistic{Step: readSchedule(n, "step")}
	},
}

var anchoredLearner = spec.Learner{
	Name: "anchored",
	Keys: []spec.Key{stepKey},
	Read: func(n spec.Node) learn.Rule {
		return gradient.Optimistic{Step: readSchedule(n, "step"), Anchored: true}
	},
}

var extragradientLearner = spec.Learner{
	Name: "extragradient",
	Keys: []spec.Key{stepKey},
	Read: func(n spec.Node) learn.Rule {
		return gradient.Extragradient{Step: readSchedule(n, "step")}
	},
}

var tikhonovLearner = spec.Learner{
	Name: "tikhonov",
	Keys: []spec.Key{stepKey, penaltyKey},
	Read: func(n spec.Node) learn.Rule {
		return gradient.Tikhonov{Step: readSchedule(n, "step"), Penalty: readSchedule(n, "penalty")}
	},
}
