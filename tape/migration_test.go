package tape_test

import (
	"testing"

	"example.com/settle.git/tape"
)

func TestMigrationConvertsAVariableUnderItsPrefix(t *testing.T) {
	old := tape.NewBatch(tape.Options{Replicates: 1})
	old.Var(1, old.Number(9)).Named("outer inner variance")
	old.Var(1, old.Number(5)).Named("variance")
	saved := tape.NewState(old.NamedVars()...).Save(nil)

	b := tape.NewBatch(tape.Options{Replicates: 1})
	var precision *tape.Var
	unchanged, callCount := b.Var(1, b.Number(0)).Named("variance"), 0
	b.WithNamePrefix("outer", func() {
		b.WithNamePrefix("inner", func() {
			precision = b.Var(1, b.Number(0)).Named("precision")
			b.AddMigration(func(saved tape.SavedState) {
				callCount++
				if variance := saved.Get("variance"); variance != nil {
					saved.Set("precision", 1/variance[0])
					saved.Delete("variance")
				}
			})
		})
	})
	state := tape.NewState(b.NamedVars()...)
	for range 2 { // the second form is current, and needs no migration
		if err := state.Load(saved); err != nil {
			t.Fatal(err)
		}
		if actual := [2]float64{precision.Array().Data[0], unchanged.Array().Data[0]}; actual != [2]float64{1.0 / 9, 5} || callCount != 1 {
			t.Errorf("got %v after %d migrations, expected [1/9 5] after 1", actual, callCount)
		}
		saved = state.Save(nil)
	}
}
