package regret

import (
	"errors"
	"fmt"

	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Exploration is a share of uniform play. The zero value is ½√(K/n).
//
// With none, a learner's regret is small only in expectation over its own sampling. One loss divided by a tiny
// probability can suppress a choice for most of the run, and learners who play each other then keep a regret that
// does not fall.
type Exploration struct {
	Share learn.Schedule
	None  bool
}

func (e Exploration) validate() error {
	if err := e.Share.Validate(); err != nil {
		return fmt.Errorf("explore: %w", err)
	}
	if e.Share.Initial > 1 {
		return errors.New("explore: a probability must be at most 1")
	}
	return nil
}

func (e Exploration) computeUniformShare(m choiceSet, outcomeCount *tape.Value) *tape.Value {
	switch {
	case e.None:
		return m.Number(0)
	case e.Share.IsSet():
		return e.Share.CurrentValue(m.seat)
	}
	return m.computeDefaultExploration(outcomeCount)
}

// explorationFactor multiplies √(K/n) in the default exploration, whose total cost is then at most
// √(Kn) ranges: the order of the regret that no learner avoids in the worst case.
const explorationFactor = 0.5

func (m choiceSet) computeDefaultExploration(outcomeCount *tape.Value) *tape.Value {
	initial := m.choiceCount.Sqrt().Times(explorationFactor)
	if m.forgetting.Adaptive {
		initial = initial.Times(adaptiveExplorationFactor)
	}
	return computeDecayedShare(initial, outcomeCount)
}
