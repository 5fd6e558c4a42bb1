// Package parallel runs loops on a bounded number of goroutines. Unlike with errgroup, the error that a
// loop returns does not depend on scheduling, and a loop with one worker starts no goroutine.
package parallel

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// For calls body for each index in [0, count) on up to workerCount goroutines, the caller's included,
// and returns when every call has returned. Indices are assigned to workers in increasing order.
func For(count, workerCount int, body func(index int)) {
	var nextIndex atomic.Int64
	runWorker := func() {
		for index := int(nextIndex.Add(1)) - 1; index < count; index = int(nextIndex.Add(1)) - 1 {
			body(index)
		}
	}
	var workers sync.WaitGroup
	for range min(workerCount, count) - 1 {
		workers.Go(runWorker)
	}
	runWorker()
	workers.Wait()
}

// ForUntilError is [For] for a body that can fail. After a failure it skips the higher indices that have
// not started, and it returns the error of the lowest index that fails.
func ForUntilError(count, workerCount int, body func(index int) error) error {
	errs := make([]error, count)
	var failedIndex atomic.Int64 // any index that has failed, or count
	failedIndex.Store(int64(count))
	For(count, workerCount, func(index int) {
		if int64(index) < failedIndex.Load() {
			if errs[index] = body(index); errs[index] != nil {
				failedIndex.Store(int64(index))
			}
		}
	})
	return cmp.Or(errs...)
}
