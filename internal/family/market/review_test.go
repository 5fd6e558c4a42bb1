package market_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

func TestNoticesNameABindingMarkupAndAnotherEquilibrium(t *testing.T) {
	const header = "game:\n  type: market\n  plants: |\n    name, capacity, cost\n"
	for name, c := range map[string]struct {
		game           string
		profile        [][]float64
		binds, differs bool
	}{
		// Both are needed, so in each pure equilibrium one bids high and the other sells all it has.
		"needed":      {"    a, 100, 20\n    b, 100, 21\n  demand: 150\n  markups: [1, 2]\n", [][]float64{{0, 1}, {1, 0}}, true, true},
		"competitive": {"    a, 100, 20\n    b, 100, 21\n    c, 100, 21\n  demand: 50\n  markups: [1, 2]\n", [][]float64{{1, 0}, {1, 0}, {1, 0}}, false, false},
		"free":        {"    wind, 100, 0\n    gas, 100, 50\n  demand: 90\n  markups: [1, 2]\n", [][]float64{{1, 0}, {1, 0}}, true, false},
	} {
		doc := spectest.Open(t, spectest.WriteTempFile(t, "m.yaml", header+c.game))
		found, err := doc.Solve(t.Context(), solve.Options{Seed: doc.Seed})
		if err != nil {
			t.Fatal(err)
		}
		if found.Profile = c.profile; name == "needed" && found.Metrics["price"] < 41 { // the solver has this equilibrium, so take the other
			found.Profile = [][]float64{{1, 0}, {0, 1}}
		}
		notices := strings.Join(doc.ReviewOutcome(t.Context(), found.Equilibrium, true, 1), "\n")
		if strings.Contains(notices, "highest markup, 2, binds") != c.binds || strings.Contains(notices, "a different equilibrium") != c.differs {
			t.Errorf("%s: got the notices %q", name, notices)
		}
	}
}

// A countdownContext is cancelled after a number of calls of Err.
type countdownContext struct {
	context.Context
	remainingChecks int
}

func (c *countdownContext) Err() error {
	if c.remainingChecks--; c.remainingChecks < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedRunResumesFromItsCheckpoint(t *testing.T) {
	for feedbackKind, learner := range map[string]string{"full": "hedge", "payoff-and-actions": "exp3"} {
		e, err := spectest.Open(t, "electricity-wind", "game.withhold=[0]", "feedback="+feedbackKind, "learner="+learner, "rounds=300").ReadExperiment(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		e.Threads = 1
		expected, err := settle.Run(t.Context(), e)
		if err != nil {
			t.Fatal(err)
		}
		directory := t.TempDir()
		var actual *settle.Result
		// An interruption during a measurement writes no checkpoint, so there are two.
		for attempt, ctx := range []context.Context{&countdownContext{t.Context(), 20}, &countdownContext{t.Context(), 21}, t.Context()} {
			store, err := archive.Open(directory)
			if err != nil {
				t.Fatal(err)
			}
			if e.Archive = store.Shelf(""); attempt == 2 && len(e.Archive.ListCheckpoints()) == 0 {
				t.Fatalf("%s: neither interruption left a checkpoint", feedbackKind)
			}
			if actual, err = settle.Run(ctx, e); err != nil || store.Close() != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(actual.Tables, expected.Tables) || !reflect.DeepEqual(actual.Profile, expected.Profile) || actual.Gap != expected.Gap {
			t.Errorf("%s: the resumed run ends with a gap of %v, expected %v", feedbackKind, actual.Gap, expected.Gap)
		}
	}
}
