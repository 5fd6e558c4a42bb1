// Package rollout describes games of several steps in a continuous state, and simulates many episodes in parallel
// lanes.
//
// A player's action in such a game is the weights of its [Policy], and a round is one episode.
package rollout

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Game is a game that is played in episodes.
type Game interface{ Environment() *Environment }

// EpisodeObserver is the arena of a game whose UnknownDynamics is nil, because a [StepFunc] computes its steps.
type EpisodeObserver interface {
	// ObserveEpisode records the parts of the [Trajectory] of the round's episode, which Play has recorded playing.
	ObserveEpisode(policies []*tape.Value) (states, controls *tape.Value)
}

// Environment is a dynamic game in full. Its functions record on the tape, where each lane is an
// episode, and are safe for concurrent use.
type Environment struct {
	Rules
	// UnknownDynamics is the part of the dynamics that the players do not know: the residual that is added to
	// KnownDynamics in each of UnknownComponents. It is nil if the arena is an [EpisodeObserver].
	UnknownDynamics Dynamics
}

// Dynamics records values that depend on one step. It may draw random numbers from the step's batch.
type Dynamics func(StepContext) []*tape.Value

// Rules is the part of an [Environment] that all players know.
type Rules struct {
	Horizon           int // steps in an episode
	State             []Variable
	UnknownComponents []int // the indices of the state components that have a residual
	Players           []Player
	// Outcomes names what may be true of an episode at its end, such as "collision".
	Outcomes []string
	// Seed is for the draws that are the same in every episode.
	Seed uint64

	// InitialState draws the first state.
	InitialState func(b *tape.Batch) []*tape.Value
	// Observation returns the inputs of a player's policy, each of magnitude about 1. m.Controls is not set yet.
	Observation func(m StepContext, player int) []*tape.Value
	// KnownDynamics returns the next state, as far as it is known.
	KnownDynamics Dynamics
	// Features returns every input that the residual can depend on, each of magnitude about 1.
	Features Dynamics
	// Reward returns each player's reward for one step.
	Reward func(m StepContext, next []*tape.Value) []*tape.Value
	// FinalOutcomes returns 1 or 0 for each outcome, given the last state. It is nil if there are none.
	FinalOutcomes Dynamics
}

// StepContext is the state and the controls at one step of an episode.
type StepContext struct {
	Step     *tape.Value // from 1
	State    []*tape.Value
	Controls [][]*tape.Value // by player
}

// Variable is a component of the state or a control. Its value is clipped to [Low, High].
type Variable struct {
	Name      string
	Low, High float64
}

// NewUnboundedVariable returns a variable with infinite bounds.
func NewUnboundedVariable(name string) Variable { return Variable{name, math.Inf(-1), math.Inf(1)} }

func (q Variable) isBounded() bool { return tape.IsFinite(q.High - q.Low) }

func (q Variable) clip(v *tape.Value) *tape.Value {
	if !q.isBounded() {
		return v
	}
	return v.Clip(v.Batch().Number(q.Low), v.Batch().Number(q.High))
}

// Player is a player of a dynamic game.
type Player struct {
	Name string
	Policy
}

// Limits on an environment, which keep a round of planning to seconds.
const (
	MaxSteps     = 1000
	MaxStateSize = 64
	maxPlayers   = 8
	maxControls  = 32 // of all the players
)

// Validate returns a [game.InputError] if the rules exceed a limit.
func (r *Rules) Validate() error {
	switch {
	case r.Horizon < 1 || r.Horizon > MaxSteps:
		return game.NewInputError("game", "an episode has %d steps, and may have from 1 to %d", r.Horizon, MaxSteps)
	case len(r.Players) < 1 || len(r.Players) > maxPlayers:
		return game.NewInputError("game", "there are %d players, and a dynamic game may have from 1 to %d", len(r.Players), maxPlayers)
	case len(r.State) < 1 || len(r.State) > MaxStateSize:
		return game.NewInputError("game", "the state has %d components, and may have from 1 to %d", len(r.State), MaxStateSize)
	case r.controlCount() > maxControls:
		return game.NewInputError("game", "the players have %d controls at each step, and the maximum is %d", r.controlCount(), maxControls)
	}
	return nil
}

// controlCount returns the number of controls that the players have in all.
func (r *Rules) controlCount() int {
	count := 0
	for _, p := range r.Players {
		count += len(p.Controls)
	}
	return count
}
