// Package settle finds where self-interested learners end up when their feedback is lost, late,
// noisy or a single payoff.
//
// An [Experiment] combines a game, a feedback channel and learning rules. [Run] plays it, and returns a
// [Result] whose gap says how far the answer is from an equilibrium.
//
// The parts come from the packages game, feedback and learn, and those below them. Package experiment
// loads the examples and users' files, certify measures the gap of any profile, solve finds
// equilibria with full knowledge, and live plays a learner against the real world.
package settle

import (
	"cmp"
	"runtime"
	"time"

	"example.com/settle.git/archive"
	"example.com/settle.git/external"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/cfr"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/learn/policy"
)

// Experiment is a game, and how it is played. Only Game is required.
type Experiment struct {
	Game     game.Game
	Feedback feedback.Channel
	// Learners has one rule for everyone, or one for each of the game's groups.
	Learners []learn.Rule
	// Updates is [Simultaneous] by default, unless a learner's traits say otherwise.
	Updates Updates
	// Start is projected on each player's set. The default is the set's centre.
	Start game.PerPlayer
	// RandomStart replaces Start by a uniform point of each player's set, drawn for each replicate.
	RandomStart bool
	// Reference is a profile to measure distance and energy from.
	Reference game.PerPlayer
	// Program is the user's own, for a game or a learner of package external.
	Program external.Program

	// Rounds is the maximum to play. If it is 0, play goes on while the gap falls towards Until, or for
	// [Experiment.DefaultRoundCount] if that is 0 too.
	Rounds int
	// Until stops each replicate when its gap is this small.
	Until float64
	// StableRounds stops each replicate of a finite or a Markov game when no greedy action has changed for that many
	// rounds. A greedy action is the most probable choice of a strategy, in each state.
	StableRounds int
	Replicates   int
	Seed         uint64
	// RecordExact sums payoff and regret in every round. Long runs otherwise sample the rounds.
	RecordExact bool
	// ClosePath samples a profile of up to eight entries in many more of the early rounds, to plot
	// it. It changes nothing of the result but its Path and, with RandomStart, the replicates' Orbit.
	ClosePath bool
	Iterates  Iterates

	// Threads does not change the result. The default is every core.
	Threads int
	// Archive, if given, supplies the replicates that it has, and stores the others as they are played.
	// It does not change the result.
	Archive *archive.Shelf
	// Progress is called a few times a second, by one goroutine at a time.
	Progress func(Progress)
}

// Progress is the state of a run that is being played.
type Progress struct {
	Done  float64 // the fraction of the work, or 0 if the run has no fixed length
	Round int     // of one running replicate
	Gap   float64 // as last measured in that replicate
	// UnsavedDuration is how long the run has played with a game or a learner that has no checkpoints, or else 0.
	UnsavedDuration time.Duration
}

// Defaults and limits of an experiment.
const (
	DefaultRounds = setup.DefaultRounds
	MaxRounds     = setup.MaxRounds
	MaxReplicates = 1_000_000
)

// WithDefaults returns the experiment as it will be run, or a [game.InputError].
func (e Experiment) WithDefaults() (Experiment, error) {
	if isNil(e.Game) {
		return e, game.NewInputError("game", "an experiment needs a game")
	}
	for i, rule := range e.Learners {
		if isNil(rule) {
			return e, game.NewInputError("learner", "entry %d of the list is nil", i+1)
		}
	}
	if e.Feedback.Kind == "" && e.Feedback.GroupKinds == nil {
		e.Feedback.Kind, e.Feedback.GroupKinds = learn.InferFeedbackKind(e.Learners), learn.InferGroupKinds(e.Learners)
		if game.ResolveTraits(e.Game).Continuing {
			e.Feedback.Kind, e.Feedback.GroupKinds = feedback.Payoff, nil
		}
	}
	e.Updates = cmp.Or(e.Updates, getDefaultUpdates(e.Learners))
	if e.Rounds == 0 && (e.Until == 0 || e.StableRounds > 0) {
		e.Rounds = e.DefaultRoundCount()
	}
	e.Replicates, e.Threads = cmp.Or(e.Replicates, 1), cmp.Or(e.Threads, runtime.GOMAXPROCS(0))
	if len(e.Learners) == 0 {
		e.Learners = []learn.Rule{gradient.OGD{Reweight: gradient.KnownReception}}
	}
	if game.IsMarkov(e.Game.Groups()) {
		e.Learners = policy.AdaptToMarkovGame(e.Learners)
	}
	if game.IsTree(e.Game.Groups()) {
		e.Learners = cfr.AdaptToTree(e.Learners)
	}
	return e, e.validate()
}

// DefaultRoundCount returns how many rounds are played if Rounds is not set, unless Until alone ends the run.
func (e Experiment) DefaultRoundCount() int {
	// A team's round is an episode followed by planning. A game whose counterfactuals cost highCost rounds
	// computes them in every round, unless the feedback is only the payoff.
	const teamRounds, highCost, costlyRounds = 50, 500, DefaultRounds / 10
	const stableRoundsFactor = 1000 // ends a run whose greedy actions never stop changing
	if e.StableRounds > 0 {
		return min(e.StableRounds, MaxRounds/stableRoundsFactor) * stableRoundsFactor
	}
	if setup.FindTeamRule(e.Learners) != nil {
		return teamRounds
	}
	if game.IsTree(e.Game.Groups()) {
		const treeEpisodes = 100 * DefaultRounds // an episode updates only the infosets on one path
		if e.Feedback.HasKind(feedback.Full) {
			return DefaultRounds
		}
		return treeEpisodes
	}
	if game.ResolveTraits(e.Game).CounterfactualCost >= highCost && e.Feedback.EffectiveKind() != feedback.Payoff {
		return costlyRounds
	}
	return DefaultRounds
}

// newPriceRule returns the rule that adjusts the prices of shared constraints. Under noise, prices and
// actions oscillate slowly about each other. The anchor damps that, and so does a look-ahead of many short
// steps, which acts as the penalty of an augmented Lagrangian.
func newPriceRule(isNoisy bool) learn.Rule {
	const noisyLookAhead = 16
	if isNoisy {
		return gradient.Optimistic{Anchored: true, LookAhead: noisyLookAhead}
	}
	return gradient.Optimistic{}
}
