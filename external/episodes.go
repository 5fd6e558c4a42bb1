package external

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Episodes describes a game in which each player observes a state, and has a mixed strategy for each state.
type Episodes struct {
	StateCount int
	// StepsPerRound is the number of transitions in a round. An episode may continue into the next round.
	StepsPerRound int
	Discount      float64
}

type episodicArena struct {
	*arena
	steps []game.Steps // of the most recently recorded query
	// states is indexed by lane and player. A lane's entry is nil between episodes.
	states [][]int
}

func newEpisodicArena(a *arena) *episodicArena {
	for i, crowd := range game.NewCrowds(a.batch, a.groups) {
		choices := slices.Repeat([]int{len(a.Choices[i])}, a.Episodes.StateCount)
		a.sets = append(a.sets, space.Product(crowd, space.NewPolicy(a.batch, len(a.groups)+i*len(choices), choices)))
	}
	return &episodicArena{arena: a, states: make([][]int, a.batch.ReplicateCount())}
}

// DiscountAndHorizon implements [game.Episodic].
func (e *episodicArena) DiscountAndHorizon(int) (discount, horizon float64) {
	return e.Episodes.Discount, 1 / (1 - e.Episodes.Discount)
}

// TransitionCount implements [game.Episodic].
func (e *episodicArena) TransitionCount() int { return e.Episodes.StepsPerRound }

// SampleEpisodes implements [game.Episodic]. It returns the steps of the preceding Query.
func (e *episodicArena) SampleEpisodes(game.Profile) []game.Steps { return e.steps }

// Play returns zeros, because a policy's exact gradient requires a model of the game.
func (e *episodicArena) Play(game.Profile) []game.Reply { return e.newZeroReplies() }

// A trajectory is one player's output arrays for a round.
type trajectory struct{ received, choice, reward, next tape.Array }

// QueryFeedback implements [game.BlackBox]. The payoff is the mean reward of a step.
func (e *episodicArena) QueryFeedback(policies, _ game.Profile, _ bool) []game.Reply {
	const outputsPerPlayer = 4
	steps := tape.Shape{Size: e.Episodes.StepsPerRound}
	shapes, trajectories := slices.Repeat([]tape.Shape{{Size: 1}, steps, steps, steps}, len(policies)), make([]trajectory, len(policies))
	outputs := e.batch.Call(policies, shapes, func(round int, in, out []tape.Array) error {
		for i := range trajectories {
			trajectories[i] = trajectory{out[outputsPerPlayer*i], out[outputsPerPlayer*i+1], out[outputsPerPlayer*i+2], out[outputsPerPlayer*i+3]}
			for lane := range e.states {
				trajectories[i].received.Data[lane] = 1
			}
		}
		for step := range steps.Size {
			e.resetEpisodes(round, step)
			e.runStep(round, step, in, trajectories)
		}
		return nil
	})
	replies := e.newZeroReplies()
	e.steps = nil
	for i := range replies {
		playerOutputs := outputs[outputsPerPlayer*i:]
		e.steps = append(e.steps, game.Steps{Choice: playerOutputs[1], Reward: playerOutputs[2], Next: playerOutputs[3]})
		mean := playerOutputs[2].SumComponents().Times(1 / float64(steps.Size))
		replies[i].Received, replies[i].Payoff = playerOutputs[0], mean.Mul(playerOutputs[0])
	}
	return replies
}

// resetEpisodes begins an episode in each replicate that has none.
func (e *episodicArena) resetEpisodes(round, step int) {
	var lanes []int
	for lane, states := range e.states {
		if states == nil {
			lanes = append(lanes, lane)
			e.beginRequest("reset", lane, round, e.getRoundKey(lane, round).For("reset").With(uint64(step)))
		}
	}
	e.session.exchangeRequests(e.Timeout, func(i int, r *reply) (err error) {
		e.states[lanes[i]], err = e.parseStates(r)
		return err
	})
}

// runStep advances each replicate by one transition. A replicate that gets no reply ends its episode, and loses
// the round's feedback.
func (e *episodicArena) runStep(round, step int, policies []tape.Array, trajectories []trajectory) {
	var lanes []int
	for lane, states := range e.states {
		if states == nil {
			continue
		}
		key := e.getRoundKey(lane, round).For("step").With(uint64(step))
		r := e.beginRequest("step", lane, round, key)
		r.addKey("actions").addList(e.playerCount, func(i int) {
			probabilities := make([]float64, len(e.Choices[i]))
			first := states[i] * len(probabilities)
			for k := range probabilities {
				probabilities[k] = policies[i].At(0, first+k, lane)
			}
			choice := key.With(uint64(i)).SampleIndex(probabilities)
			trajectories[i].choice.Data[trajectories[i].choice.DataIndex(0, step, lane)] = float64(first + choice)
			r.addNumbers([]float64{float64(choice)})
		})
		lanes, e.states[lane] = append(lanes, lane), nil
	}
	hasReply := make([]bool, len(e.states))
	e.session.exchangeRequests(e.Timeout, func(i int, r *reply) error {
		err := e.storeStepReply(r, step, lanes[i], trajectories)
		hasReply[lanes[i]] = err == nil
		return err
	})
	for lane, ok := range hasReply {
		for i := 0; !ok && i < len(trajectories); i++ {
			trajectories[i].received.Data[lane] = 0
		}
	}
}

func (e *episodicArena) storeStepReply(r *reply, step, lane int, trajectories []trajectory) (err error) {
	next := slices.Repeat([]int{e.Episodes.StateCount}, e.playerCount)
	if !r.Done {
		if next, err = e.parseStates(r); err != nil {
			return err
		} else if !r.Truncated {
			e.states[lane] = next
		}
	}
	if err := checkLength("rewards", r.Rewards, e.playerCount, "player"); err != nil && r.Rewards != nil {
		return err
	}
	for i, w := range trajectories {
		index := w.next.DataIndex(0, step, lane)
		if w.next.Data[index] = float64(next[i]); r.Rewards == nil || r.Rewards[i] == nil {
			w.received.Data[lane] = 0
		} else {
			w.reward.Data[index] = *r.Rewards[i]
		}
	}
	return nil
}

func (e *episodicArena) parseStates(r *reply) ([]int, error) {
	if err := checkLength("states", r.States, e.playerCount, "player"); err != nil {
		return nil, err
	}
	states := make([]int, e.playerCount)
	for i, x := range r.States {
		if x == nil || *x != float64(int(*x)) || *x < 0 || int(*x) >= e.Episodes.StateCount {
			return nil, fmt.Errorf(`"states" needs integers from 0 to %d`, e.Episodes.StateCount-1)
		}
		states[i] = int(*x)
	}
	return states, nil
}
