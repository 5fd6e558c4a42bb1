package interim

import (
	"cmp"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// chunkSize is the number of values that a program computes at a time. Its buffers stay in the first-level cache.
const chunkSize = 256

// A program evaluates a lowered expression on many values of its inputs.
type program struct {
	batch    *tape.Batch
	inputs   []*tape.Var
	output   *tape.Var
	compiled *tape.Program
}

// A matrixView reads the entry in row i and column j from values[i×rowStride + j×columnStride].
type matrixView struct {
	values                  []float64
	rowStride, columnStride int
}

// newProgram compiles root as a function of the given subexpressions. Close its batch when done.
func newProgram(root *symbolic.Node, inputs []*symbolic.Node) *program {
	b := tape.NewBatch(tape.Options{Replicates: 1})
	p, values := &program{batch: b, output: b.Var(chunkSize, b.Number(0))}, map[*symbolic.Node]*tape.Value{}
	for i, n := range inputs {
		p.inputs = append(p.inputs, b.Var(chunkSize, b.Number(0)))
		values[n] = p.inputs[i].Get()
	}
	var recordNode func(n *symbolic.Node) *tape.Value
	recordNode = func(n *symbolic.Node) *tape.Value {
		if values[n] == nil {
			args := make([]*tape.Value, len(n.Args))
			for i, arg := range n.Args {
				args[i] = recordNode(arg)
			}
			if values[n] = symbolic.RecordWithTieTolerance(n, args, recordNode); values[n] == nil {
				values[n] = symbolic.RecordNode(b, n, args)
			}
		}
		return values[n]
	}
	p.compiled = b.Record(func() { p.output.Set(recordNode(root)) })
	return p
}

// evaluateMatrix fills dst, whose rows have columnCount entries, given a view for each input.
func (p *program) evaluateMatrix(dst []float64, columnCount int, views []matrixView) {
	for first := 0; first < len(dst); first += chunkSize {
		count := min(chunkSize, len(dst)-first)
		for i, view := range views {
			p.inputs[i].Edit(func(a tape.Array) {
				view.copyEntries(a.Data[:count], first/columnCount, first%columnCount, columnCount)
			})
		}
		_ = p.compiled.Run(1, 1) // only a call can fail, and an operation makes none that does
		copy(dst[first:], p.output.Array().Data[:count])
	}
}

// copyEntries fills dst with consecutive entries, from the given row and column.
func (v matrixView) copyEntries(dst []float64, row, column, columnCount int) {
	for ; len(dst) > 0; row, column = row+1, 0 {
		part, source := dst[:min(len(dst), columnCount-column)], v.values[row*v.rowStride+column*v.columnStride:]
		if dst = dst[len(part):]; v.columnStride == 1 {
			copy(part, source)
			continue
		}
		x := source[0]
		for j := range part {
			part[j] = x
		}
	}
}

type tableKey struct {
	node      *symbolic.Node
	isOffGrid bool
}

// tabulateOwnValues evaluates a lowered expression that contains no statistic.
func (m *Model) tabulateOwnValues(n *symbolic.Node, isOffGrid bool) (*Table[float64], error) {
	if t := m.tables[tableKey{n, isOffGrid}]; t != nil {
		return t, nil
	} else if n.Op == symbolic.Number {
		return NewTable(ScalarExtents, func(Index) float64 { return n.Number }), nil
	}
	leaves, extents := m.listLeaves(n), ScalarExtents
	inputs := make([]*Table[float64], len(leaves))
	for i, input := range leaves {
		v := m.leaves[input.Index].variable
		if inputs[i] = v.Values; isOffGrid {
			inputs[i] = cmp.Or(v.OffGridValues, v.Values)
		}
		extents = extents.Union(inputs[i].Extents)
	}
	if n.Op == symbolic.Input {
		return inputs[0], nil
	} else if extents.Count() > MaxEntries {
		return nil, ErrTooLarge
	}
	t, p, views := allocateTable[float64](extents), newProgram(n, leaves), make([]matrixView, len(inputs))
	defer p.batch.Close()
	for index := range extents.Select(PlayerAxis, ScenarioAxis, HiddenAxis).Indices() {
		for i, input := range inputs {
			views[i] = matrixView{input.Values[input.computeOffset(index):], input.strides[ChoiceAxis], input.strides[TypeAxis]}
		}
		p.evaluateMatrix(t.Values[t.computeOffset(index):][:extents[ChoiceAxis]*extents[TypeAxis]], extents[TypeAxis], views)
	}
	m.tables[tableKey{n, isOffGrid}] = t
	return t, nil
}

// tabulateAll evaluates several expressions that contain no statistic, and returns the union of their extents.
func (m *Model) tabulateAll(nodes []*symbolic.Node, isOffGrid bool) (tables []*Table[float64], extents Extents, err error) {
	tables, extents = make([]*Table[float64], len(nodes)), ScalarExtents
	for i, n := range nodes {
		if tables[i], err = m.tabulateOwnValues(n, isOffGrid); err != nil {
			return nil, extents, err
		}
		extents = extents.Union(tables[i].Extents)
	}
	if extents.Count() > MaxEntries {
		return nil, extents, ErrTooLarge
	}
	return tables, extents, nil
}

// checkFinite returns a [NonFiniteError] for the first entry of t that is not finite.
func checkFinite(t *Table[float64]) error {
	if offset := slices.IndexFunc(t.Values, isNonFinite); offset >= 0 {
		return &NonFiniteError{t.findIndex(offset), t.Values[offset]}
	}
	return nil
}

func isNonFinite(x float64) bool { return !tape.IsFinite(x) }

// findIndex is the inverse of computeOffset.
func (t *Table[V]) findIndex(offset int) (index Index) {
	for axis, stride := range t.strides {
		if stride > 0 {
			index[axis] = offset / stride % t.Extents[axis]
		}
	}
	return index
}

// listDistinctTuples returns the distinct tuples of the tables' entries over extents, in lexicographic order and by
// column. It writes each entry's tuple number to indices. The axes that extents lacks are at origin.
func listDistinctTuples(tables []*Table[float64], extents Extents, origin Index, indices []int32) [][]float64 {
	columns, distinct := make([][]float64, len(tables)), make([][]float64, len(tables))
	for i, t := range tables {
		base := t.computeOffset(origin)
		columns[i] = NewTable(extents, func(index Index) float64 { return t.Values[base+t.computeOffset(index)] }).Values
	}
	compareEntries := func(a, b int) (order int) {
		for i := 0; i < len(columns) && order == 0; i++ {
			order = cmp.Compare(columns[i][a], columns[i][b])
		}
		return order
	}
	order := make([]int, len(indices))
	for entry := range order {
		order[entry] = entry
	}
	slices.SortFunc(order, compareEntries)
	tuple := int32(-1)
	for rank, entry := range order {
		if rank == 0 || compareEntries(order[rank-1], entry) != 0 {
			tuple++
			for i, column := range columns {
				distinct[i] = append(distinct[i], column[entry])
			}
		}
		indices[entry] = tuple
	}
	return distinct
}

// countTuples returns the number of tuples in columns. With no columns there is one, the empty tuple.
func countTuples(columns [][]float64) int {
	if len(columns) == 0 {
		return 1
	}
	return len(columns[0])
}
