package stage

import (
	"cmp"

	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// State is what the engine and the stages share while they record one batch.
type State struct {
	*setup.Setup
	Options      tape.Options
	Batch        *tape.Batch
	Arena        game.Arena
	Capabilities game.Capabilities // of Arena
	GroupStates  []*GroupState
	// Selection is nil unless the arena is a [game.LaneSkipper].
	Selection *game.LaneSelection

	// MayTraceMeasurement is false while the engine takes a measurement of which it will keep only the gap.
	MayTraceMeasurement bool

	// Stages set the other fields.

	// IsBlackBox says that the arena answers only the queries that are played, and cannot be replayed.
	IsBlackBox bool
	// HasExactRegret says that regret is not measured along tangents.
	HasExactRegret bool
	// HasPolicyGap says that the gap is that of the policies over the whole run, and of no one profile.
	HasPolicyGap bool
	// Prices holds the round's prices of the shared constraints, or is nil if there are none.
	Prices *tape.Value
	// EarlyStop is set if a replicate may end before the others of its batch.
	EarlyStop *EarlyStop
	// PlayRounds, if set, is a faster equivalent of the recorded round in a run that counts every round. It reports
	// whether it has played them.
	PlayRounds func(first, count int) (isPlayed bool, err error)
	// FindLastChange returns the last round in which a greedy action of the replicate in lane changed. It is set
	// with StableRounds.
	FindLastChange func(lane int) int
}

// GroupState is a group's learner, action set and channel.
type GroupState struct {
	game.Group
	Learner      learn.Learner
	Capabilities learn.Capabilities // of Learner
	Set          *space.Set
	Channel      *feedback.GroupChannel
	UsesFeedback bool

	// Decision and Outcome belong to the round being recorded. Outcome is as sent, before any delay.
	Decision learn.Decision
	Outcome  learn.Outcome
}

// EarlyStop says where and why replicates ended at a profile that has no finite payoffs.
type EarlyStop struct {
	// Round holds the round in which each replicate ended, or 0.
	Round *tape.Var
	// DescribeFailure says what is wrong with the profile.
	DescribeFailure func(profile [][]float64) string
}

// HasFirstReplicate reports whether lane 0 of the batch is the experiment's first replicate.
func (s *State) HasFirstReplicate() bool { return s.Options.FirstReplicate == 0 }

// FindLastRound returns the last round of the replicate in lane, when its batch has played round.
func (s *State) FindLastRound(lane, round int) int {
	if s.EarlyStop == nil {
		return round
	}
	return cmp.Or(int(s.EarlyStop.Round.Array().Data[lane]), round)
}

// ZeroAfterStop records v until a replicate stops early, and zero from then on.
func (s *State) ZeroAfterStop(v *tape.Value) *tape.Value {
	if s.EarlyStop == nil {
		return v
	}
	return tape.Where(s.EarlyStop.Round.Get(), s.Batch.Number(0), v)
}

// Query is one evaluation of the game.
type Query struct {
	// Index is 0 for the round's actions, and 1 for the probes.
	Index int
	// Turn counts the updates that precede the query in its round. It is 0 unless the updates alternate.
	Turn int
	// Strategies is what the players submit, and Actions what is played. A sampled choice is played as
	// the pure strategy that takes it, and Choices then holds its index.
	Strategies, Actions, Choices game.Profile
	// NetReplies is Replies less the prices of shared constraints.
	Replies, NetReplies []game.Reply
}

// isFirstOfRound reports whether no query precedes q in its round.
func (q *Query) isFirstOfRound() bool { return q.Index == 0 && q.Turn == 0 }

// Count is what a round adds to payoffs and regret.
type Count struct {
	Actions game.Profile
	Replies []game.Reply
}

// Totals holds the weighted sums of the counted rounds.
type Totals struct {
	// Weight is the number of rounds that the counted one represents, and TotalWeight its sum.
	Weight      *tape.Value
	TotalWeight *tape.Var
	// Payoffs and Regrets have an entry for each group, summed over its players. Regrets is updated only
	// when a replicate ends.
	Payoffs, Regrets []*tape.Var
}

// Measurement is what is recorded to be measured between rounds.
type Measurement struct {
	// Profile is the run's answer: the average play if IsAverage, and otherwise the last. OtherProfile
	// is the other of the two, and is nil if the average is not kept.
	Profile, OtherProfile game.Profile
	IsAverage             bool
	Metrics               []game.Metric
	// Position is that of a [certify.GapSample]. Adding 0 times a value makes the run fail if that value
	// is not finite.
	Position *tape.Value
	// AuxiliaryMeters are run before each measurement, so that Metrics may read their gaps.
	AuxiliaryMeters []*certify.Meter
}

// Answer is the part of a result that belongs to the experiment's first replicate. Package settle
// documents the fields, and archives store them by name.
type Answer struct {
	Profile   [][]float64
	ProfileIs string
	Gap       certify.Gap
	Prices    []float64
	Path      rundata.Path
	Tables    []game.Table
	Metrics   []string
	Reached   *rundata.EquilibriumSummary
	// Widths has the largest extent of a player's set in each component, by group. It is empty for a set that is not continuous.
	Widths [][]float64
}
