// Package catalog lists the built-in families of games and learners.
package catalog

import (
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/family/driving"
	"example.com/settle.git/internal/family/dynamic"
	"example.com/settle.git/internal/family/extensive"
	"example.com/settle.git/internal/family/external"
	"example.com/settle.git/internal/family/finite"
	"example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/family/lq"
	"example.com/settle.git/internal/family/market"
	"example.com/settle.git/internal/family/markov"
	"example.com/settle.git/internal/family/rebalancing"
	"example.com/settle.git/internal/family/routing"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn/cfr"
)

// Families is in order of priority: the first family that handles a file or a game decides. The last
// three also handle games of other families by their action sets, so add a new family before them.
var Families = []family.Descriptor{
	market.Descriptor,
	routing.Descriptor,
	rebalancing.Descriptor,
	dynamic.Descriptor,
	driving.Descriptor,
	external.Descriptor,
	lq.Descriptor,
	extensive.Descriptor,
	markov.Descriptor,
	finite.Descriptor,
	formula.Descriptor,
}

// learners has an entry for each value of learner.type. The order has no effect.
var learners = []spec.Learner{
	fixedLearner,
	uniformLearner,
	betterReplyLearner,
	ogdLearner,
	rogdLearner,
	erogdLearner,
	mirrorDescentLearner,
	optimisticLearner,
	anchoredLearner,
	extragradientLearner,
	tikhonovLearner,
	onePointLearner,
	twoPointLearner,
	regretMatchingLearner,
	regretMatchingPlusLearner,
	fictitiousPlayLearner,
	hedgeLearner,
	optimisticHedgeLearner,
	swapRegretLearner,
	exp3PLearner,
	exp3IXLearner,
	exp3Learner,
	tsallisINFLearner,
	ucbLearner,
	thompsonSamplingLearner,
	sharedUCBLearner,
	gpmwLearner,
	contextualGPMWLearner,
	constrainedGPMWLearner,
	policyGradientLearner,
	naturalPolicyGradientLearner,
	smoothedBestResponseLearner,
	vLearner,
	qLearner,
	feasibleResponseLearner,
	primalDualLearner,
	newCFRLearner(cfr.Vanilla),
	newCFRLearner(cfr.Plus),
	newCFRLearner(cfr.Discounted),
	newCFRLearner(cfr.Predictive),
	mccfrLearner,
	ixomdLearner,
	hmarlLearner,
	externalLearner,
	formulaLearner,
}

// Builtin reads experiments that use the families and learners above.
var Builtin = newCatalog()

func newCatalog() *spec.Catalog {
	c := &spec.Catalog{Learners: learners}
	for _, descriptor := range Families {
		c.Families = append(c.Families, descriptor.Family)
	}
	return c
}
