package iterates

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync"

	"example.com/settle.git/archive"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/tape"
)

const (
	// maxPendingValues limits a batch's samples between two flushes, unless one sample is larger. If all its samples fit,
	// neighbouring replicates are written by one system call, which takes a third of the time of writing them in parts.
	maxPendingValues = 1 << 20
	// blockLanes is the number of replicates whose entries fill a cache line. A batch of several has a multiple of that many lanes.
	blockLanes = 8
)

// writerBuffers are reused between batches and runs, since faulting in new memory costs as much as writing the file.
type writerBuffers struct {
	pending []float64 // by block of lanes, then sample, component, and lane within the block
	encoded []byte    // one block's pending samples, by lane
}

var bufferPool = sync.Pool{New: func() any { return new(writerBuffers) }}

// Writer appends the samples of one batch to a [Store].
type Writer struct {
	*writerBuffers
	store *Store
	span  archive.Span
	// checksums has that of each lane's flushed samples.
	checksums []uint32
	// endSamples has the index of each lane's first sample after its last round.
	endSamples []int

	componentCount             int
	blockWidth, blockLength    int // in lanes, and in entries of pending
	capacity                   int // in samples
	flushedCount, pendingCount int
}

// NewWriter returns a writer for the replicates in span, which have sampleCount samples stored. It updates checksums,
// which has an entry for each of them.
func (s *Store) NewWriter(span archive.Span, sampleCount int, checksums []uint32) *Writer {
	w := &Writer{
		writerBuffers: bufferPool.Get().(*writerBuffers), store: s, span: span, checksums: checksums, flushedCount: sampleCount,
		endSamples: slices.Repeat([]int{s.SampleCount()}, span.Count), componentCount: s.result.Shape[2], blockWidth: 1,
	}
	if sampleCount == 0 {
		clear(checksums)
	}
	if span.Count > 1 {
		w.blockWidth = blockLanes
	}
	blockCount := (span.Count + w.blockWidth - 1) / w.blockWidth
	w.capacity = min(max(maxPendingValues/(blockCount*blockLanes*w.componentCount), 1), s.SampleCount())
	w.blockLength = w.capacity * w.componentCount * w.blockWidth
	w.pending = slices.Grow(w.pending[:0], blockCount*w.blockLength)[:blockCount*w.blockLength]
	w.encoded = slices.Grow(w.encoded[:0], w.blockLength*npy.ValueSize)
	return w
}

// NextRound returns the round after which the next sample is due.
func (w *Writer) NextRound() int { return (w.flushedCount + w.pendingCount + 1) * w.store.result.Every }

// EndLane makes the samples of lane after lastRound NaN, unless they are flushed already.
func (w *Writer) EndLane(lane, lastRound int) { w.endSamples[lane] = lastRound / w.store.result.Every }

// AppendSample appends a profile, given as an array for each group with an entry for each player and component.
func (w *Writer) AppendSample(profile []tape.Array) error {
	index := w.pendingCount * w.componentCount
	for i := range profile {
		if a := &profile[i]; w.blockWidth == 1 {
			copySingleLane(w.pending[index:], a)
		} else {
			w.copyLaneBlocks(index, a)
		}
		index += profile[i].Players * profile[i].Size
	}
	if w.pendingCount++; w.pendingCount == w.capacity {
		return w.Flush()
	}
	return nil
}

// copySingleLane copies the array of a batch of one replicate, by player and then component.
func copySingleLane(destination []float64, a *tape.Array) {
	if a.Stride == 1 || a.Size == 1 {
		copy(destination, a.Data[:a.Players*a.Size])
		return
	}
	for k := range a.Size {
		for p, x := range a.Data[k*a.Stride:][:a.Players] {
			destination[p*a.Size+k] = x
		}
	}
}

// copyLaneBlocks copies the array of a batch of several replicates to the pending entries from index on.
func (w *Writer) copyLaneBlocks(index int, a *tape.Array) {
	pending, blockLength := w.pending, w.blockLength
	for p := range a.Players {
		for k := range a.Size {
			lanes := a.Data[a.DataIndex(p, k, 0):]
			for offset := (index + p*a.Size + k) * blockLanes; offset < len(pending); offset += blockLength {
				block := [blockLanes]float64(lanes) // a copy through a variable needs no call that checks for overlap
				*(*[blockLanes]float64)(pending[offset:]), lanes = block, lanes[blockLanes:]
			}
		}
	}
}

// encodeBlock returns the pending samples of the block that starts at firstLane, with a row for each lane.
func (w *Writer) encodeBlock(firstLane int) []byte {
	const tileLength = 256 // entries of each lane, which together stay in the first-level cache
	entryCount := w.pendingCount * w.componentCount
	block := w.pending[firstLane/w.blockWidth*w.blockLength:][:entryCount*w.blockWidth]
	if w.blockWidth == 1 {
		return npy.AppendValues(w.encoded[:0], block)
	}
	rows := w.encoded[:min(blockLanes, w.span.Count-firstLane)*entryCount*npy.ValueSize]
	for first := 0; first < entryCount; first += tileLength {
		tile := block[first*blockLanes : min(first+tileLength, entryCount)*blockLanes]
		for lane := range len(rows) / (entryCount * npy.ValueSize) {
			encodeLane(rows[(lane*entryCount+first)*npy.ValueSize:], tile[lane:])
		}
	}
	return rows
}

// encodeLane encodes the first of every blockLanes values.
func encodeLane(data []byte, values []float64) {
	const groupLength = 4 // entries that share the checks of bounds
	for ; len(values) > groupLength*blockLanes && len(data) >= groupLength*npy.ValueSize; values, data = values[groupLength*blockLanes:], data[groupLength*npy.ValueSize:] {
		binary.LittleEndian.PutUint64(data, math.Float64bits(values[0]))
		binary.LittleEndian.PutUint64(data[npy.ValueSize:], math.Float64bits(values[blockLanes]))
		binary.LittleEndian.PutUint64(data[2*npy.ValueSize:], math.Float64bits(values[2*blockLanes]))
		binary.LittleEndian.PutUint64(data[3*npy.ValueSize:], math.Float64bits(values[3*blockLanes]))
	}
	for i := 0; i < len(values); i += blockLanes {
		binary.LittleEndian.PutUint64(data[i/blockLanes*npy.ValueSize:], math.Float64bits(values[i]))
	}
}

// Flush writes the pending samples to the store, and updates the checksums.
func (w *Writer) Flush() error {
	sampleSize := w.componentCount * npy.ValueSize
	rowSize := w.pendingCount * sampleSize
	for firstLane := 0; firstLane < w.span.Count && rowSize > 0; firstLane += w.blockWidth {
		rows := w.encodeBlock(firstLane)
		for i := range len(rows) / rowSize {
			lane, row := firstLane+i, rows[i*rowSize:][:rowSize]
			for offset := max(w.endSamples[lane]-w.flushedCount, 0) * sampleSize; offset < rowSize; offset += npy.ValueSize {
				binary.LittleEndian.PutUint64(row[offset:], math.Float64bits(math.NaN()))
			}
			w.checksums[lane] = crc32.Update(w.checksums[lane], crc32.IEEETable, row)
		}
		writeSize := rowSize
		if w.pendingCount == w.store.SampleCount() { // the rows are adjacent in the file
			writeSize = len(rows)
		}
		for offset := 0; offset < len(rows); offset += writeSize {
			if _, err := w.store.destination.WriteAt(rows[offset:][:writeSize], w.computeEndOffset(firstLane+offset/rowSize)); err != nil {
				return err
			}
		}
	}
	w.flushedCount, w.pendingCount = w.flushedCount+w.pendingCount, 0
	return nil
}

// computeEndOffset returns the position in the file that follows the flushed samples of lane.
func (w *Writer) computeEndOffset(lane int) int64 {
	return w.store.computeOffset(w.store.span, w.span.First+lane, w.flushedCount)
}

// Close flushes the writer, and fills the samples that were not played with NaN.
func (w *Writer) Close() error {
	defer bufferPool.Put(w.writerBuffers)
	err := w.Flush()
	missingCount := (w.store.SampleCount() - w.flushedCount) * w.componentCount
	for lane := 0; lane < w.span.Count && missingCount > 0 && err == nil; lane++ {
		file := io.NewOffsetWriter(w.store.destination, w.computeEndOffset(lane))
		err = npy.WriteNaNs(io.MultiWriter(checksumWriter{&w.checksums[lane]}, file), missingCount)
	}
	return err
}

// A checksumWriter extends a checksum by what is written to it.
type checksumWriter struct{ checksum *uint32 }

func (c checksumWriter) Write(data []byte) (int, error) {
	*c.checksum = crc32.Update(*c.checksum, crc32.IEEETable, data)
	return len(data), nil
}
