package tape

import (
	"runtime"
	"sync/atomic"
)

// A workerPool runs one job at a time on several threads. A round lasts microseconds, far less than waking a
// thread, so workers spin before they park.
type workerPool struct {
	size            int
	job             func(worker int)
	startedJobCount atomic.Int64 // workers poll it for the next job
	busyCount       atomic.Int64 // workers still running the current job
	workers         []*poolWorker
}

type poolWorker struct {
	isParked atomic.Bool
	wake     chan struct{}
}

const (
	spinsBeforeYield = 1 << 12
	spinsBeforePark  = 1 << 18
)

func newWorkerPool(size int) *workerPool { return &workerPool{size: size} }

// runOnAll calls job once for each worker. A nil job stops the workers.
func (c *workerPool) runOnAll(job func(worker int)) {
	for len(c.workers) < c.size-1 {
		h := &poolWorker{wake: make(chan struct{}, 1)}
		c.workers = append(c.workers, h)
		go c.runWorker(len(c.workers), h)
	}
	c.job = job
	c.busyCount.Store(int64(len(c.workers)))
	c.startedJobCount.Add(1)
	for _, h := range c.workers {
		if h.isParked.Swap(false) {
			h.wake <- struct{}{}
		}
	}
	if job != nil {
		job(0)
	}
	for spins := 1; c.busyCount.Load() > 0; spins++ {
		if spins%spinsBeforeYield == 0 {
			runtime.Gosched()
		}
	}
}

func (c *workerPool) runWorker(worker int, h *poolWorker) {
	for done := int64(0); ; done++ {
		for spins := 1; c.startedJobCount.Load() == done; spins++ {
			if spins%spinsBeforePark == 0 {
				h.isParked.Store(true)
				// The goroutine that clears isParked sends on wake, so receive unless this worker clears it.
				if c.startedJobCount.Load() == done || !h.isParked.Swap(false) {
					<-h.wake
				}
			} else if spins%spinsBeforeYield == 0 {
				runtime.Gosched()
			}
		}
		job := c.job
		if job != nil {
			job(worker)
		}
		c.busyCount.Add(-1)
		if job == nil {
			return
		}
	}
}

func (c *workerPool) parallelFor(n int, f func(worker, i int)) {
	if c.size == 1 || n == 1 {
		for i := range n {
			f(0, i)
		}
		return
	}
	var next atomic.Int64
	c.runOnAll(func(worker int) {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			f(worker, i-1)
		}
	})
}

func (c *workerPool) stop() {
	if len(c.workers) > 0 {
		c.runOnAll(nil)
		c.size, c.workers = 1, nil
	}
}
