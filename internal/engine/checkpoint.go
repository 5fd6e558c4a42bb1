package engine

import (
	"slices"
	"time"

	"example.com/settle.git/archive"
	"example.com/settle.git/certify"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine/iterates"
	"example.com/settle.git/tape"
)

// checkpointHeader describes a batch after a round, and before that round is measured. In the archive
// the objects and then the buffers of the batch's [tape.CheckpointState] follow it.
type checkpointHeader struct {
	Round     int
	Signature uint64
	Span      storedSpan           `cbor:"Piece"`
	Histories []certify.GapHistory `cbor:"Courses"` // by lane; nil once a replicate has ended
}

const (
	// valuesPerRecord keeps a checkpoint from needing a second copy of a large game's memory.
	valuesPerRecord = 1 << 16
	// A checkpoint is written every checkpointInterval, or more rarely if that would take more than
	// 1/minIntervalRatio of the time.
	checkpointInterval = time.Second
	minIntervalRatio   = 50
)

// checkpointWriter writes the checkpoints of one batch.
type checkpointWriter struct {
	shelf    *archive.Shelf // may be nil
	store    *resultStore
	iterates *iterates.Writer // may be nil
	dueTime  time.Time
	// isInconsistent says that an interruption may have cut a measurement short.
	isInconsistent bool
}

func newCheckpointWriter(shelf *archive.Shelf, store *resultStore, iterateWriter *iterates.Writer) *checkpointWriter {
	return &checkpointWriter{shelf: shelf, store: store, iterates: iterateWriter, dueTime: time.Now().Add(checkpointInterval)}
}

// writeIfDue writes a checkpoint if one is due or isEnding, unless the game or a learner has state that
// it could not hold.
func (w *checkpointWriter) writeIfDue(batch *batchRunner, running []*diagnosis.Tracker, isEnding bool) error {
	if w.shelf == nil || !batch.recording.checkpointState.IsComplete || w.isInconsistent {
		return nil
	}
	startTime := time.Now()
	if !isEnding && startTime.Before(w.dueTime) {
		return nil
	}
	err := w.writeCheckpoint(batch, running)
	w.dueTime = time.Now().Add(max(checkpointInterval, minIntervalRatio*time.Since(startTime)))
	return err
}

func (w *checkpointWriter) writeCheckpoint(batch *batchRunner, running []*diagnosis.Tracker) error {
	if w.iterates != nil {
		if err := w.iterates.Flush(); err != nil {
			return err
		}
	}
	span, state := batch.replicateSpan(), batch.recording.checkpointState
	header := checkpointHeader{batch.round, state.Signature, w.store.buildStoredSpan(span), make([]certify.GapHistory, span.Count)}
	for _, t := range running {
		header.Histories[t.Lane] = t.History
	}
	return w.shelf.SaveCheckpoint(span, func(write func(any) error) error {
		records := append([]any{header}, state.Objects...)
		for _, buffer := range state.Buffers {
			for chunk := range slices.Chunk(buffer, valuesPerRecord) {
				records = append(records, PackedRows{chunk})
			}
		}
		for _, record := range records {
			if err := writeObject(record, write); err != nil {
				return err
			}
		}
		return nil
	})
}

// recordSequence is an object of a [tape.CheckpointState] that is too large to encode as one record.
type recordSequence interface {
	WriteRecords(write func(record any) error) error
	ReadRecords(read func(pointer any) error) error
}

func writeObject(object any, write func(any) error) error {
	if sequence, ok := object.(recordSequence); ok {
		return sequence.WriteRecords(write)
	}
	return write(object)
}

func readObject(object any, read func(any) error) error {
	if sequence, ok := object.(recordSequence); ok {
		return sequence.ReadRecords(read)
	}
	return read(object)
}

// openBatch returns a batch at its checkpoint, with each lane's gap history, if it has a checkpoint that
// fits. Otherwise the batch is before its first round, and the histories are nil.
func (r *runner) openBatch(options tape.Options) (*batchRunner, []certify.GapHistory, error) {
	batch, err := newBatchRunner(r.setup, options, false)
	if err != nil || r.Archive == nil || !slices.Contains(r.Archive.ListCheckpoints(), batch.replicateSpan()) {
		return batch, nil, err
	}
	if histories, err := r.loadCheckpoint(batch); err == nil {
		return batch, histories, nil
	}
	batch.close()
	batch, err = newBatchRunner(r.setup, options, false)
	return batch, nil, err
}

// loadCheckpoint restores a new batch, and returns its gap histories. After an error the batch is unusable.
func (r *runner) loadCheckpoint(batch *batchRunner) ([]certify.GapHistory, error) {
	var header checkpointHeader
	err := r.Archive.LoadCheckpoint(batch.replicateSpan(), func(read func(any) error) error {
		for _, object := range append([]any{&header}, batch.recording.checkpointState.Objects...) {
			if err := readObject(object, read); err != nil {
				return err
			}
		}
		if batch.recording.generator != nil { // the objects hold the columns generated so far
			previous, err := batch.reopenArena()
			if previous.Close(); err != nil {
				return err
			}
		}
		state := batch.recording.checkpointState
		if header.Signature != state.Signature || len(header.Histories) != batch.options.Replicates {
			return archive.ErrCorrupt
		}
		var saved PackedRows
		for _, buffer := range state.Buffers {
			for chunk := range slices.Chunk(buffer, valuesPerRecord) {
				if err := read(&saved); err != nil || len(saved) != 1 || len(saved[0]) != len(chunk) {
					return archive.ErrCorrupt
				}
				copy(chunk, saved[0])
			}
		}
		if checksums := header.Span.IterateChecksums; r.iterateStore != nil &&
			(len(checksums) != batch.options.Replicates || !r.recoverCheckpointIterates(batch.options.FirstReplicate, header.Round, checksums)) {
			return archive.ErrCorrupt
		}
		batch.round = header.Round
		return r.store.restoreSpan(batch.replicateSpan(), header.Span)
	})
	return header.Histories, err
}
