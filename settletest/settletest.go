// Package settletest holds the checks that every game and learner in Settle passes. Run them on
// your own.
package settletest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Gradients compares the gradients of a game's first few players with central differences of their
// payoffs, at a random profile.
func Gradients(t testing.TB, g game.Game) {
	t.Helper()
	const maxPlayers, round, h = 12, 3, 1e-5
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	defer b.Close()
	arena, err := g.Open(b)
	if err != nil {
		t.Fatal(err)
	}
	var actions, payoffs, gradients []*tape.Var
	var profile game.Profile
	for i, point := range certify.SampleProfile(arena, "test") {
		set := arena.Sets()[i]
		actions, gradients = append(actions, set.Var(point)), append(gradients, set.Var(b.Number(0)))
		payoffs, profile = append(payoffs, set.Crowd.Var(1, b.Number(0))), append(profile, actions[i].Get())
	}
	program := b.Record(func() {
		for i, reply := range arena.Play(profile) {
			payoffs[i].Set(reply.Payoff)
			gradients[i].Set(reply.Gradient)
		}
	})
	for i, group := range g.Groups() {
		for entry := range min(group.Players, maxPlayers) * group.ComponentCount() {
			p, k := entry/group.ComponentCount(), entry%group.ComponentCount()
			movePayoff := func(move float64) float64 {
				actions[i].Edit(func(a tape.Array) { a.Data[a.DataIndex(p, k, 0)] += move })
				if err := program.Run(round, 1); err != nil {
					t.Fatal(err)
				}
				return payoffs[i].Array().At(p, 0, 0)
			}
			expected := (movePayoff(h) - movePayoff(-2*h)) / (2 * h)
			movePayoff(h)
			if actual := gradients[i].Array().At(p, k, 0); !(math.Abs(actual-expected) <= 1e-6*(1+math.Abs(expected))) {
				t.Errorf("%s: the gradient is %v, expected %v from central differences", group.ComponentLabel(p, k), actual, expected)
			}
		}
	}
}

// Conforms plays an experiment, which should be short, and checks that
//
//   - its gap is finite and not negative;
//   - a replicate ends the same whatever the threads and the other replicates;
//   - a run that is stopped and resumed, or found in an archive, ends the same;
//   - no strategy moves while all feedback is lost.
func Conforms(t testing.TB, e settle.Experiment) {
	t.Helper()
	if err := ConformsOrRefuses(t, e); err != nil {
		t.Errorf("the experiment is refused: %v", err)
	}
}

// ConformsOrRefuses is [Conforms] for an experiment that may be invalid. If running it gives a [game.InputError],
// it checks nothing and returns that error.
func ConformsOrRefuses(t testing.TB, e settle.Experiment) (inputErr error) {
	t.Helper()
	e.Replicates, e.Threads = 1, 1
	alone, err := settle.Run(t.Context(), e)
	if _, isInputError := errors.AsType[*game.InputError](err); isInputError {
		return err
	}
	run := func(e settle.Experiment) *settle.Result {
		result, runErr := settle.Run(t.Context(), e)
		if err := errors.Join(err, runErr); err != nil {
			t.Fatal(err)
		}
		return result
	}
	together := e
	together.Replicates, together.Threads = 3, 2
	batched := run(together)
	assertResumes(t, together, batched)
	if !areEqualNumbers(batched.Replicates[0].Trace.Values, alone.Replicates[0].Trace.Values) || !reflect.DeepEqual(batched.Profile, alone.Profile) {
		t.Errorf("in a batch a replicate ends with %v, expected %v as when it runs alone", batched.Replicates[0].Trace.Last(), alone.Replicates[0].Trace.Last())
	}
	if gap := alone.Gap.Value; !(gap >= 0 && tape.IsFinite(gap)) && alone.Status != certify.Diverged {
		t.Errorf("the gap is %v", gap)
	}

	e.Feedback.Loss = feedback.Loss{Rate: game.Same(1)}
	withoutFeedback := run(e)
	for entry, name := range withoutFeedback.Path.Names {
		if first, last := withoutFeedback.Path.Row(0)[entry], withoutFeedback.Path.Last()[entry]; math.Abs(last-first) > 1e-12*(1+math.Abs(first)) {
			t.Errorf("with no feedback, %s moved from %v to %v", name, first, last)
		}
	}
	return nil
}

// assertResumes stops an experiment a few times, lets it finish, and then reads it from its archive.
func assertResumes(t testing.TB, e settle.Experiment, expected *settle.Result) {
	t.Helper()
	const unlimited = 1 << 30
	dir := t.TempDir()
	for _, checkCount := range []int64{12, 40, unlimited, unlimited} {
		store, err := archive.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		e.Archive = store.Shelf("")
		ctx := &countdownContext{Context: t.Context()}
		ctx.remainingChecks.Store(checkCount)
		actual, err := settle.Run(ctx, e)
		if err := errors.Join(err, store.Close()); err != nil && checkCount == unlimited {
			t.Fatal(err)
		}
		if checkCount < unlimited {
			continue
		}
		actual.Seconds, actual.Reused = expected.Seconds, expected.Reused
		if actual, expected := formatResult(actual), formatResult(expected); actual != expected {
			t.Errorf("the resumed run ends with\n%.2000s\nexpected the uninterrupted result\n%.2000s", actual, expected)
		}
	}
}

// A countdownContext is cancelled after remainingChecks calls of Err.
type countdownContext struct {
	context.Context
	remainingChecks atomic.Int64
}

func (c *countdownContext) Err() error {
	if c.remainingChecks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

var pointerPattern = regexp.MustCompile(`0x[[:xdigit:]]+`)

// formatResult formats r for comparison. NaN equals NaN in the text, and pointers are omitted.
func formatResult(r *settle.Result) string {
	return pointerPattern.ReplaceAllString(fmt.Sprintf("%+v", *r), "")
}

func areEqualNumbers(a, b []float64) bool { return slices.Compare(a, b) == 0 } // slices.Compare treats two NaNs as equal
