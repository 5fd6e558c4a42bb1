package live

import (
	"fmt"
	"sync"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// New compiles the learner, start and feedback of a one-player experiment, whose game provides only the action
// set. Loss, delay and noise are not simulated: they only configure the learner. Under payoff feedback the default
// learner is [bandit.Estimator], or with choices [regret.TsallisINF] with adaptive forgetting, which tracks a
// change of the best choice.
func New(e settle.Experiment, view View) (*Learner, error) {
	usesDefault := len(e.Learners) == 0 && e.Feedback.EffectiveKind() != feedback.Full
	if usesDefault {
		e.Learners = []learn.Rule{bandit.Estimator{}}
	}
	e, err := e.WithDefaults()
	if err != nil {
		return nil, err
	}
	if usesDefault && game.HasFiniteActionSets(e.Game.Groups()) {
		e.Learners = []learn.Rule{regret.TsallisINF{Forgetting: regret.Forgetting{Adaptive: true}}}
	}
	rule, groups := e.Learners[0], e.Game.Groups()
	switch playerCount, _ := game.CountPlayersAndEntries(groups); {
	case playerCount != 1:
		return nil, game.NewInputError("game", "a live agent is one player")
	case e.Feedback.Loss.Formula != nil || e.Feedback.Loss.Trace != nil:
		return nil, game.NewInputError("feedback.loss", "a live agent's loss is a number; leave it out to have it estimated")
	case rule.Needs().Lipschitz:
		return nil, game.NewInputError("learner", "%s takes its scale from the game, which a live agent does not know; give it a penalty", rule.Name())
	}
	l, isFinite := &Learner{batch: tape.NewBatch(tape.Options{Replicates: 1})}, game.HasFiniteActionSets(groups)
	arena, err := e.Game.Open(l.batch)
	if err != nil {
		return nil, err
	}
	seat := learn.NewSeat(arena.Sets()[0], 1, e.Start, e.Feedback)
	seat.SamplesChoice, seat.ChecksValues = isFinite && seat.FeedbackKind != feedback.Full, true
	if isFinite && rule.Needs().Feedback == feedback.PayoffAndActions {
		seat.Observation = &learn.ObservationSpec{ActionFeatures: game.RecordActionFeatures(arena, groups, 0), OtherActionsSize: view.Others}
		if l.context, l.others = l.newOptionalVar(view.Context), l.newOptionalVar(view.Others); l.context != nil {
			seat.Observation.Context = l.context.Get()
		}
	}
	learner, err := learn.StartLearner(rule, seat, groups[0].Name)
	if err != nil {
		return nil, err
	}
	if _, isProber := learner.(learn.Prober); isProber {
		return nil, game.NewInputError("learner", "%s makes two queries per round, and a live agent gets one feedback; use one-point or optimistic", rule.Name())
	}
	if l.model, err = newModelCodec(learner); err != nil {
		return nil, err
	}
	if !l.recordPrograms(learner, rule.Needs(), seat.Set, e.Feedback, isFinite) {
		return nil, game.NewInputError("learner", "%s cannot play live: it has state that cannot be saved", rule.Name())
	}
	return l, nil
}

// newOptionalVar returns nil for a size of 0.
func (l *Learner) newOptionalVar(size int) *tape.Var {
	if size == 0 {
		return nil
	}
	return l.batch.Var(size, l.batch.Number(0))
}

// recordPrograms records the decide and learn stages of the engine's round as separate programs. It reports
// whether every variable that they set is named, and therefore serialised.
func (l *Learner) recordPrograms(s learn.Learner, needs learn.Needs, set *space.Set, channel feedback.Channel, isFinite bool) (isSerializable bool) {
	b, isFullFeedback, isSerializable := l.batch, channel.EffectiveKind() == feedback.Full, true
	record := func(f func()) *tape.Program {
		return b.Record(func() {
			f()
			isSerializable = isSerializable && !b.SetsUnnamedVar()
		})
	}
	l.state, l.signal, l.reception = tape.NewState(b.NamedVars()...), l.newOptionalVar(1), l.newOptionalVar(1)
	if l.output = l.newOptionalVar(set.Size()).Named("answer"); isFullFeedback {
		l.signal = l.newOptionalVar(set.Size())
	}
	outcome := learn.Outcome{Signal: l.signal.Get()}
	if l.others != nil {
		outcome.OtherActions = l.others.Get()
	}

	var memoVars []*tape.Var
	addMemo := func(name string, v *tape.Value) (stored *tape.Value) {
		variable := l.newOptionalVar(v.Size).Named(name)
		stored, memoVars = variable.Get(), append(memoVars, variable)
		variable.Set(v)
		return stored
	}
	var memo []*tape.Value
	l.decideProgram = record(func() {
		d := s.Decide()
		action := l.output.Set(d.Action)
		if isFinite {
			choice := set.SampleChoice(action, 0)
			l.choice = l.newOptionalVar(1).Named("choice")
			if l.choice.Set(choice); !isFullFeedback {
				outcome.Choice, outcome.Probability = addMemo("choice", choice), addMemo("chance", action.Dot(choice.OneHot(set.Size())))
			}
		}
		for i, part := range d.Memo {
			memo = append(memo, addMemo(fmt.Sprint("memo ", i), part))
		}
	})
	l.memo = tape.NewState(memoVars...)
	l.getStrategyProgram = sync.OnceValue(func() *tape.Program { return b.Record(func() { l.output.Set(s.Strategy()) }) })

	// The outcome uses the same operations as in a run against an external program, so that rounding is identical.
	_, knownReception := channel.Open(set.Crowd, 1).ApplyLoss(nil)
	outcome.Arrived, outcome.Reception = b.Var(1, b.Number(1)).Get(), knownReception.Mul(l.reception.Get())
	if channel.Delay.IsEnabled() && isFullFeedback && !needs.RawOutcome {
		outcome.Signal = set.ProjectTangent(outcome.Signal)
	}
	l.learnProgram, l.hasKnownLoss = record(func() { s.Learn(memo, outcome) }), !knownReception.IsLiteral(1)
	return isSerializable
}
