package results

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/parallel"
)

var traceColumns = []string{"replicate", "round", "metric", "value"}

func (r *Run) writeTrace(w io.Writer) error {
	s := newCSVWriter(w, traceColumns)
	r.appendTrace(s, nil)
	return s.flush()
}

// appendTrace writes the trace, with keys as the prefix of each row. Formatting the numbers can take as
// long as a short run, so the threads each format chunkSize replicates at a time.
func (r *Run) appendTrace(s csvWriter, keys []byte) {
	const chunkSize = 32
	texts := make([][]byte, max(min(r.threads, len(r.ReplicateResults)/chunkSize), 1))
	for first := 0; first < len(r.ReplicateResults); first += chunkSize * len(texts) {
		texts[0] = s.buffer // the first chunk needs no copy
		parallel.For(len(texts), len(texts), func(thread int) {
			from := first + thread*chunkSize
			texts[thread] = r.appendTraceRows(texts[thread], keys, from, min(from+chunkSize, len(r.ReplicateResults)))
		})
		s.buffer = texts[0]
		for thread := 1; thread < len(texts); thread++ {
			s.buffer, texts[thread] = append(s.buffer, texts[thread]...), texts[thread][:0]
		}
		s.flushIfFull()
	}
}

// appendTraceRows appends the rows of the replicates in [first, end).
func (r *Run) appendTraceRows(text, keys []byte, first, end int) []byte {
	metrics := make([]string, len(r.MetricNames))
	for i, name := range r.MetricNames {
		metrics[i] = "," + string(appendEscapedText(nil, name)) + ","
	}
	const maxIndicesLength = 24 // of a replicate and a round
	prefix := append(make([]byte, 0, len(keys)+maxIndicesLength), keys...)
	for i := first; i < end; i++ {
		trace := &r.ReplicateResults[i].Trace
		prefix = append(strconv.AppendInt(prefix[:len(keys)], int64(i), 10), ',')
		for j, round := range trace.Rounds {
			start := strconv.AppendInt(prefix, int64(round), 10)
			for k, value := range trace.Values[j*len(metrics):][:len(metrics)] {
				text = append(appendNumber(append(append(text, start...), metrics[k]...), value), '\n')
			}
			prefix = start[:len(prefix)]
		}
	}
	return text
}

func (r *Run) writeReplicates(w io.Writer) error {
	columns, rows := r.tabulateReplicates(append(r.collectFinalSamples(), r.collectPayoffSamples()...))
	s := newCSVWriter(w, columns)
	for row := range rows {
		s.writeRow(nil, row...)
	}
	return s.flush()
}

func (r *Run) tabulateReplicates(samples []metricSamples) (columns []string, rows iter.Seq[[]any]) {
	columns = []string{"replicate", "status", "rounds"}
	for _, m := range samples {
		columns = append(columns, m.name)
	}
	return columns, func(yield func([]any) bool) {
		var row []any
		for i, replicate := range r.ReplicateResults {
			row = append(row[:0], i, string(replicate.Trend.Status), replicate.Rounds)
			for _, m := range samples {
				row = append(row, m.values[i])
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r *Run) writePath(w io.Writer) error {
	s := newCSVWriter(w, slices.Concat([]string{"round"}, r.Path.Names))
	for i, round := range r.Path.Rounds {
		s.appendCells(round)
		s.appendNumbers(r.Path.Row(i)...)
		s.endRow()
	}
	return s.flush()
}

// WriteTable writes a table to NAME.csv.
func (f *OutputDir) WriteTable(t game.Table) error {
	csv := listTableFiles([]game.Table{t})[0]
	return f.WriteFile(csv.name, csv.write)
}

func listTableFiles(tables []game.Table) []outputFile {
	files := make([]outputFile, len(tables))
	for i, t := range tables {
		files[i] = outputFile{t.Name + ".csv", func(w io.Writer) error {
			s := newCSVWriter(w, t.Columns)
			for _, row := range t.Rows {
				s.writeRow(nil, row...)
			}
			return s.flush()
		}}
	}
	return files
}

// csvWriter writes CSV. Each cell is followed by a comma, and endRow replaces the last one with a newline.
type csvWriter struct{ *blockWriter }

func newCSVWriter(w io.Writer, columns []string) csvWriter {
	t := csvWriter{newBlockWriter(w)}
	for _, name := range columns {
		t.appendCells(name)
	}
	t.endRow()
	return t
}

func (t csvWriter) appendCells(cells ...any) {
	for _, cell := range cells {
		switch cell := cell.(type) {
		case nil:
		case float64:
			t.buffer = appendNumber(t.buffer, cell)
		case int:
			t.buffer = strconv.AppendInt(t.buffer, int64(cell), 10)
		case string:
			t.buffer = appendEscapedText(t.buffer, cell)
		default:
			t.buffer = appendEscapedText(t.buffer, fmt.Sprint(cell))
		}
		t.buffer = append(t.buffer, ',')
	}
}

// writeRow writes a complete row, with keys as its prefix.
func (t csvWriter) writeRow(keys []byte, cells ...any) {
	t.buffer = append(t.buffer, keys...)
	t.appendCells(cells...)
	t.endRow()
}

func (t csvWriter) appendNumbers(values ...float64) {
	for _, x := range values {
		t.buffer = append(appendNumber(t.buffer, x), ',')
	}
}

func (t csvWriter) endRow() {
	t.buffer[len(t.buffer)-1] = '\n'
	t.flushIfFull()
}

// textPrefix makes a spreadsheet take a cell as text.
const textPrefix = "'"

// appendEscapedText appends a cell that a spreadsheet will not run as a formula.
func appendEscapedText(dst []byte, text string) []byte {
	if start := strings.TrimSpace(text); start != "" && strings.ContainsAny(start[:1], "=+-@"+textPrefix) {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			text = textPrefix + text
		}
	}
	// Some spreadsheets split on semicolons and tabs too.
	if strings.ContainsAny(text, "\",;\t\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(dst, text...)
}

// NormalizeRow returns row as it would be read back from CSV, where a string such as "1.5" becomes a
// number.
func NormalizeRow(row []any) []any {
	row = slices.Clone(row)
	for i, cell := range row {
		if text, ok := cell.(string); ok && !strings.HasPrefix(text, textPrefix) {
			row[i] = parseCell(text)
		} else if x, ok := cell.(float64); ok {
			row[i] = parseCell(string(appendNumber(nil, x)))
		}
	}
	return row
}

// parseCell is the inverse of [csvWriter.appendCells]. A non-canonical numeral, such as 007, stays a
// string.
func parseCell(text string) any {
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return n
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && string(appendNumber(nil, x)) == text {
		return x
	}
	return parseText(text)
}

func parseText(text string) string { return strings.TrimPrefix(text, textPrefix) }
