package interim

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// A term is a compiled [product]. Its factor is a matrix, with a row for each distinct tuple of the focal player's
// values in it, and a column for each joint state of the aggregates.
type term struct {
	coefficient *Table[float64]
	aggregates  []*aggregate // the last one's state varies fastest
	rowIndices  *Table[int32]
	factors     *Table[*deltaMatrix] // by player and scenario
}

// A deltaMatrix stores a row as its sparse difference from the previous one, if that has fewer entries than the row.
// Raising a bid by one level changes the outcome only in the states at that level.
type deltaMatrix struct {
	rowEnds []int // in columns and values
	isDelta []bool
	columns []int32
	values  []float64
}

// appendRow adds row, which follows previous. previous is nil for the first.
func (d *deltaMatrix) appendRow(row, previous []float64) {
	// Removing an entry this much larger than the row's would leave its rounding error in all the rows that follow.
	const maxCancellation = 1e3
	nonzeroCount, changeCount, maxEntry, maxRemoved := 0, 0, 0.0, 0.0
	for j, before := range previous {
		if x := math.Abs(row[j]); x != 0 {
			if nonzeroCount++; x > maxEntry {
				maxEntry = x
			}
		}
		if row[j] != before {
			changeCount, maxRemoved = changeCount+1, max(maxRemoved, math.Abs(before))
		}
	}
	isDelta := changeCount < nonzeroCount && maxRemoved <= maxCancellation*maxEntry
	for j, x := range row {
		if isDelta {
			x -= previous[j]
		}
		if x != 0 {
			d.columns, d.values = append(d.columns, int32(j)), append(d.values, x)
		}
	}
	d.rowEnds, d.isDelta = append(d.rowEnds, len(d.values)), append(d.isDelta, isDelta)
}

// appendProduct appends the product of the matrix and vector to dst.
func (d *deltaMatrix) appendProduct(dst, vector []float64) []float64 {
	start, previous := 0, 0.0
	for row, end := range d.rowEnds {
		sum, values := 0.0, d.values[start:end]
		for i, column := range d.columns[start:end] {
			sum += float64(values[i] * vector[column])
		}
		if d.isDelta[row] {
			sum += previous
		}
		dst, start, previous = append(dst, sum), end, sum
	}
	return dst
}

// A termCompiler compiles the products of one formula.
type termCompiler struct {
	*Model
	isOffGrid  bool
	entryCount int // of the factors that have been tabulated
}

func (c *termCompiler) compileTerm(p product) (t *term, err error) {
	if p.multiplier != nil && slices.Contains(c.listLeaves(p.factor), p.multiplier) { // its distribution is needed anyway
		p.factor, p.multiplier = c.graph.Apply(symbolic.Mul, p.factor, p.multiplier), nil
	}
	t = &term{}
	if t.coefficient, err = c.tabulateOwnValues(p.coefficient, c.isOffGrid); err != nil {
		return nil, err
	}
	if err := checkFinite(t.coefficient); err != nil {
		return nil, err
	}
	if t.aggregates, err = c.listAggregates(p); err != nil {
		return nil, err
	}
	return t, c.tabulateFactor(t, p.factor)
}

// listAggregates returns an aggregate for each source of the product's statistics.
func (c *termCompiler) listAggregates(p product) (aggregates []*aggregate, err error) {
	var sources []source
	statistics, weights := map[source][]leaf{}, map[source]*symbolic.Node{}
	if p.multiplier != nil {
		multiplier := c.leaves[p.multiplier.Index]
		sources, weights[multiplier.source] = append(sources, multiplier.source), multiplier.term
	}
	for _, n := range slices.Backward(c.listLeaves(p.factor)) { // a maximum is created just before its tie count
		if l := c.leaves[n.Index]; l.variable == nil {
			if statistics[l.source] = append(statistics[l.source], l); !slices.Contains(sources, l.source) {
				sources = append(sources, l.source)
			}
		}
	}
	aggregates = make([]*aggregate, len(sources))
	for i, s := range sources {
		if aggregates[i], err = c.getAggregate(s, statistics[s], weights[s]); err != nil {
			return nil, err
		}
	}
	return aggregates, nil
}

// listJointStates returns the statistics of the aggregates, and the value of each in every joint state.
func (c *termCompiler) listJointStates(aggregates []*aggregate) (nodes []*symbolic.Node, columns [][]float64, err error) {
	stateCount := 1
	for _, a := range aggregates {
		if stateCount *= countTuples(a.states); stateCount > maxTransitions {
			return nil, nil, ErrTooLarge
		}
	}
	stride := stateCount
	for _, a := range aggregates {
		stride /= countTuples(a.states)
		for i, values := range a.states {
			column := make([]float64, stateCount)
			for state := range column {
				column[state] = values[state/stride%len(values)]
			}
			nodes, columns = append(nodes, c.internLeaf(a.statistics[i])), append(columns, column)
		}
	}
	return nodes, columns, nil
}

// listOwnInputs returns the largest subexpressions of factor that contain no statistic, except numbers. Those that
// depend on the choice are last, so that consecutive rows differ in the choice alone.
func (c *termCompiler) listOwnInputs(factor *symbolic.Node) []*symbolic.Node {
	nodes := slices.DeleteFunc(symbolic.CollectNodes(factor, c.dependsOnOthers), func(n *symbolic.Node) bool { return c.dependsOnOthers(n) || n.Op == symbolic.Number })
	countChoices := func(n *symbolic.Node) (count int) {
		for _, input := range c.listLeaves(n) {
			count = max(count, c.leaves[input.Index].variable.Values.Extents[ChoiceAxis])
		}
		return count
	}
	slices.SortStableFunc(nodes, func(a, b *symbolic.Node) int { return cmp.Compare(countChoices(a), countChoices(b)) })
	return nodes
}

// tabulateFactor sets t.rowIndices and t.factors.
func (c *termCompiler) tabulateFactor(t *term, factor *symbolic.Node) error {
	ownInputs := c.listOwnInputs(factor)
	ownTables, extents, err := c.tabulateAll(ownInputs, c.isOffGrid)
	if err != nil {
		return err
	}
	statistics, states, err := c.listJointStates(t.aggregates)
	if err != nil {
		return err
	}
	p := newProgram(factor, slices.Concat(ownInputs, statistics))
	defer p.batch.Close()
	blockExtents := extents.Select(HiddenAxis, ChoiceAxis, TypeAxis)
	t.rowIndices, t.factors = allocateTable[int32](extents), allocateTable[*deltaMatrix](extents.Select(PlayerAxis, ScenarioAxis))
	for block := range t.factors.Extents.Indices() {
		offset := t.rowIndices.computeOffset(block)
		indices := t.rowIndices.Values[offset:][:blockExtents.Count()]
		rows := listDistinctTuples(ownTables, blockExtents, block, indices)
		// The blocks are about equally large, so the first predicts the total.
		if block == (Index{}) && countTuples(rows)*countTuples(states) > (MaxEntries-c.entryCount)/len(t.factors.Values) {
			return ErrTooLarge
		}
		if c.entryCount += countTuples(rows) * countTuples(states); c.entryCount > MaxEntries {
			return ErrTooLarge
		}
		matrix, row, value := p.buildDeltaMatrix(rows, states)
		if matrix == nil {
			return &NonFiniteError{t.rowIndices.findIndex(offset + slices.Index(indices, int32(row))), value}
		}
		t.factors.Values[t.factors.computeOffset(block)] = matrix
	}
	return nil
}

// buildDeltaMatrix evaluates the program at every pair of a tuple of rows and a tuple of states. If a value is not
// finite, it returns nil with that row and value.
func (p *program) buildDeltaMatrix(rows, states [][]float64) (matrix *deltaMatrix, failedRow int, failedValue float64) {
	stateCount, rowCount := countTuples(states), countTuples(rows)
	rowsPerPass := min(chunkSize/stateCount+1, rowCount)
	views, entries := make([]matrixView, len(rows), len(rows)+len(states)), make([]float64, rowsPerPass*stateCount)
	for _, column := range states {
		views = append(views, matrixView{column, 0, 1})
	}
	var previous []float64
	matrix = &deltaMatrix{}
	for first := 0; first < rowCount; first += rowsPerPass {
		for i, column := range rows {
			views[i] = matrixView{column[first:], 1, 0}
		}
		part := entries[:min(rowsPerPass, rowCount-first)*stateCount]
		p.evaluateMatrix(part, stateCount, views)
		if i := slices.IndexFunc(part, isNonFinite); i >= 0 {
			return nil, first + i/stateCount, part[i]
		}
		for row := range slices.Chunk(part, stateCount) {
			matrix.appendRow(row, previous)
			previous = append(previous[:0], row...)
		}
	}
	return matrix, 0, 0
}
