package external

import (
	"errors"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// Dynamic is a continuous-state game with known rewards, whose state transitions the program computes. A player's
// action is the weight vector of its policy, and a round is one episode.
type Dynamic struct {
	settings    Game
	environment *rollout.Environment
}

// NewDynamic returns the game of environment w, with the program as its unknown dynamics. It uses only Timeout,
// SendsSeeds and Params of settings.
func NewDynamic(w *rollout.Environment, settings Game) (Dynamic, error) {
	baseGame, err := dynamic.New(w, nil)
	return Dynamic{Game{BaseGame: baseGame, Timeout: settings.Timeout, SendsSeeds: settings.SendsSeeds, Params: settings.Params}, &rollout.Environment{Rules: w.Rules}}, err
}

// WithSession implements [SessionBinder].
func (d Dynamic) WithSession(s *Session) game.Game {
	d.settings.session = s
	return d
}

// CheckCompatibility implements [Simulator].
func (Dynamic) CheckCompatibility(feedbackKind feedback.Kind, hasTarget bool) error {
	return checkEpisodicCompatibility(feedbackKind, hasTarget)
}

// Environment implements [rollout.Game].
func (d Dynamic) Environment() *rollout.Environment { return d.environment }

// Traits implements [game.TraitSource].
func (Dynamic) Traits() game.Traits { return game.Traits{Unbatched: true, External: true} }

// Groups implements [game.Game].
func (d Dynamic) Groups() []game.Group { return d.settings.Groups() }

// Open implements [game.Game].
func (d Dynamic) Open(b *tape.Batch) (game.Arena, error) {
	opened, err := d.settings.Open(b)
	if err != nil {
		return nil, err
	}
	return &dynamicArena{arena: opened.(*arena), environment: d.environment, episodeRunner: rollout.NewEpisodeRunner(&d.environment.Rules), reward: b.Var(1, b.Number(0))}, nil
}

// A dynamicArena is the arena of a [Dynamic] game.
type dynamicArena struct {
	*arena
	environment      *rollout.Environment
	episodeRunner    *rollout.EpisodeRunner
	states, controls *tape.Value // of the most recently recorded query
	reward           *tape.Var   // the mean over players in the last complete episode
}

var errStepLost = errors.New("a step's reply was lost")

// Play returns zeros, because a policy's payoff is observable only by running an episode.
func (f *dynamicArena) Play(game.Profile) []game.Reply { return f.newZeroReplies() }

// ObserveEpisode implements [rollout.EpisodeObserver].
func (f *dynamicArena) ObserveEpisode([]*tape.Value) (states, controls *tape.Value) {
	return f.states, f.controls
}

// EvaluateGap implements [game.GapEvaluator].
func (f *dynamicArena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	gap, _ := f.arena.EvaluateGap(profile)
	return gap, []game.Metric{{Name: game.RewardMetric, Value: f.reward.Get()}}
}

// QueryFeedback implements [game.BlackBox]. If the reply to a step is lost, every player loses the episode's feedback.
func (f *dynamicArena) QueryFeedback(policies, _ game.Profile, _ bool) []game.Reply {
	w, controls := f.environment, 0
	for _, p := range w.Players {
		controls += len(p.Controls)
	}
	shapes := []tape.Shape{{Size: 1}, {Size: f.playerCount}, {Size: (w.Horizon + 1) * len(w.State)}, {Size: w.Horizon * controls}}
	outputs := f.batch.Call(policies, shapes, func(round int, in, out []tape.Array) error {
		record, score, err := f.episodeRunner.RunEpisode(rollout.ReadJointPolicy(in, 0), nil, f.newStepFunc(round), f.getRoundKey(0, round))
		if out[0].Data[0] = 0; err == nil {
			for i, numbers := range [][]float64{{1}, score.Rewards, record.States, record.Controls} {
				out[i].WritePlayer(numbers, 0, 0)
			}
		}
		return nil
	})
	received, rewards := outputs[0], outputs[1]
	f.states, f.controls = outputs[2], outputs[3]
	f.reward.Set(rewards.SumComponents().Times(1 / float64(f.playerCount)))
	replies := f.newZeroReplies()
	for i := range replies {
		replies[i].Received, replies[i].Payoff = received, rewards.Slice(i, 1).Mul(received)
	}
	return replies
}

func (f *dynamicArena) newStepFunc(round int) rollout.StepFunc {
	return func(step int, state, controls []float64) ([]float64, error) {
		r := f.beginRequest("move", 0, round, f.getRoundKey(0, round).For("move").With(uint64(step))).addIntegerField("step", step)
		r.addKey("state").addNumbers(state)
		r.addKey("actions").addList(f.playerCount, func(i int) {
			controlCount := len(f.environment.Players[i].Controls)
			r.addNumbers(controls[:controlCount])
			controls = controls[controlCount:]
		})
		next, stepErr := tape.Array{Data: make([]float64, len(state)), Size: len(state), Stride: 1}, errStepLost
		f.session.exchangeRequests(f.Timeout, func(_ int, r *reply) error {
			if r.State == nil {
				return nil
			}
			stepErr = storeVector("state", r.State, next, 0, 0)
			return stepErr
		})
		return next.Data, stepErr
	}
}
