package tape_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/tape"
)

func TestStateIsLoadedByName(t *testing.T) {
	old := tape.NewBatch(tape.Options{Replicates: 1})
	old.Var(2, old.Vector([]float64{1, 2})).Named("score")
	old.Var(1, old.Number(3)).Named("count")
	saved := tape.NewState(old.NamedVars()...).Save(nil)

	b := tape.NewBatch(tape.Options{Replicates: 1})
	added, count, score := b.Var(1, b.Number(7)).Named("added"), b.Var(1, b.Number(0)).Named("count"), b.Var(2, b.Number(0)).Named("score")
	state, sum := tape.NewState(b.NamedVars()...), b.Var(2, b.Number(0))
	added.Edit(func(a tape.Array) { a.Data[0] = 100 }) // as another owner left it
	if err := state.Load(saved); err != nil {
		t.Fatal(err)
	}
	if err := b.Record(func() { sum.Set(score.Get().Mul(count.Get()).Add(added.Get())) }).Run(1, 1); err != nil {
		t.Fatal(err)
	}
	if actual := sum.Array().ReadPlayer(make([]float64, 2), 0, 0); !slices.Equal(actual, []float64{10, 13}) {
		t.Errorf("score × count + added is %v, expected [10 13]", actual)
	}

	resized := tape.NewState(count, b.Var(3, b.Number(0)).Named("score"))
	for name, err := range map[string]error{"dropped": tape.NewState(count).Load(saved), "resized": resized.Load(saved)} {
		if err == nil || !strings.Contains(err.Error(), `"score"`) {
			t.Errorf("a %s variable gives %v", name, err)
		}
	}
	if state.Load(saved[:len(saved)-1]) == nil {
		t.Error("a state that is truncated loads")
	}
}

func TestRekeyDrawsGivesAnotherPlayersDraws(t *testing.T) {
	draw := func(seed uint64, player int, change func(*tape.Batch)) []float64 {
		b := tape.NewBatch(tape.Options{Seed: seed, Replicates: 1})
		crowd := b.Crowd(player, 1, 3)
		v := crowd.Var(3, b.Number(0))
		program := b.Record(func() { v.Set(crowd.Draws("a", 3).Normal().Add(crowd.Draws("b", 1).Uniform())) })
		change(b)
		if err := program.Run(5, 1); err != nil {
			t.Fatal(err)
		}
		return v.Array().ReadPlayer(make([]float64, 3), 0, 0)
	}
	if actual, expected := draw(1, 0, func(b *tape.Batch) { b.RekeyDraws(9, 4) }), draw(9, 4, func(*tape.Batch) {}); !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
