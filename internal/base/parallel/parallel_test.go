package parallel_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/settle.git/internal/base/parallel"
)

func TestForVisitsEachIndexOnceWithinTheWorkerLimit(t *testing.T) {
	for _, count := range []int{0, 1, 100} {
		for _, workerCount := range []int{0, 1, 3} {
			visitCounts := make([]int, count)
			var activeCount atomic.Int64
			parallel.For(count, workerCount, func(index int) {
				if active := activeCount.Add(1); active > int64(max(workerCount, 1)) {
					t.Errorf("%d calls are active, expected at most %d", active, workerCount)
				}
				runtime.Gosched()
				visitCounts[index]++
				activeCount.Add(-1)
			})
			if !slices.Equal(visitCounts, slices.Repeat([]int{1}, count)) {
				t.Errorf("%d workers: the visit counts are %v, expected all 1", workerCount, visitCounts)
			}
		}
	}
}

func TestForUntilErrorReturnsTheErrorOfTheLowestIndex(t *testing.T) {
	higherHasFailed := make(chan struct{})
	err := parallel.ForUntilError(100, 2, func(index int) error {
		switch {
		case index < 3:
			return nil
		case index == 3:
			<-higherHasFailed
		case index == 4:
			close(higherHasFailed)
		default:
			t.Errorf("index %d started after a failure", index)
		}
		return fmt.Errorf("index %d", index)
	})
	if fmt.Sprint(err) != "index 3" {
		t.Errorf("got %v, expected index 3", err)
	}
}

func TestMapInOrderConsumesEveryValueBeforeTheFirstError(t *testing.T) {
	const firstFailure = 150
	compute := func(_ context.Context, index int) (int, error) {
		for range index % 7 {
			runtime.Gosched()
		}
		if index >= firstFailure {
			return 0, fmt.Errorf("index %d", index)
		}
		return index * index, nil
	}
	consumedCount := 0
	err := parallel.MapInOrder(t.Context(), 200, 4, func() func(context.Context, int) (int, error) { return compute }, func(value int) error {
		if value != consumedCount*consumedCount {
			t.Errorf("value %d is %d, expected its square", consumedCount, value)
		}
		consumedCount++
		return nil
	})
	if fmt.Sprint(err) != "index 150" || consumedCount != firstFailure {
		t.Errorf("got %v after %d values, expected index 150 after 150", err, consumedCount)
	}
}
