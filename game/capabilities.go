package game

// Capabilities holds an arena as each optional interface that the engine uses. A field is nil if the
// arena does not implement it.
type Capabilities struct {
	Bayesian             Bayesian
	BlackBox             BlackBox
	ColumnGenerator      ColumnGenerator
	CongestionGame       CongestionGame
	Constrained          Constrained
	Contextual           Contextual
	Continuing           Continuing
	Coupled              Coupled
	Deviator             Deviator
	DomainChecker        DomainChecker
	Episodic             Episodic
	EquivalenceSource    EquivalenceSource
	ExpectationSampler   ExpectationSampler
	Finite               Finite
	KnownModel           KnownModel
	LaneSkipper          LaneSkipper
	MeanTableSource      MeanTableSource
	Periodic             Periodic
	Piecewise            Piecewise
	PrivatelyConstrained PrivatelyConstrained
	ProfileMetricSource  ProfileMetricSource
	RegretAccumulator    RegretAccumulator
	RolloutSampler       RolloutSampler
	RoundMetricSource    RoundMetricSource
	TableSource          TableSource
	Tree                 Tree
	WarmStarter          WarmStarter
}

// ResolveCapabilities returns the optional interfaces that arena implements.
func ResolveCapabilities(arena Arena) (c Capabilities) {
	c.Bayesian, _ = arena.(Bayesian)
	c.BlackBox, _ = arena.(BlackBox)
	c.ColumnGenerator, _ = arena.(ColumnGenerator)
	c.CongestionGame, _ = arena.(CongestionGame)
	c.Constrained, _ = arena.(Constrained)
	c.Contextual, _ = arena.(Contextual)
	c.Continuing, _ = arena.(Continuing)
	c.Coupled, _ = arena.(Coupled)
	c.Deviator, _ = arena.(Deviator)
	c.DomainChecker, _ = arena.(DomainChecker)
	c.Episodic, _ = arena.(Episodic)
	c.EquivalenceSource, _ = arena.(EquivalenceSource)
	c.ExpectationSampler, _ = arena.(ExpectationSampler)
	c.Finite, _ = arena.(Finite)
	c.KnownModel, _ = arena.(KnownModel)
	c.LaneSkipper, _ = arena.(LaneSkipper)
	c.MeanTableSource, _ = arena.(MeanTableSource)
	c.Periodic, _ = arena.(Periodic)
	c.Piecewise, _ = arena.(Piecewise)
	c.PrivatelyConstrained, _ = arena.(PrivatelyConstrained)
	c.ProfileMetricSource, _ = arena.(ProfileMetricSource)
	c.RegretAccumulator, _ = arena.(RegretAccumulator)
	c.RolloutSampler, _ = arena.(RolloutSampler)
	c.RoundMetricSource, _ = arena.(RoundMetricSource)
	c.TableSource, _ = arena.(TableSource)
	c.Tree, _ = arena.(Tree)
	c.WarmStarter, _ = arena.(WarmStarter)
	return c
}
