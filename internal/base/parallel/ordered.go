package parallel

import (
	"context"
	"sync"
)

// maxPendingPerWorker bounds the results that wait for an earlier index, and so the memory of [MapInOrder].
const maxPendingPerWorker = 16

// MapInOrder computes a value for each index in [0, count) on workerCount goroutines, and passes the values to
// consume in index order, on the caller's goroutine. Each goroutine calls newWorker once, so a worker may have
// private state. The first error in index order cancels the workers' context, and is returned after they exit.
func MapInOrder[T any](ctx context.Context, count, workerCount int, newWorker func() func(context.Context, int) (T, error), consume func(T) error) error {
	type result struct {
		value T
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()

	// The result of index i goes to slot i modulo len(slots), and i is queued only when that slot is empty.
	slots := make([]chan result, min(count, maxPendingPerWorker*workerCount))
	queue := make(chan int, len(slots))
	defer close(queue)
	for index := range slots {
		slots[index] = make(chan result, 1)
		queue <- index
	}
	for range workerCount {
		workers.Go(func() {
			compute := newWorker()
			for index := range queue {
				r := result{err: ctx.Err()}
				if r.err == nil {
					r.value, r.err = compute(ctx, index)
				}
				slots[index%len(slots)] <- r
			}
		})
	}
	for index := range count {
		r := <-slots[index%len(slots)]
		if r.err == nil {
			r.err = consume(r.value)
		}
		if r.err != nil {
			return r.err
		}
		if next := index + len(slots); next < count {
			queue <- next
		}
	}
	return nil
}
