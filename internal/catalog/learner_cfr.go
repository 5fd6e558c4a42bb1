package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/cfr"
)

func newCFRLearner(variant cfr.Variant) spec.Learner {
	return spec.Learner{Name: string(variant), Read: func(spec.Node) learn.Rule { return cfr.CFR{Variant: variant} }}
}

var mccfrLearner = spec.Learner{
	Name: "mccfr",
	Keys: []spec.Key{exploreKey},
	Read: func(n spec.Node) learn.Rule { return cfr.MCCFR{Explore: readSchedule(n, "explore")} },
}

var ixomdLearner = spec.Learner{
	Name: "ixomd",
	Keys: []spec.Key{stepKey},
	Read: func(n spec.Node) learn.Rule { return cfr.IXOMD{Step: readSchedule(n, "step")} },
}
