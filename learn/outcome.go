package learn

import "example.com/settle.git/tape"

// Outcome is the feedback for one decision. Where Arrived is 0, its other values are finite and
// meaningless. Every field is a *tape.Value. A delayed message carries them in the order of their declaration,
// on which checkpoints depend, so add a new one at the end.
type Outcome struct {
	Arrived     *tape.Value // 1 or 0
	Reception   *tape.Value // the probability of arrival
	Signal      *tape.Value // the gradient under full feedback, and otherwise the payoff
	ProbeSignal *tape.Value // the signal from a [Prober]'s second query
	// Choice is the sampled index and Probability its probability. Both are set with [Seat.SamplesChoice].
	Choice, Probability *tape.Value
	// EquivalentChoices, if set, marks the choices that are known to have the same payoff as Choice,
	// including Choice. Probability is then their total probability.
	EquivalentChoices *tape.Value
	// NextState is set by sampled episodes. Choice, Signal and NextState then have one component for each
	// step: the index of the sampled policy component, its reward, and the next state. The terminal
	// state's index is the number of states.
	NextState *tape.Value
	// Metric accompanies the gradient of a dynamic game if [Needs.Metric] is set. The game defines its layout.
	Metric *tape.Value
	// OtherActions is the observation of the other players, and ConstraintExcess the amount by which Choice
	// exceeded each of the player's own constraints. Each is set if its size in the [ObservationSpec] is positive.
	// Under [Seat.Coupling], ConstraintExcess has each constraint's exact excess or, from episodes, its value at each step.
	OtherActions, ConstraintExcess *tape.Value
	// SignalCount is set for a [SignalMerger] when Signal is the mean of that many, which arrived in the same round.
	SignalCount *tape.Value
}

// RecordImportanceWeight records 1 / Reception where the outcome arrived, and zero elsewhere. Its expectation is 1.
func (o Outcome) RecordImportanceWeight() *tape.Value {
	return o.Arrived.Mul(o.Reception.SafeReciprocal())
}
