package table

import (
	"slices"

	"example.com/settle.git/internal/input/source"
)

// AlignRows puts the rows in the order of the players, if RowLabels name them. Each of keys lists one name
// for each player; the first that the labels contain is used, and the rows of other names are ignored.
// Labels that name only some of the players are rejected. Other rows keep their order.
func (m *Matrix) AlignRows(keys [][]string) error {
	if len(keys) > 0 {
		m.selectNameColumn(keys)
	}
	if m.RowLabels == nil || m.indexing == unnamedIndex || m.Rows == 1 && m.indexing == textLabels && m.Columns > 1 {
		return nil
	}
	order, err := m.matchLabels(m.RowLabels, keys, "row", func(i int) Cell { return m.Cell(i, 0) })
	if err == nil && order == nil && m.indexing == shuffledIndex {
		return m.Cell(0, 0).Errorf("the rows are numbered out of order (%s), and no column of a players' table has these numbers; sort the rows, or delete the numbers",
			source.FormatList(m.RowLabels))
	} else if err != nil || order == nil {
		return err
	}
	values := make([]float64, 0, len(order)*m.Columns)
	for _, row := range order {
		values = append(values, m.Values[row*m.Columns:][:m.Columns]...)
	}
	m.Values, m.RowLabels, m.Rows = values, selectLabels(m.RowLabels, order), len(order)
	return nil
}

// selectNameColumn takes RowLabels from the column of text that names the most players, wherever it stands.
func (m *Matrix) selectNameColumn(keys [][]string) {
	if len(m.textColumns) == 0 {
		return
	}
	isName := map[string]bool{}
	for _, name := range slices.Concat(keys...) {
		isName[normalizeName(name)] = true
	}
	countNames := func(labels []string) int {
		found := map[string]bool{}
		for _, label := range labels {
			if name := normalizeName(label); isName[name] {
				found[name] = true
			}
		}
		return len(found)
	}
	best, bestCount := -1, countNames(m.RowLabels)
	for i, column := range m.textColumns {
		labels := m.sheet.columnCells(m.firstRow, column).texts()
		if count := countNames(labels); count > bestCount {
			best, bestCount, m.RowLabels, m.indexing = i, count, labels, textLabels
		}
	}
	if best >= 0 {
		m.textColumns = slices.Delete(m.textColumns, best, best+1)
	}
}

// AlignColumns is [Matrix.AlignRows] for ColumnLabels. Call it first, if both are aligned.
func (m *Matrix) AlignColumns(keys [][]string) error {
	if m.ColumnLabels == nil || m.Columns == 1 {
		return nil
	}
	order, err := m.matchLabels(m.ColumnLabels, keys, "column", func(i int) Cell { return m.sheet.cell(max(m.firstRow-1, 0), m.columns[i]) })
	if err != nil || order == nil {
		return err
	}
	values := make([]float64, 0, m.Rows*len(order))
	for row := range slices.Chunk(m.Values, m.Columns) {
		for _, column := range order {
			values = append(values, row[column])
		}
	}
	m.Values, m.ColumnLabels, m.Columns = values, selectLabels(m.ColumnLabels, order), len(order)
	return nil
}

func selectLabels(labels []string, order []int) []string {
	selected := make([]string, len(order))
	for i, index := range order {
		selected[i] = labels[index]
	}
	return selected
}

// matchLabels returns the index in labels of each player, or nil if the labels name no player.
func (m *Matrix) matchLabels(labels []string, keys [][]string, axis string, getCell func(i int) Cell) ([]int, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(keys, func(names []string) bool { return slices.Equal(names, labels) }) {
		return listRange(0, len(labels)-1), nil
	}
	indices, repeated := make(map[string]int, len(labels)), -1
	for i, label := range labels {
		name := normalizeName(label)
		if _, isKnown := indices[name]; isKnown {
			repeated = i
		}
		indices[name] = i
	}
	var mismatch error
	for _, names := range keys {
		var order []int
		isUsed, absent := make([]bool, len(labels)), ""
		for _, name := range names {
			if index, isKnown := indices[normalizeName(name)]; isKnown && !isUsed[index] {
				order, isUsed[index] = append(order, index), true
			} else if absent == "" {
				absent = name
			}
		}
		var unused []string
		for i, label := range labels {
			if !isUsed[i] {
				unused = append(unused, label)
			}
		}
		switch {
		case len(order) == len(names) && repeated >= 0:
			return nil, getCell(repeated).Errorf("the label %s is used twice; keep one %s for each player", source.QuoteTruncated(labels[repeated]), axis)
		case len(order) == len(names):
			if unused != nil {
				m.sheet.addNotice(0, "ignored %ss, which name no player: %s", axis, source.FormatList(unused))
			}
			return order, nil
		case len(order) > 0 && mismatch == nil && classifyCell(absent) != value: // counting from 0 and from 1 overlap
			mismatch = m.sheet.errorf("the labels name some of the players, but no %s is labelled %s%s", axis, source.QuoteTruncated(absent), source.FormatSuggestion(absent, unused))
		}
	}
	if mismatch == nil && classifyCell(labels[0]) == word && len(labels) == len(keys[0]) {
		m.sheet.addNotice(0, "the labels (%s) are not the players' names, so the %ss are taken in the order written", source.FormatList(labels), axis)
	}
	return nil, mismatch
}

func normalizeName(name string) string { return foldName(NormalizeLabel(name)) }

// IsReordered reports whether two lists have the same labels in different orders.
func IsReordered(a, b []string) bool {
	if len(a) != len(b) || slices.Equal(a, b) {
		return false
	}
	normalized := [2][]string{}
	for i := range a {
		normalized[0], normalized[1] = append(normalized[0], normalizeName(a[i])), append(normalized[1], normalizeName(b[i]))
	}
	return !slices.Equal(normalized[0], normalized[1]) && slices.Equal(slices.Sorted(slices.Values(normalized[0])), slices.Sorted(slices.Values(normalized[1])))
}
