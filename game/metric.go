package game

// The names of the metrics that the engine emits or reads. They are columns in users' files.
const (
	// GapMetric is the first metric of every run that has a gap.
	GapMetric = "gap"
	// Movement is what a [GapEvaluator] measures instead of a gap that it cannot know, with no kind: how
	// far the strategies have recently moved, as a fraction of their range.
	Movement = "movement"

	// WelfareMetric, TotalCostMetric and RewardMetric give the scale of the payoffs.
	WelfareMetric   = "welfare"
	TotalCostMetric = "total_cost"
	RewardMetric    = "reward"
	// ViolationMetric is the largest excess of a shared constraint.
	ViolationMetric = "violation"

	// DistanceMetric and EnergyMetric are measured from the experiment's reference profile.
	DistanceMetric = "distance"
	EnergyMetric   = "energy"

	// TrackingErrorMetric is the distance from the equilibrium of the current round. DynamicRegretMetric is the mean, for a
	// player and a round, of the gain from a best response in that round.
	TrackingErrorMetric = "tracking_error"
	DynamicRegretMetric = "dynamic_regret"

	// LastGapMetric and AverageGapMetric are the Nash gaps of the last and the average play.
	LastGapMetric    = "last_gap"
	AverageGapMetric = "average_gap"
	// NashGapMetric is the Nash gap of an answer whose own gap has the [LogitMeasure].
	NashGapMetric = "nash_gap"
	// CCEGapMetric, CEGapMetric and JointWelfareMetric describe the joint play: its gaps as a coarse
	// correlated and as a correlated equilibrium, and its mean welfare.
	CCEGapMetric       = "cce_gap"
	CEGapMetric        = "ce_gap"
	JointWelfareMetric = "joint_welfare"
	// ContextualCCEGapMetric and ConstrainedCCEGapMetric are the maximum regret of one player against a
	// fixed choice for each context, and against a feasible one.
	ContextualCCEGapMetric  = "contextual_cce_gap"
	ConstrainedCCEGapMetric = "constrained_cce_gap"
	// TransitionsMetric counts the sampled steps of a Markov game.
	TransitionsMetric = "transitions"

	// MeanMetricPrefix and LateMetricPrefix precede the name of a [RoundMetricSource]'s metric, for its
	// mean over all rounds and over about the last tenth of them.
	MeanMetricPrefix = "mean_"
	LateMetricPrefix = "late_"
)

// RelativeMeasure is the Measure of a [Gap] that is already a fraction of the payoffs' scale.
const RelativeMeasure = "relative"

// LogitMeasure is the Measure of a [Gap] from a logit equilibrium.
const LogitMeasure = "logit"
