package engine

import (
	"sync"
	"time"

	"example.com/settle.git/internal/engine/setup"
)

// Progress is the state of a running experiment. Package settle documents the fields, and converts it to
// its own type.
type Progress struct {
	Done            float64
	Round           int
	Gap             float64
	UnsavedDuration time.Duration
}

// progressReporter sums the work of all batches, and calls callback from one goroutine at a time.
type progressReporter struct {
	setup    *setup.Setup
	callback func(Progress) // may be nil

	mutex      sync.Mutex
	lastReport time.Time
	roundsDone float64 // summed over replicates
	// unsavedSince is when the first batch that has no checkpoints began, or zero.
	unsavedSince time.Time
}

func newProgressReporter(s *setup.Setup, callback func(Progress)) *progressReporter {
	return &progressReporter{setup: s, callback: callback, lastReport: time.Now()}
}

// reset counts skippedCount replicates as done. It is called while no batch is playing.
func (p *progressReporter) reset(skippedCount int) {
	p.roundsDone = float64(skippedCount) * float64(p.setup.Rounds)
}

// markUnsaved notes that a batch has no checkpoints.
func (p *progressReporter) markUnsaved() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.unsavedSince.IsZero() {
		p.unsavedSince = time.Now()
	}
}

// report adds roundCount to the work done, and calls the callback if a report is due.
func (p *progressReporter) report(roundCount float64, round int, gap float64) {
	const interval = 100 * time.Millisecond
	if p.callback == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.roundsDone += roundCount; time.Since(p.lastReport) < interval {
		return
	}
	p.lastReport = time.Now()
	progress := Progress{Round: round, Gap: gap}
	if !p.unsavedSince.IsZero() {
		progress.UnsavedDuration = time.Since(p.unsavedSince)
	}
	if p.setup.Rounds > 0 && p.setup.StableRounds == 0 {
		progress.Done = p.roundsDone / (float64(p.setup.Rounds) * float64(p.setup.ReplicateCount))
	}
	p.callback(progress)
}
