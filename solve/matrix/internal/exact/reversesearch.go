package exact

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// reverseSearch visits every basis of a polytope once, by Avis and Fukuda's method. The simplex method leads from
// each basis to the root, and the search follows those pivots in reverse. It stores only its current path, and its
// subtrees can run in parallel.
type reverseSearch struct {
	group *errgroup.Group // nil for one thread
	visit func(*tableau) error
}

// runReverseSearch searches from root, the unique optimal basis of its objective. It stops at the first error.
func runReverseSearch(ctx context.Context, root *tableau, threads int, visit func(*tableau) error) error {
	s := reverseSearch{visit: visit}
	if threads == 1 {
		return s.visitSubtree(ctx, root, new([]*tableau), 0)
	}
	s.group, ctx = errgroup.WithContext(ctx)
	s.group.SetLimit(threads)
	s.group.Go(func() error { return s.visitSubtree(ctx, root, new([]*tableau), 0) })
	return s.group.Wait()
}

// visitSubtree visits t and every basis that leads to it. path has a reusable tableau for each depth.
func (s reverseSearch) visitSubtree(ctx context.Context, t *tableau, path *[]*tableau, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.visit(t); err != nil {
		return err
	}
	for column := range t.nonbasic {
		row := t.findReversePivotRow(column)
		if row < 0 {
			continue
		}
		if len(*path) == depth {
			*path = append(*path, new(tableau))
		}
		child := (*path)[depth]
		child.setToPivotOf(t, row, column)
		const maxParallelDepth = 5 // deeper subtrees are too small to justify a goroutine
		if s.group != nil && depth < maxParallelDepth && s.group.TryGo(func() error { return s.visitSubtree(ctx, child, new([]*tableau), 0) }) {
			(*path)[depth] = new(tableau)
		} else if err := s.visitSubtree(ctx, child, path, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// findReversePivotRow returns the row of the pivot in column, if the simplex method would reverse that pivot by
// entering the improving variable of the lowest label. Otherwise it returns -1.
func (t *tableau) findReversePivotRow(column int) int {
	loss := t.objectiveIndex(column)
	if t.cellSign(loss) <= 0 {
		return -1
	}
	row := t.findLeavingRow(column)
	for j, label := range t.nonbasic {
		if j != column && label < t.basic[row] && t.compareProducts(t.objectiveIndex(j), t.cellIndex(row, column), loss, t.cellIndex(row, j)) < 0 {
			return -1
		}
	}
	return row
}
