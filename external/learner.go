package external

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Rule is a learner that the program implements. Each player has separate requests.
type Rule struct {
	// ObservesActions sends the program the other players' actions and the context, in a finite game.
	ObservesActions bool
	// ReportsAverage makes the time average of play the reported strategy.
	ReportsAverage bool
	// Settings is JSON that is passed on to the program, or empty.
	Settings string

	session *Session
}

var _ SessionBinder[learn.Rule] = Rule{}

// WithSession implements [SessionBinder].
func (r Rule) WithSession(s *Session) learn.Rule {
	r.session = s
	return r
}

// Name implements [learn.Rule].
func (Rule) Name() string { return "external" }

// Needs implements [learn.Rule].
func (r Rule) Needs() learn.Needs {
	if r.ObservesActions {
		return learn.Needs{Feedback: feedback.PayoffAndActions}
	}
	return learn.Needs{Feedback: learn.AnyFeedback}
}

// Start implements [learn.Rule].
func (r Rule) Start(seat learn.Seat) (learn.Learner, error) {
	if r.session == nil {
		return nil, errors.New("the external learner needs a program")
	}
	l := &learner{Rule: r, Seat: seat, crowd: seat.Set.Crowd, batch: seat.Start.Batch(), strategy: seat.Set.Var(seat.Start)}
	_, l.hasMixedStrategy = seat.Set.Factors[0].(space.Simplex)
	if r.ReportsAverage {
		return averagingLearner{l}, nil
	}
	return l, nil
}

type learner struct {
	Rule
	learn.Seat
	crowd            *tape.Crowd
	batch            *tape.Batch
	strategy         *tape.Var
	hasMixedStrategy bool
	pending          []playerLane // the subject of each request of the current exchange
}

type playerLane struct{ player, lane int }

type averagingLearner struct{ *learner }

func (averagingLearner) AveragesPlay() {}

func (l *learner) Strategy() *tape.Value { return l.Set.Nearest(l.strategy.Get()) }

// A requestField is a key of a request, with a scalar or a vector for each player.
type requestField struct {
	key      string
	value    *tape.Value
	isVector bool
}

// requestFields lists the fields of one request type. Those whose value is nil are omitted.
type requestFields []requestField

func (f requestFields) listValues() (values []*tape.Value) {
	for _, field := range f {
		if field.value != nil {
			values = append(values, field.value)
		}
	}
	return values
}

func (f requestFields) addToRequest(r *requestBuilder, arrays []tape.Array, m playerLane) {
	for _, field := range f {
		switch {
		case field.value == nil:
			continue
		case field.isVector:
			r.addKey(field.key).addRow(arrays[0], m.player, m.lane)
		default:
			r.addKey(field.key).addNumber(arrays[0].At(m.player, 0, m.lane))
		}
		arrays = arrays[1:]
	}
}

// exchangeRequests sends a request for each player and lane that isSelected accepts, and passes each reply to
// handleReply.
func (l *learner) exchangeRequests(kind string, round int, isSelected func(playerLane) bool, addFields func(*requestBuilder, playerLane), handleReply func(*reply, playerLane) error) {
	l.pending = l.pending[:0]
	for lane := range l.batch.ReplicateCount() {
		for player := range l.crowd.PlayerCount() {
			if m := (playerLane{player, lane}); isSelected(m) {
				l.pending = append(l.pending, m)
				addFields(l.session.beginRequest(kind, l.batch.Options().FirstReplicate+lane, round).addIntegerField("player", l.crowd.FirstPlayer()+player), m)
			}
		}
	}
	l.session.exchangeRequests(0, func(i int, r *reply) error { return handleReply(r, l.pending[i]) })
}

func selectEveryLane(playerLane) bool { return true }

func (l *learner) broadcastToActionShape(v *tape.Value) *tape.Value {
	return l.crowd.Broadcast(v, l.Set.Size())
}

func (l *learner) Decide() learn.Decision {
	low, high := l.Set.Bounds()
	startFields := requestFields{{"start", l.broadcastToActionShape(l.Seat.Start), true}, {"low", l.broadcastToActionShape(low), true}, {"high", l.broadcastToActionShape(high), true}}
	if _, unbounded := l.Set.Factors[0].(space.ControllerGain); unbounded {
		startFields = startFields[:1]
	}
	decideFields := requestFields{{key: "open", isVector: true}, {key: "context", isVector: true}}
	if l.Growing {
		decideFields[0].value = l.broadcastToActionShape(high)
	}
	if l.Observation != nil {
		decideFields[1].value = l.Observation.Context
	}
	inputs, shape := append(append([]*tape.Value{l.strategy.Get()}, startFields.listValues()...), decideFields.listValues()...), l.crowd.Shape(l.Set.Size())
	outputs := l.batch.Call(inputs, []tape.Shape{shape, shape}, func(round int, in, out []tape.Array) error {
		if round == 1 {
			addFields := func(r *requestBuilder, m playerLane) { startFields.addToRequest(l.addStartFields(r, m), in[1:], m) }
			l.exchangeRequests("start", round, selectEveryLane, addFields, func(*reply, playerLane) error { return nil })
		}
		l.prefillOutputs(in[0], out...)
		addFields := func(r *requestBuilder, m playerLane) { decideFields.addToRequest(r, in[1+len(startFields):], m) }
		l.exchangeRequests("decide", round, selectEveryLane, addFields, func(r *reply, m playerLane) error { return l.storeDecision(r, m, out[0], out[1]) })
		return nil
	})
	l.strategy.Set(outputs[1])
	action := l.Set.Nearest(outputs[0])
	return learn.Decision{Action: action, Memo: []*tape.Value{l.crowd.Broadcast(l.batch.Round(), 1), l.broadcastToActionShape(action)}}
}

// prefillOutputs copies strategies to outputs, as the default for missing replies.
func (l *learner) prefillOutputs(strategies tape.Array, outputs ...tape.Array) {
	for _, out := range outputs {
		copy(out.Data, strategies.Data)
	}
}

func (l *learner) addStartFields(r *requestBuilder, m playerLane) *requestBuilder {
	o := l.batch.Options()
	key := random.Seed(o.Seed).For("external learner").With(uint64(o.FirstReplicate + m.lane)).With(uint64(l.crowd.FirstPlayer() + m.player))
	r.addIntegerField("seed", int(key>>33)).addKey("feedback").addJSON(l.FeedbackKind)
	if l.Settings != "" {
		r.addKey("settings").addRaw(l.Settings)
	}
	set := "continuous"
	if policy, isPolicy := l.Set.Factors[0].(*space.Policy); isPolicy {
		_, open := policy.States.Bounds()
		counts := open.SumComponents().Array()
		set = "policy"
		r.addKey("discount").addNumber(l.Discount).addKey("choices").addList(policy.States.Crowd.PlayerCount(), func(state int) { r.addNumber(counts.At(state, 0, 0)) })
	} else if behavior, isTree := l.Set.Factors[0].(*space.Behavior); isTree {
		set = "tree"
		offsets, parents := behavior.Treeplex.Offsets, behavior.Treeplex.Parents
		r.addKey("choices").addList(len(parents), func(infoset int) { r.addNumber(float64(offsets[infoset+1] - offsets[infoset])) })
		r.addKey("parents").addJSON(parents)
	} else if l.hasMixedStrategy {
		set = "choices"
	}
	return r.addKey("set").addJSON(set)
}

func (l *learner) storeDecision(r *reply, m playerLane, action, strategy tape.Array) error {
	if r.Choice != nil {
		if !l.hasMixedStrategy || *r.Choice < 0 || *r.Choice >= action.Size {
			return fmt.Errorf(`this player has no "choice" %d`, *r.Choice)
		}
		r.Action = slices.Repeat([]*float64{new(0.0)}, action.Size)
		r.Action[*r.Choice] = new(1.0)
	}
	if r.Strategy == nil {
		r.Strategy = r.Action
	}
	return cmp.Or(l.storePoint("action", r.Action, action, m), l.storePoint("strategy", r.Strategy, strategy, m))
}

// storePoint is [storeVector] that rejects a mixed strategy unless it is a probability vector, because projection
// would silently distort it.
func (l *learner) storePoint(key string, point []*float64, to tape.Array, m playerLane) error {
	const sumTolerance = 1e-5
	if err := storeVector(key, point, to, m.player, m.lane); err != nil || !l.hasMixedStrategy {
		return err
	}
	total := 0.0
	for _, probability := range point {
		total += math.Abs(*probability)
	}
	if math.Abs(total-1) > sumTolerance {
		return fmt.Errorf("%q needs probabilities that sum to 1, and these sum to %.6g", key, total)
	}
	return nil
}

func (l *learner) Learn(memo []*tape.Value, o learn.Outcome) {
	learnFields := requestFields{{"decided", memo[0], false}, {"action", memo[1], true}, {"reception", o.Reception, false}}
	switch {
	case o.NextState != nil:
		learnFields = append(learnFields, requestField{"taken", o.Choice, true}, requestField{"rewards", o.Signal, true}, requestField{"next", o.NextState, true})
	case l.FeedbackKind == feedback.Full:
		learnFields = append(learnFields, requestField{"gradient", l.broadcastToActionShape(o.Signal), true})
	default:
		learnFields = append(learnFields, requestField{"reward", o.Signal, false}, requestField{"choice", o.Choice, false}, requestField{"chance", o.Probability, false},
			requestField{"others", o.OtherActions, true}, requestField{"excess", o.ConstraintExcess, true})
	}
	inputs := append([]*tape.Value{l.strategy.Get(), o.Arrived}, learnFields.listValues()...)
	l.strategy.Set(l.batch.Call(inputs, []tape.Shape{l.crowd.Shape(l.Set.Size())}, func(round int, in, out []tape.Array) error {
		l.prefillOutputs(in[0], out...)
		arrived := func(m playerLane) bool { return in[1].At(m.player, 0, m.lane) != 0 }
		l.exchangeRequests("learn", round, arrived, func(r *requestBuilder, m playerLane) { learnFields.addToRequest(r, in[2:], m) }, func(r *reply, m playerLane) error {
			if r.Strategy == nil {
				return nil
			}
			return l.storePoint("strategy", r.Strategy, out[0], m)
		})
		return nil
	})[0])
}
