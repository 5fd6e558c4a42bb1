package setup

import (
	"context"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/numeric/localsearch"
)

// MovingEquilibrium finds the unique equilibrium of each round of a time-varying game, once for all the replicates. It is safe
// for concurrent use.
type MovingEquilibrium struct {
	game game.Game
	seed uint64

	mutex    sync.Mutex
	field    *field.Field // opened when first needed
	profiles map[int][][]float64
}

// newMovingEquilibrium returns nil unless the equilibrium is proved unique, the same in all replicates, and cheap to find.
func newMovingEquilibrium(s *Setup) *MovingEquilibrium {
	const maxEntries = 2000
	t := s.Traits
	if !t.TimeVarying || t.VariesByReplicate || t.Finite || t.Markov || s.EntryCount > maxEntries || !s.IsPropertyProved(game.UniqueEquilibrium) {
		return nil
	}
	return &MovingEquilibrium{game: s.Game, seed: s.Seed, profiles: map[int][][]float64{}}
}

// FindProfile returns the equilibrium of round with a vector for each player, or nil if the search fails.
func (e *MovingEquilibrium) FindProfile(round int) [][]float64 {
	const maxEvaluations = 3000 // as for the reference profile of a stationary game
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.field == nil {
		e.field, _ = field.Open(e.game, e.seed, round, 1) // the run has opened the game already
	}
	if _, isKnown := e.profiles[round]; !isKnown && e.field != nil && !e.field.IsSampled() {
		e.field.SetRound(round)
		e.profiles[round] = localsearch.FindStationaryProfile(context.Background(), e.game, e.field, maxEvaluations)
	}
	return e.profiles[round]
}

// Close releases what the searches have opened. e may be nil.
func (e *MovingEquilibrium) Close() {
	if e != nil && e.field != nil {
		e.field.Close()
	}
}
