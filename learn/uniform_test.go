package learn_test

import (
	"math"
	"testing"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

func TestUniformPlayHasTheMomentsOfItsSet(t *testing.T) {
	const rounds = 20_000
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	crowd, zero, one := b.Crowd(0, 1, 9), b.Number(0), b.Number(1)
	set := space.Product(crowd,
		space.Box{Components: 2, Low: one, High: b.Number(4)},
		space.Ball{Components: 3, Radius: b.Number(2)},
		space.Simplex{Choices: 2, Available: one},
		space.Budget{Crowd: crowd, Components: 2, Low: zero, High: one, MinSum: one, MaxSum: one},
	)
	learner, err := learn.Uniform{}.Start(learn.Seat{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	action, squares := learner.Decide().Action, set.Var(zero)
	squares.Add(action.Square().Times(1.0 / rounds))
	if err := b.Compile().Run(1, rounds); err != nil {
		t.Fatal(err)
	}
	// The last two are (1 + u - v) / 2 for uniform u and v.
	for k, expected := range []float64{7, 7, 0.8, 0.8, 0.8, 0.25, 0.25, 7.0 / 24, 7.0 / 24} {
		if actual := squares.Array().At(0, k, 0); math.Abs(actual/expected-1) > 0.03 {
			t.Errorf("component %d has the mean square %v, expected %v", k, actual, expected)
		}
	}
}
