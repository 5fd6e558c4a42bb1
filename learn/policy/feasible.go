package policy

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

var errNoCoupling = errors.New("it is for a Markov game with constraints, and this game is not one")

// FeasibleResponse is coordinate ascent under coupling constraints, after Alatur, Ramponi, He and Krause (2024). The
// players take turns. In its turn a player learns the decision process that it faces, and then moves:
//
//	occupancy ← occupancy + step × (occupancy of its best feasible response - occupancy)
//
// The constraints are linear in one player's occupancy measure, so with exact feedback a profile that keeps them goes on
// keeping them. Feedback counts only if it was both sent and received in the turn, while the others were not moving.
type FeasibleResponse struct {
	// Step is [ComputeResponseStep] if it is not given.
	Step learn.Schedule
	// Explore is the share of uniform play in the player's sampled turns. It falls if it is not given.
	Explore learn.Schedule
	// TurnRounds is the length of every turn. If it is 0, that follows from the feedback.
	TurnRounds int
}

// ComputeResponseStep returns the default step of a player's move number n, from 1. It rises at first, so that the players
// share the constraints' slack and the first to move does not take it all. It then falls, which averages noise and
// cycles away, and still closes the distance to a fixed response like n^-16.
func ComputeResponseStep(n int) float64 {
	const rampMoveCount, decayMoveCount = 32, 16
	return min(float64(n)/rampMoveCount, decayMoveCount/float64(n))
}

// Name implements [learn.Rule].
func (FeasibleResponse) Name() string { return "feasible-response" }

// Needs implements [learn.Rule].
func (FeasibleResponse) Needs() learn.Needs {
	return learn.Needs{Feedback: learn.AnyFeedback, OwnModel: true}
}

// Start implements [learn.Rule].
func (r FeasibleResponse) Start(seat learn.Seat) (learn.Learner, error) {
	if seat.Coupling == nil {
		return nil, errNoCoupling
	}
	if err := cmp.Or(validateShare("step", r.Step), validateShare("explore", r.Explore)); err != nil {
		return nil, err
	}
	b := seat.Set.Crowd.Batch()
	l := &feasibleLearner{
		rule: r, seat: seat, model: seat.Coupling.NewOwnModel(), turns: newTurnSchedule(seat.Coupling, r.TurnRounds),
		policy: seat.Set.Var(seat.Start), states: make([]responseState, b.ReplicateCount()), isSampled: seat.FeedbackKind != feedback.Full,
	}
	for i := range l.states {
		l.states[i].Statistics = make([]float64, l.model.StatisticCount())
	}
	b.Remember(&l.states)
	return l, nil
}

type feasibleLearner struct {
	rule      FeasibleResponse
	seat      learn.Seat
	model     game.OwnModel
	turns     *turnSchedule
	policy    *tape.Var
	states    []responseState // by replicate
	isSampled bool
}

// responseState is the state of one replicate. Checkpoints store its fields by name.
type responseState struct {
	Statistics []float64
	StepCount  float64 // the weight of the sampled steps in Statistics
	// ObservedPass and MovedPass are the last passes, from 1, in which the player received feedback and moved.
	ObservedPass, MovedPass int
	MoveCount               int
}

func (l *feasibleLearner) Strategy() *tape.Value { return l.policy.Get() }

func (l *feasibleLearner) Decide() learn.Decision {
	set, action := l.seat.Set, l.policy.Get()
	b := set.Crowd.Batch()
	if l.isSampled {
		clock := b.Apply(nil, []tape.Shape{{Size: 1}, {Size: 1}}, func(round int, _, out []tape.Array) error {
			turn, isOwn := l.turns.findTurn(round), 0.0
			if turn.contains(round) {
				isOwn = 1
			}
			for r := range l.states {
				out[0].Data[r], out[1].Data[r] = isOwn, float64(turn.pass)
			}
			return nil
		})
		share := clock[1].PowScalar(-explorationDecay)
		if l.rule.Explore.IsSet() {
			share = l.rule.Explore.CurrentValue(l.seat)
		}
		action = action.Add(set.Centre().Sub(action).Mul(share.Mul(clock[0])))
	}
	return learn.Decision{Action: action, Memo: []*tape.Value{set.Crowd.Broadcast(b.Round(), 1)}}
}

func (l *feasibleLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	set := l.seat.Set
	step := set.Crowd.Batch().Number(0)
	if l.rule.Step.IsSet() {
		step = l.rule.Step.CurrentValue(l.seat)
	}
	inputs := []*tape.Value{l.policy.Get(), o.Arrived, memo[0], step, o.Signal, o.Metric}
	if l.isSampled {
		inputs = append(inputs[:5], o.Choice, o.NextState, o.ConstraintExcess)
	}
	policy, message := make([]float64, set.Size()), make([][]float64, len(inputs)-4)
	for k := range message {
		message[k] = make([]float64, inputs[4+k].Size)
	}
	l.policy.Set(step.Batch().Apply(inputs, []tape.Shape{set.Crowd.Shape(set.Size())}, func(round int, in, out []tape.Array) error {
		turn := l.turns.findTurn(round)
		for r := range l.states {
			state := &l.states[r]
			in[0].ReadPlayer(policy, 0, r)
			if in[1].At(0, 0, r) != 0 && turn.contains(round) && turn.contains(int(in[2].At(0, 0, r))) {
				for k, field := range message {
					in[4+k].ReadPlayer(field, 0, r)
				}
				l.addMessage(state, turn.pass, message)
			}
			if round == turn.lastRound && state.ObservedPass == turn.pass && state.MovedPass < turn.pass {
				state.MovedPass = turn.pass
				l.movePolicy(state, policy, in[3].At(0, 0, r))
			}
			out[0].WritePlayer(policy, 0, r)
		}
		return nil
	})[0])
}

// addMessage adds feedback of the given pass to the statistics: the two parts of the exact model, or the rewards, choices,
// next states and constraint values of sampled steps.
func (l *feasibleLearner) addMessage(state *responseState, pass int, message [][]float64) {
	// Under noise, earlier turns keep some weight. That covers the choices that a turn misses, and the others' moves
	// since then become small.
	const noisyRetention = 0.25
	if state.ObservedPass < pass {
		retention := 0.0
		if l.isSampled || l.seat.Noisy {
			retention = noisyRetention
		}
		floats.Scale(retention, state.Statistics)
		state.ObservedPass, state.StepCount = pass, retention*state.StepCount
	}
	rewards := message[0]
	if !l.isSampled {
		floats.Add(state.Statistics[:len(rewards)], rewards)
		floats.Add(state.Statistics[len(rewards):], message[1])
		return
	}
	values := make([]float64, len(l.seat.Coupling.Limits))
	for step, reward := range rewards {
		for k := range values {
			values[k] = message[3][k*len(rewards)+step]
		}
		l.model.AddStep(state.Statistics, int(message[1][step]), int(message[2][step]), reward, values)
	}
	state.StepCount += float64(len(rewards))
}

func (l *feasibleLearner) movePolicy(state *responseState, policy []float64, step float64) {
	// From samples it aims inside each constraint by about half a standard error, as a fraction of the values' range.
	const marginFactor = 0.125
	margin := 0.0
	if l.isSampled {
		margin = marginFactor / math.Sqrt(state.StepCount)
	}
	if !l.rule.Step.IsSet() {
		step = ComputeResponseStep(state.MoveCount + 1)
	}
	if l.model.ImprovePolicy(state.Statistics, policy, step, margin) {
		state.MoveCount++
	}
}
