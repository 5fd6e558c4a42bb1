package study

import (
	"context"
	"errors"

	"example.com/settle.git/internal/base/parallel"
)

// divideThreads returns how many of cellCount cells to run concurrently, and the thread count of each.
// A cell with many replicates uses every thread by itself.
func (s *Study) divideThreads(cellCount int) (workerCount, threadsPerWorker int) {
	const replicatesPerThread = 32
	workerCount = max(min(cellCount, s.Threads/max(s.replicateCount/replicatesPerThread, 1)), 1)
	return workerCount, s.Threads / workerCount
}

// runInOrder runs jobCount jobs on the study's threads, and passes their results to consume in order.
// Cancellation of ctx ends the loop without an error.
func runInOrder[T any](ctx context.Context, s *Study, jobCount int, run func(context.Context, worker, int) (T, error), consume func(T) error) error {
	workerCount, threads := s.divideThreads(jobCount)
	err := parallel.MapInOrder(ctx, jobCount, workerCount, func() func(context.Context, int) (T, error) {
		w := worker{s, s.NewCellReader(), threads, jobCount}
		return func(ctx context.Context, job int) (T, error) { return run(ctx, w, job) }
	}, consume)
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}
