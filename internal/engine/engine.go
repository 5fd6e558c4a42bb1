// Package engine plays the replicates of an experiment in batches.
//
// It records one round on each batch's tape, replays it, measures the play on a schedule, and stops,
// saves and resumes replicates. It knows no family of games or learners: what only some of them need is
// in package stage.
package engine

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"example.com/settle.git/archive"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/parallel"
	"example.com/settle.git/internal/engine/iterates"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// Options says how to execute a run. No field changes its result.
type Options struct {
	Threads int
	// Archive, if set, supplies finished replicates and checkpoints, and receives new ones.
	Archive *archive.Shelf
	// SkipsSavingResults keeps finished replicates out of Archive.
	SkipsSavingResults bool
	// PollsEveryRound checks the context after each round, for rounds that may block.
	PollsEveryRound bool
	Progress        func(Progress)
	// Iterates requests an array with its Every, Shape and Path, unless Every is 0.
	Iterates rundata.Iterates
	// IsPart says that the replicates are played only for Archive.
	IsPart bool
}

// Output is what a run has played.
type Output struct {
	stage.Answer
	// Replicates has an entry for each of the experiment's. Rounds is 0 in one that has not started.
	Replicates []rundata.Replicate
	// ReusedCount replicates came from the archive. ReusedFrom lists the other builds that played them.
	ReusedCount int
	ReusedFrom  []rundata.Build
	Iterates    *rundata.Iterates // nil unless they were requested
}

// Run plays the requested replicates, until they end or ctx does.
func Run(ctx context.Context, s *setup.Setup, options Options, requested archive.Span) (output *Output, err error) {
	r := &runner{Options: options, setup: s, progress: newProgressReporter(s, options.Progress)}
	defer s.MovingEquilibrium.Close()
	if r.Iterates.Every > 0 {
		shelf := r.Archive
		if r.SkipsSavingResults {
			shelf = nil
		}
		if r.iterateStore, err = iterates.Open(r.Iterates, requested, shelf, r.IsPart); err != nil {
			return nil, err
		}
		defer func() { r.iterateStore.Close(err != nil) }()
	}
	output, err = r.playReplicates(ctx, requested, true)
	if err == nil && output.ReusedFrom != nil && hasMixedMetrics(output.Replicates) {
		output, err = r.playReplicates(ctx, requested, false)
	}
	if err == nil && r.iterateStore != nil && !r.IsPart {
		output.Iterates, err = r.iterateStore.Finish(CountStartedReplicates(output.Replicates), ctx.Err() == nil)
	}
	return output, err
}

// CountStartedReplicates returns the number of replicates before the first that has not started.
func CountStartedReplicates(replicates []rundata.Replicate) int {
	if i := slices.IndexFunc(replicates, func(p rundata.Replicate) bool { return p.Rounds == 0 }); i >= 0 {
		return i
	}
	return len(replicates)
}

// runner distributes the batches of a run over threads.
type runner struct {
	Options
	setup        *setup.Setup
	store        *resultStore
	progress     *progressReporter
	iterateStore *iterates.Store // nil unless the run records iterates
}

// playReplicates gives threads to batches first, and spare ones to the players within a batch.
func (r *runner) playReplicates(ctx context.Context, requested archive.Span, reusesOtherBuilds bool) (*Output, error) {
	r.store = newResultStore(r.setup.ReplicateCount)
	if r.iterateStore != nil {
		r.store.iterateChecksums = make([]uint32, r.setup.ReplicateCount)
	}
	reusedCount, otherBuilds, err := r.store.loadFinishedReplicates(r.Archive, requested, reusesOtherBuilds)
	if err != nil {
		return nil, err
	}
	reusedCount -= r.recoverFinishedIterates(requested.First, requested.End())
	r.progress.reset(r.setup.ReplicateCount - requested.Count + reusedCount)
	batches := r.planBatches(requested)
	workerCount := min(r.Threads, len(batches))
	err = parallel.ForUntilError(len(batches), workerCount, func(i int) error {
		if isInterrupted := ctx.Err() != nil; isInterrupted && i > 0 { // the first batch always starts, so that the run has an answer
			return nil
		}
		return r.playBatch(ctx, tape.Options{Seed: r.setup.Seed, FirstReplicate: batches[i].First, Replicates: batches[i].Count, Threads: r.Threads / workerCount})
	})
	return &Output{Answer: r.store.answer, Replicates: r.store.replicates, ReusedCount: reusedCount, ReusedFrom: otherBuilds}, err
}

// playBatch plays one batch to its end, and saves its replicates.
func (r *runner) playBatch(ctx context.Context, options tape.Options) error {
	batch, histories, err := r.openBatch(options)
	if err != nil {
		return err
	}
	defer batch.close()
	r.progress.report(float64(batch.round)*float64(options.Replicates), batch.round, math.NaN())
	if !batch.recording.checkpointState.IsComplete {
		r.progress.markUnsaved()
	}
	if batch.recording.generator != nil && r.iterateStore != nil {
		return game.NewInputError("iterates", "cannot be recorded in this game, whose players find their choices as they play")
	}
	if err := checkMemory(batch.recording); err != nil {
		return err
	}
	err = newBatchMonitor(r, batch, histories).playToEnd(ctx)
	if err != nil || r.Archive == nil || r.SkipsSavingResults || ctx.Err() != nil {
		return err
	}
	return r.Archive.SaveResult(batch.replicateSpan(), r.store.buildStoredSpan(batch.replicateSpan()))
}

// chooseBatchSize returns how many of replicateCount replicates to play side by side.
func (r *runner) chooseBatchSize(replicateCount int) int {
	const (
		minReplicates = 3 // fewer leave most of a vector empty
		maxModels     = 8 // each observer's model may take megabytes
		// A run of up to shortRunRounds costs less than compiling it, so wide batches pay although they
		// exceed the cache.
		shortRunRounds = 1024
		// Up to mediumRunRounds compiling is still a large part. Beyond maxMediumSize replicates, or with the buffers of a
		// delay, wide batches would slow the rounds by more than that.
		mediumRunRounds, maxMediumSize = 16_384, 128
		minSplitSize                   = 16      // one block of lanes
		maxPeriodEntries               = 1 << 22 // of a batch in continuing play; more would take gigabytes
	)
	s := r.setup
	if s.Traits.Unbatched || replicateCount < minReplicates || s.PlayerCount > maxModels && s.AnyGroupObservesActions() {
		return 1
	}
	maxPlayers := 0
	for _, g := range s.Groups {
		maxPlayers = max(maxPlayers, g.Players)
	}
	size := tape.MaxReplicatesPerBatch(maxPlayers, s.EntryCount)
	if s.Traits.Continuing && s.EntryCount*minSplitSize <= maxPeriodEntries {
		size = max(size, min(choosePeriodBatchSize(s), 1<<(bits.Len(uint(maxPeriodEntries/s.EntryCount))-1)))
	}
	if size > 1 && s.Rounds > 0 && !s.AnyGroupObservesActions() && !s.SimulatesEpisodes() && !s.Feedback.Delay.IsEnabled() {
		if wideSize := tape.MaxReplicatesPerBatch(maxPlayers, (s.EntryCount+3)/4); s.Rounds <= shortRunRounds {
			size = wideSize
		} else if s.Rounds <= mediumRunRounds {
			size = max(size, min(wideSize, maxMediumSize))
		}
	}
	for size > minSplitSize && size*r.Threads > replicateCount {
		size /= 2
	}
	return size
}

// choosePeriodBatchSize returns how many replicates share the fixed cost of a period, which reads only a few entries of
// each. Fewer fit in the cache if the channel treats each differently.
func choosePeriodBatchSize(s *setup.Setup) int {
	const sharedChannelSize, ownChannelSize = 128, 32
	if _, maxLoss := s.Feedback.Loss.Rate.Range(); maxLoss > 0 || s.Feedback.Noise.IsEnabled() || s.Feedback.Delay.IsEnabled() {
		return ownChannelSize
	}
	return sharedChannelSize
}

// planBatches divides the requested replicates that are still to be played into batches. A batch that
// has a checkpoint keeps its span.
func (r *runner) planBatches(requested archive.Span) (batches []archive.Span) {
	var checkpoints []archive.Span
	if r.Archive != nil {
		checkpoints = r.Archive.ListCheckpoints()
	}
	size := r.chooseBatchSize(requested.Count)
	for first := requested.First; first < requested.End(); {
		countUnplayed := func(limit int) int {
			ahead := r.store.replicates[first:min(first+limit, requested.End())]
			if played := slices.IndexFunc(ahead, func(p rundata.Replicate) bool { return p.Rounds > 0 }); played >= 0 {
				return played
			}
			return len(ahead)
		}
		count := countUnplayed(size)
		for _, span := range checkpoints {
			if span.First > first {
				count = min(count, span.First-first)
			}
		}
		if i := slices.IndexFunc(checkpoints, func(s archive.Span) bool { return s.First == first && countUnplayed(s.Count) == s.Count }); i >= 0 {
			count = checkpoints[i].Count
		}
		if count > 0 {
			batches = append(batches, archive.Span{First: first, Count: count})
		}
		first += max(count, 1)
	}
	return batches
}
