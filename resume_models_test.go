package settle_test

import (
	"context"
	"reflect"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/tape"
)

// newObservedLoss returns a constant loss as a formula, which also calls observe in every round that is played.
func newObservedLoss(rate float64, observe func(round int)) game.Quantity {
	return func(arena game.Arena, actions game.Profile) (rates []*tape.Value) {
		b := actions[0].Batch()
		b.Apply(nil, nil, func(round int, _, _ []tape.Array) error {
			observe(round)
			return nil
		})
		for range arena.Sets() {
			rates = append(rates, b.Number(rate))
		}
		return rates
	}
}

func TestLearnersWithModelsResumeFromTheirCheckpoints(t *testing.T) {
	const hmarl = "learner={type: hmarl, iterations: 2, anchors: 4, model: "
	for _, c := range []struct {
		example        string
		settings       []string
		interruptRound int
	}{
		{"fishery", []string{"rounds=5", "game.horizon=3", hmarl + "optimistic}"}, 3},
		{"fishery", []string{"rounds=5", "game.horizon=3", hmarl + "thompson}"}, 3},
		{"heating", []string{"rounds=40"}, 12},
		{"commuters", []string{"rounds=20"}, 9},
		{"bikes", []string{"rounds=20"}, 9},
	} {
		e := spectest.LoadExperiment(t, c.example, append(c.settings, "replicates=1")...)
		e.Feedback.Loss = feedback.Loss{Formula: newObservedLoss(0.3, func(int) {})}
		expected, directory := spectest.Run(t, e), t.TempDir()
		runWithArchive := func(ctx context.Context, observe func(round int)) *settle.Result {
			store, err := archive.Open(directory)
			if err != nil {
				t.Fatal(err)
			}
			defer store.Close()
			e.Archive, e.Feedback.Loss.Formula = store.Shelf(""), newObservedLoss(0.3, observe)
			result, _ := settle.Run(ctx, e) // an interrupted run may have no result
			return result
		}
		ctx, cancel := context.WithCancel(t.Context())
		runWithArchive(ctx, func(round int) {
			if round == c.interruptRound {
				cancel()
			}
		})
		cancel()
		var replayed []int
		actual := runWithArchive(t.Context(), func(round int) { replayed = append(replayed, round) })
		if len(replayed) == 0 || replayed[0] <= c.interruptRound {
			t.Fatalf("%s: the resumed run played the rounds %v, expected some and only those after %d", c.example, replayed, c.interruptRound)
		}
		if !reflect.DeepEqual(actual.Replicates[0].Trace, expected.Replicates[0].Trace) || !reflect.DeepEqual(actual.Profile, expected.Profile) || !reflect.DeepEqual(actual.Tables, expected.Tables) {
			t.Errorf("%s %v: the resumed run ends with %v, expected %v and the same tables", c.example, c.settings, actual.Replicates[0].Trace.Last(), expected.Replicates[0].Trace.Last())
		}
	}
}
