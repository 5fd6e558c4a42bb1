package engine

import (
	"cmp"
	"reflect"
	"slices"

	"example.com/settle.git/archive"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/rundata"
)

// resultStore collects what the batches produce, and converts it to and from the archive's form. Each
// batch writes its own replicates, and only the first writes the answer.
type resultStore struct {
	answer     stage.Answer
	replicates []rundata.Replicate
	// iterateChecksums has an entry for each replicate if the run records iterates.
	iterateChecksums []uint32
}

// discardReplicate makes a replicate unplayed.
func (s *resultStore) discardReplicate(index int) {
	if s.replicates[index] = (rundata.Replicate{}); index == 0 {
		s.answer = stage.Answer{}
	}
}

func newResultStore(replicateCount int) *resultStore {
	memory.AnnounceAllocation(replicateCount * int(reflect.TypeFor[rundata.Replicate]().Size()))
	return &resultStore{replicates: make([]rundata.Replicate, replicateCount)}
}

// storedSpan is the archive's record of some replicates. Its field names are part of the format.
type storedSpan struct {
	Result struct {
		stage.Answer // zero unless the span has the first replicate
		Replicates   []rundata.Replicate
	}
	// Bulk holds the values of each trace and then the profile, which are left out of Result.
	Bulk  PackedRows
	Build rundata.Build // that played the replicates
	// Profiles holds the Profile and then the Start of each replicate. Early work has none.
	Profiles PackedRows
	// IterateChecksums has an entry for each replicate if the run records iterates.
	IterateChecksums []uint32 `cbor:",omitempty"`
}

// unknownBuild stands for the release that stored work without its Build.
var unknownBuild = rundata.Build{Version: "unknown", Kernels: "unknown"}

func (s *resultStore) buildStoredSpan(span archive.Span) storedSpan {
	stored := storedSpan{Build: rundata.CurrentBuild()}
	result := &stored.Result
	if span.First == 0 {
		result.Answer = s.answer
	}
	result.Replicates = slices.Clone(s.replicates[span.First:span.End()])
	for i := range result.Replicates {
		values := &result.Replicates[i].Trace.Values
		stored.Bulk, *values = append(stored.Bulk, *values), nil
		stored.Profiles = append(stored.Profiles, result.Replicates[i].Profile, result.Replicates[i].Start)
	}
	if s.iterateChecksums != nil {
		stored.IterateChecksums = s.iterateChecksums[span.First:span.End()]
	}
	stored.Bulk, result.Profile = append(stored.Bulk, result.Profile...), nil
	return stored
}

// restoreSpan is the inverse of buildStoredSpan. It ignores replicates that this run does not have.
func (s *resultStore) restoreSpan(span archive.Span, stored storedSpan) error {
	result := stored.Result
	if len(result.Replicates) != span.Count || len(stored.Bulk) < span.Count {
		return archive.ErrCorrupt
	}
	for i := range result.Replicates {
		replicate := &result.Replicates[i]
		if replicate.Trace.Values = stored.Bulk[i]; len(stored.Profiles) == 2*span.Count {
			replicate.Profile, replicate.Start = replaceEmptyByNil(stored.Profiles[2*i]), replaceEmptyByNil(stored.Profiles[2*i+1])
		}
	}
	if s.iterateChecksums != nil {
		copy(s.iterateChecksums[span.First:], stored.IterateChecksums)
	}
	if len(stored.Bulk) > span.Count {
		result.Profile = stored.Bulk[span.Count:]
	}
	copy(s.replicates[span.First:], result.Replicates)
	if span.First != 0 {
		return nil
	}
	for _, table := range result.Tables {
		for _, row := range table.Rows {
			for i, cell := range row {
				if integer, ok := cell.(int64); ok { // as CBOR decodes an int
					row[i] = int(integer)
				}
			}
		}
	}
	s.answer = result.Answer
	return nil
}

func replaceEmptyByNil(row []float64) []float64 {
	if len(row) == 0 {
		return nil
	}
	return row
}

// loadFinishedReplicates restores the requested replicates that shelf has, which may be nil. It returns their
// count, and the builds other than the current one that played them.
func (s *resultStore) loadFinishedReplicates(shelf *archive.Shelf, requested archive.Span, acceptsOtherBuilds bool) (count int, otherBuilds []rundata.Build, err error) {
	if shelf == nil {
		return 0, nil, nil
	}
	err = shelf.VisitResults(func(span archive.Span, read func(any) error) error {
		if span.First >= requested.End() || span.End() <= requested.First {
			return nil
		}
		var stored storedSpan
		if err := read(&stored); err != nil {
			return err
		}
		if build := cmp.Or(stored.Build, unknownBuild); build != rundata.CurrentBuild() {
			if !acceptsOtherBuilds {
				return nil
			} else if !slices.Contains(otherBuilds, build) {
				otherBuilds = append(otherBuilds, build)
			}
		}
		return s.restoreSpan(span, stored)
	})
	for _, replicate := range s.replicates[requested.First:requested.End()] {
		count += min(replicate.Rounds, 1)
	}
	return count, otherBuilds, err
}

// hasMixedMetrics reports whether replicates differ in their number of metrics, as those of two
// releases may.
func hasMixedMetrics(replicates []rundata.Replicate) bool {
	metricCounts := map[int]bool{}
	for _, replicate := range replicates {
		if len(replicate.Trace.Rounds) > 0 {
			metricCounts[len(replicate.Trace.Last())] = true
		}
	}
	return len(metricCounts) > 1
}
