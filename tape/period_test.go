package tape

import "testing"

func TestAssignmentsAtPeriodEndsFollowTheSchedule(t *testing.T) {
	const lastRound = 3000
	isEnd := map[int]bool{}
	for k := range lastRound {
		isEnd[min(k, lastShortPeriod)] = true
		isEnd[k*k/periodDivisor] = true
	}
	var expectedSum, expectedPending, expectedTotal float64
	for round := 1; round <= lastRound; round++ {
		if expectedPending += float64(round); isEnd[round] {
			expectedSum, expectedPending = expectedSum+expectedPending*expectedPending, 0
			expectedTotal++
		} else {
			expectedTotal += 1000
		}
	}
	for _, runLength := range []int{1, 7, lastRound} {
		b := NewBatch(Options{Replicates: 3})
		defer b.Close()
		c, zero := b.Crowd(0, 5, 1), b.Number(0)
		sum, pending, total := c.Var(1, zero), c.Var(1, zero), b.Var(1, zero)
		program := b.Record(func() {
			pending.Add(b.Round())
			b.AtPeriodEnd(func() {
				sum.Add(pending.Get().Square())
				pending.Set(zero)
			})
			total.Add(ChooseByPeriod(b.Number(1), b.Number(1000)))
		})
		for first := 1; first <= lastRound; first += runLength {
			if err := program.Run(first, min(runLength, lastRound+1-first)); err != nil {
				t.Fatal(err)
			}
		}
		actual := [...]float64{sum.Array().At(4, 0, 2), pending.Array().At(4, 0, 2), total.Array().At(0, 0, 2)}
		if expected := [...]float64{expectedSum, expectedPending, expectedTotal}; actual != expected {
			t.Errorf("in runs of %d rounds: got %v, expected %v", runLength, actual, expected)
		}
	}
}
