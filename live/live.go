// Package live runs a learner against a real system, one call at a time. Given the same seed and feedback, it
// makes the same decisions as in a run against an external program.
package live

import (
	"errors"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Learner is a compiled rule. It retains no agent state between calls, so one serves every [Agent] with the same
// settings. It is not safe for concurrent use.
type Learner struct {
	batch *tape.Batch
	state *tape.State // the learner's variables
	model *modelCodec // nil unless the learner has state outside the tape
	memo  *tape.State // of a decision

	signal, reception, context, others *tape.Var // inputs; context and others may be nil
	output, choice                     *tape.Var

	decideProgram, learnProgram *tape.Program
	getStrategyProgram          func() *tape.Program // compiles at the first call
	hasKnownLoss                bool                 // the loss probability is configured, so reception is not estimated
	hasFailed                   bool
}

// Agent is the complete state of a live learner between calls.
type Agent struct {
	Seed   uint64
	Player int // zero-based index in a simulated game, which with Seed keys the random draws
	// Decisions is the current round. Feedbacks and Lost count the closed decisions.
	Decisions, Feedbacks, Lost int
	// State is the learner's variables, serialised by [tape.State], and Model the JSON of a [learn.Stateful]. Both are
	// initially empty. A call replaces the slices, and never modifies their contents.
	State, Model []byte
}

// EstimateReceptionProbability estimates the probability that feedback arrives. Open decisions do not count.
func (a *Agent) EstimateReceptionProbability() float64 {
	return float64(1+a.Feedbacks) / float64(1+a.Feedbacks+a.Lost)
}

// Decision is the output of [Learner.Decide].
type Decision struct {
	Action []float64 // with choices, the mixed strategy
	Choice int       // sampled from that strategy, or -1
	Memo   []byte    // for [Learner.Learn]
}

// View is the sizes of the context and of the other players' actions, for a learner that observes them. An [Agent]
// may move to a Learner with a different Others until its first feedback.
type View struct{ Context, Others int }

// ErrOverflow reports that a call would have made the learner's state non-finite. The agent is unchanged.
var ErrOverflow = errors.New("the learner's numbers would overflow")

// Decide advances a by one round, and returns its decision. Only a learner that observes actions uses context.
func (l *Learner) Decide(a *Agent, context []float64) (Decision, error) {
	if err := setInput(l.context, "context", context); err != nil {
		return Decision{}, err
	}
	action, err := l.computeOutput(l.decideProgram, a, a.Decisions+1)
	if err == nil {
		err = l.saveState(a)
	}
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Action: action, Choice: -1, Memo: l.memo.Save(nil)}
	if a.Decisions++; l.choice != nil {
		d.Choice = int(l.choice.Array().Data[0])
	}
	return d, nil
}

// Learn applies the feedback for any open decision of a, identified by memo. The signal is a reward, or under full
// feedback a gradient. The step size is that of the agent's current round.
func (l *Learner) Learn(a *Agent, memo []byte, signal, others []float64) error {
	if err := errors.Join(setInput(l.signal, "gradient", signal), setInput(l.others, "others", others), l.memo.Load(memo)); err != nil {
		return err
	}
	l.reception.Edit(func(to tape.Array) {
		if to.Data[0] = a.EstimateReceptionProbability(); l.hasKnownLoss {
			to.Data[0] = 1
		}
	})
	if err := l.runProgram(l.learnProgram, a, a.Decisions); err != nil {
		return err
	}
	next := *a
	next.Feedbacks++
	if err := l.saveState(&next); err != nil {
		return err
	}
	*a = next
	return nil
}

// Strategy returns the current strategy of a, without exploration.
func (l *Learner) Strategy(a *Agent) ([]float64, error) {
	return l.computeOutput(l.getStrategyProgram(), a, max(a.Decisions, 1))
}

// setInput copies numbers to v, unless v is nil. A length error names key.
func setInput(v *tape.Var, key string, numbers []float64) error {
	if v == nil {
		return nil
	}
	if size := v.Array().Size; len(numbers) != size {
		return game.NewInputError(key, "has %d numbers, and the agent needs %d", len(numbers), size)
	}
	v.Edit(func(to tape.Array) { to.WritePlayer(numbers, 0, 0) })
	return nil
}

func (l *Learner) runProgram(program *tape.Program, a *Agent, round int) error {
	if err := errors.Join(l.state.Load(a.State), l.model.loadState(a.Model)); err != nil {
		return err
	}
	l.batch.RekeyDraws(a.Seed, a.Player)
	err := program.Run(round, 1)
	l.hasFailed = err != nil
	return err
}

// HasFailed reports whether the learner itself has failed, after which every call fails.
func (l *Learner) HasFailed() bool { return l.hasFailed }

func (l *Learner) saveState(a *Agent) error {
	saved, err := l.model.saveState(a.Feedbacks == 0)
	if err != nil || !l.state.IsFinite() {
		return ErrOverflow // JSON encoding fails only on non-finite numbers
	}
	a.State, a.Model = l.state.Save(nil), saved
	return nil
}

// computeOutput runs program for a in round, and returns the value of l.output.
func (l *Learner) computeOutput(program *tape.Program, a *Agent, round int) ([]float64, error) {
	if err := l.runProgram(program, a, round); err != nil {
		return nil, err
	}
	output := l.output.Array().Vector(0, 0)
	if slices.ContainsFunc(output, func(x float64) bool { return !tape.IsFinite(x) }) {
		return nil, ErrOverflow
	}
	return output, nil
}
