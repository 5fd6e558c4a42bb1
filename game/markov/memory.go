package markov

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// A history is the last [Spec.Memory] profiles of choices. Its index has a digit for each, with the profile count
// as the base and the latest profile as the least significant digit. A state of a game with memory is a pair of
// an element of [Spec.States] and a history, with the history varying fastest.

// MaxMemory limits [Spec.Memory]. Two profiles of choices already exceed [MaxEntries] at that length.
const MaxMemory = 26

// CheckSize returns a [game.InputError] if a game cannot be stored that has stateCount states, profileCount profiles
// of choices in each, and entryCount rewards and transitions for each profile.
func CheckSize(stateCount, profileCount, entryCount float64) error {
	const bytesPerEntry = 24 // with the indices and scratch arrays of one evaluator
	total := stateCount * (stateOverheadEntries + profileCount*entryCount)
	if total > MaxEntries {
		return game.NewInputError("game", "%.4g states with %.4g profiles of choices in each exceed the limit of %d rewards and transitions; use fewer points or players, or less memory",
			stateCount, profileCount, MaxEntries)
	}
	if err := memory.CheckAvailable(bytesPerEntry * total); err != nil {
		return game.NewInputError("game", "the table of this game %w", err)
	}
	return nil
}

// countHistories returns the number of histories of the given length.
func (spec Spec) countHistories(length int) float64 {
	profileCount := 1.0
	for _, choices := range spec.States[0].Choices {
		profileCount *= float64(len(choices))
	}
	return math.Pow(profileCount, float64(length))
}

func (spec Spec) validateMemory() error {
	if spec.Memory < 0 || spec.Memory > MaxMemory || spec.OutcomeMemory < 0 || spec.OutcomeMemory > spec.Memory {
		return game.NewInputError("memory", "must be from 0 to %d, and at least the memory of the outcomes", MaxMemory)
	}
	if spec.Memory == 0 {
		return nil
	}
	first := spec.States[0]
	for _, state := range spec.States {
		if !slices.EqualFunc(state.Choices, first.Choices, slices.Equal) {
			return game.NewInputError("memory", "needs the same choices in every state, and those of %s differ from those of %s", source.QuoteTruncated(state.Name), source.QuoteTruncated(first.Name))
		}
	}
	if err := CheckSize(float64(len(spec.States))*spec.countHistories(spec.Memory), spec.countHistories(1), float64(len(spec.Players)+1)); err != nil {
		return &game.InputError{Key: "memory", Cause: errors.Unwrap(err)}
	}
	return nil
}

// expandStates yields each pair of a state and a history as a state. Its outcomes are valid until the next one.
func (spec Spec) expandStates() iter.Seq[State] {
	if spec.Memory == 0 {
		return slices.Values(spec.States)
	}
	profileCount, historyCount, storedCount := int(spec.countHistories(1)), int(spec.countHistories(spec.Memory)), int(spec.countHistories(spec.OutcomeMemory))
	return func(yield func(State) bool) {
		outcomes, historyNames := make([]Outcome, profileCount), spec.listHistoryNames()
		var transitions []Transition
		for _, state := range spec.States {
			for history, name := range historyNames {
				copy(outcomes, state.Outcomes[history%storedCount*profileCount:])
				transitions = transitions[:0]
				firstNextHistory := history * profileCount % historyCount
				for profile := range outcomes {
					first := len(transitions)
					for _, transition := range outcomes[profile].Transitions {
						transitions = append(transitions, Transition{transition.State*historyCount + firstNextHistory + profile, transition.Probability})
					}
					outcomes[profile].Transitions = transitions[first:]
				}
				if len(spec.States) > 1 {
					name = state.Name + " " + name
				}
				if !yield(State{Name: name, Choices: state.Choices, Outcomes: outcomes}) {
					return
				}
			}
		}
	}
}

// listHistoryNames returns names such as "after low/high then low/low".
func (spec Spec) listHistoryNames() []string {
	profiles := JoinCombinations(spec.States[0].Choices, "/")
	names := JoinCombinations(slices.Repeat([][]string{profiles}, spec.Memory), " then ")
	for i, name := range names {
		names[i] = "after " + name
	}
	return names
}

// JoinCombinations returns a name for each combination of one label from each list, with the first list varying slowest.
func JoinCombinations(labels [][]string, separator string) []string {
	count := 1
	for _, list := range labels {
		count *= len(list)
	}
	names, parts := make([]string, count), make([]string, len(labels))
	for index := range names {
		remainder := index
		for i, list := range slices.Backward(labels) {
			parts[i], remainder = list[remainder%len(list)], remainder/len(list)
		}
		names[index] = strings.Join(parts, separator)
	}
	return names
}

// buildStartDistribution returns the probability of starting in each state of the first stage.
func (spec Spec) buildStartDistribution() (start []float64) {
	historyCount := spec.countHistories(spec.Memory)
	for state := range spec.States {
		probability := 1 / float64(len(spec.States))
		if spec.Start != nil {
			probability = spec.Start[state]
		}
		start = append(start, slices.Repeat([]float64{probability / historyCount}, int(historyCount))...)
	}
	return start
}

// StartDistribution returns the probability that play starts in each state. The caller must not modify it.
func (g *Game) StartDistribution() []float64 { return g.start }

// findFirstSharedOutcome returns the first outcome of a state with the same outcomes as state. Histories that differ
// only in what the game is about to forget share one, so that the table that is read stays in the cache.
func (g *Game) findFirstSharedOutcome(state int) int {
	return g.firstOutcome[state-state%g.historyCount+state%g.distinctHistoryCount]
}
