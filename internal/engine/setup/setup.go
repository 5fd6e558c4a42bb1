// Package setup holds the settings of a run and the facts that follow from them. The engine, its stages
// and the diagnosis read them, and none changes them.
package setup

import (
	"cmp"
	"slices"
	"sync"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
)

const (
	// DefaultRounds is the usual length of a run that sets neither Rounds nor Until.
	DefaultRounds = 10_000
	// MaxRounds keeps round numbers exact in a float64.
	MaxRounds = 1 << 50
)

// Settings are the validated fields of an experiment that determine its result. Package settle
// documents them.
type Settings struct {
	Game             game.Game
	Feedback         feedback.Channel
	Rules            []learn.Rule // one for all groups, or one for each
	Start, Reference game.PerPlayer
	Rounds           int
	Until            float64
	StableRounds     int
	ReplicateCount   int
	Seed             uint64
	Alternates       bool // the players update in order
	RandomStart      bool
	RecordExact      bool
	ClosePath        bool
	// NewPriceRule returns the rule that adjusts the prices of shared constraints.
	NewPriceRule func(isNoisy bool) learn.Rule
	// WrapByType returns the rule that runs a given one for each private type.
	WrapByType func(learn.Rule, learn.TypeSpec) learn.Rule
}

// Setup is safe for concurrent use.
type Setup struct {
	Settings
	Traits                  game.Traits
	Groups                  []game.Group
	PlayerCount, EntryCount int
	// RuleCapabilities has an entry for each of Rules.
	RuleCapabilities []learn.RuleCapabilities
	// Team is the rule of players who share a model, or nil.
	Team learn.Team
	// MovingEquilibrium is nil unless the run measures its tracking error. The engine closes it.
	MovingEquilibrium *MovingEquilibrium

	proofs sync.Map // from a [game.Property] to whether it is proved
}

// New resolves the game's traits and sizes, and the rules' capabilities.
func New(settings Settings) *Setup {
	s := &Setup{Settings: settings, Traits: game.ResolveTraits(settings.Game), Groups: settings.Game.Groups(), Team: FindTeamRule(settings.Rules)}
	s.PlayerCount, s.EntryCount = game.CountPlayersAndEntries(s.Groups)
	for _, rule := range s.Rules {
		s.RuleCapabilities = append(s.RuleCapabilities, learn.ResolveRuleCapabilities(rule))
	}
	s.MovingEquilibrium = newMovingEquilibrium(s)
	return s
}

// FindTeamRule returns the first of rules whose players share a model, or nil.
func FindTeamRule(rules []learn.Rule) learn.Team {
	for _, rule := range rules {
		if team := learn.ResolveRuleCapabilities(rule).Team; team != nil {
			return team
		}
	}
	return nil
}

// Rule returns the rule of a group.
func (s *Setup) Rule(group int) learn.Rule { return s.Rules[min(group, len(s.Rules)-1)] }

// ChangeRounds returns those of a game that is a [game.ChangeSource], and otherwise nil.
func (s *Setup) ChangeRounds() []int {
	if source, ok := s.Game.(game.ChangeSource); ok {
		return source.ChangeRounds()
	}
	return nil
}

// RoundLimit returns the last round that may be played.
func (s *Setup) RoundLimit() int { return cmp.Or(s.Rounds, MaxRounds) }

// ComputeMeasurementSpacing returns how many rounds should lie between two measurements. In continuing play one costs as
// much as several periods for each entry of the profile.
func (s *Setup) ComputeMeasurementSpacing() int {
	const periodsPerEntry, minMeasurementCount = 40, 32
	if !s.Traits.Continuing {
		return 0
	}
	return min(periodsPerEntry*s.EntryCount, s.RoundLimit()/minMeasurementCount, 3*cmp.Or(s.StableRounds, MaxRounds))
}

// KeepsProfiles reports whether the answers of all the replicates are small enough to keep.
func (s *Setup) KeepsProfiles() bool {
	return s.ReplicateCount*s.EntryCount <= rundata.MaxProfileEntries
}

// StepSchedule returns the first step size that a learner was given, or the zero value.
func (s *Setup) StepSchedule() (step learn.Schedule) {
	for _, rule := range s.RuleCapabilities {
		step = cmp.Or(step, rule.Step)
	}
	return step
}

// HasFullFeedback reports whether all the players receive gradients.
func (s *Setup) HasFullFeedback() bool { return s.Feedback.EffectiveKind() == feedback.Full }

// ReceivesGradient reports whether a group has full feedback.
func (s *Setup) ReceivesGradient(group int) bool {
	return s.Feedback.ForGroup(group).EffectiveKind() == feedback.Full
}

// AnyGroupReceivesGradient reports whether [Setup.ReceivesGradient] is true of any group.
func (s *Setup) AnyGroupReceivesGradient() bool { return s.Feedback.HasKind(feedback.Full) }

// IsNoisy reports whether the players' signals have noise, from the channel or from the game.
func (s *Setup) IsNoisy() bool {
	return s.Feedback.Noise.IsEnabled() || !s.HasFullFeedback() || s.Traits.Stochastic
}

// SimulatesEpisodes reports whether a round simulates many episodes, so that it is slow and its regret is an
// estimate.
func (s *Setup) SimulatesEpisodes() bool { return s.Traits.Simulated || s.Team != nil }

// SamplesChoices reports whether each player takes one choice, sampled from its mixed strategy. A game
// with costly counterfactuals samples them anyway, and need not compute full feedback that no learner uses.
func (s *Setup) SamplesChoices() bool {
	usesFeedback := func(rule learn.Rule) bool { return rule.Needs().Feedback != "" }
	return s.Traits.Finite && (!s.HasFullFeedback() || s.Traits.CounterfactualCost > 0 && !slices.ContainsFunc(s.Rules, usesFeedback))
}

// ObservesActions reports whether a group of a finite game learns from the others' actions.
func (s *Setup) ObservesActions(group int) bool {
	return s.Traits.Finite && s.Rule(group).Needs().Feedback == feedback.PayoffAndActions
}

// AnyGroupObservesActions reports whether [Setup.ObservesActions] is true of any group.
func (s *Setup) AnyGroupObservesActions() bool {
	for group := range s.Rules {
		if s.ObservesActions(group) {
			return true
		}
	}
	return false
}

// IsPropertyProved reports whether a quick proof shows a property of the game. Each is attempted once a run.
func (s *Setup) IsPropertyProved(property game.Property) bool {
	holds, isCached := s.proofs.Load(property)
	if !isCached {
		holds = game.ProveProperties(s.Game, property, false).Holds
		s.proofs.Store(property, holds)
	}
	return holds == true
}
