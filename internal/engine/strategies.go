package engine

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/tape"
)

// strategyReader reads the learners' current strategies between rounds, at far less cost than a measurement.
type strategyReader struct {
	state   *stage.State
	stages  []stage.Stage
	program *tape.Program // compiled when first needed
	arrays  []tape.Array
}

// recordStrategy records a group's last strategy, with an entry for each player and component.
func recordStrategy(state *stage.State, stages []stage.Stage, group int) *tape.Value {
	g := state.GroupStates[group]
	strategy := g.Set.Crowd.Broadcast(g.Learner.Strategy(), g.Set.Size())
	for _, s := range stages {
		strategy = s.SelectStrategy(group, strategy)
	}
	return strategy
}

// readStrategies returns each group's strategies after round, which are NaN in a replicate that stopped before it.
// The arrays are valid until the next program is run.
func (r *strategyReader) readStrategies(round int) ([]tape.Array, error) {
	if r.program == nil {
		r.program = r.state.Batch.Record(r.recordReading)
	}
	err := r.program.Run(round, 1)
	return r.arrays, err
}

func (r *strategyReader) recordReading() {
	b := r.state.Batch
	var strategies game.Profile
	for group := range r.state.GroupStates {
		strategy := recordStrategy(r.state, r.stages, group)
		if stop := r.state.EarlyStop; stop != nil {
			strategy = tape.Where(stop.Round.Get().Mul(stop.Round.Get().Less(b.Round())), b.Number(math.NaN()), strategy)
		}
		strategies = append(strategies, strategy)
	}
	b.Apply(strategies, nil, func(_ int, in, _ []tape.Array) error {
		r.arrays = in
		return nil
	})
}

// appendLane appends the entries of one replicate to values, by player and then component.
func appendLane(values []float64, profile []tape.Array, lane int) []float64 {
	for _, a := range profile {
		for p := range a.Players {
			for k := range a.Size {
				values = append(values, a.Data[a.DataIndex(p, k, lane)])
			}
		}
	}
	return values
}
