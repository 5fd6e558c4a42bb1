package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
)

// Shard is part Index, counted from 0, of a study that is divided into Count parts.
type Shard struct{ Index, Count int }

// MaxShards is the maximum Count of a [Shard].
const MaxShards = 1_000_000

// ParseShard parses text of the form I/N.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	switch {
	case indexErr != nil || countErr != nil || count < 1 || count > MaxShards:
		return Shard{}, errors.New("write I/N, such as 0/8 for the first of eight shards")
	case index < 0 || index >= count:
		return Shard{}, fmt.Errorf("shards count from 0, so the last is %d/%d", count-1, count)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprint(s.Index, "/", s.Count) }

// RunShard runs the replicates of shard, and stores them in the archive.
//
// Parts of cells, or entire cells if there are many, are assigned round-robin. Each pass starts one shard later,
// so that no shard gets all the cells of a slow learner.
func (s *Study) RunShard(ctx context.Context, shard Shard) error {
	const minPartsPerShard = 4
	cellCount := s.Grid.CellCount()
	partsPerCell := min((minPartsPerShard*shard.Count+cellCount-1)/cellCount, shard.Count)
	var assignedParts []int
	for pass := 0; pass*shard.Count < cellCount*partsPerCell; pass++ {
		if part := pass*shard.Count + (shard.Index+pass)%shard.Count; part < cellCount*partsPerCell {
			assignedParts = append(assignedParts, part)
		}
	}
	err := runInOrder(ctx, s, len(assignedParts), func(ctx context.Context, w worker, job int) (none struct{}, err error) {
		index, part := assignedParts[job]/partsPerCell, assignedParts[job]%partsPerCell
		c, err := w.openCell(ctx, index)
		if err == nil {
			first, end := part*c.Replicates/partsPerCell, (part+1)*c.Replicates/partsPerCell
			err = c.doc.LocateError(settle.RunPart(ctx, c.Experiment, archive.Span{First: first, Count: end - first}))
			w.markCellFinished(index, c.Rounds, math.NaN())
		}
		return none, s.WrapCellError(index, err)
	}, func(struct{}) error { return nil })
	return cmp.Or(err, ctx.Err())
}
