package results

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"example.com/settle.git/internal/base/atomicfile"
)

// unionTable concatenates tables with different columns, such as the metrics of two learners. Its header
// is known only at the end, so rows are spooled to a file, each prefixed by its byte length and column
// count.
type unionTable struct {
	csvWriter
	spool         *atomicfile.File
	columns       []string
	columnIndices []int // the index in columns of each column of the current rows
	rowBuffer     []any
}

func newUnionTable(spool *atomicfile.File) *unionTable {
	return &unionTable{csvWriter: csvWriter{newBlockWriter(spool)}, spool: spool}
}

// setColumns declares the columns of the following rows.
func (u *unionTable) setColumns(columns []string) {
	u.columnIndices = u.columnIndices[:0]
	for i, name := range columns {
		index := i
		if i >= len(u.columns) || u.columns[i] != name {
			index = slices.Index(u.columns, name)
		}
		if index < 0 || slices.Contains(u.columnIndices, index) {
			index, u.columns = len(u.columns), append(u.columns, name)
		}
		u.columnIndices = append(u.columnIndices, index)
	}
	u.rowBuffer = make([]any, len(u.columns))
}

const rowPrefixLength = 8

func (u *unionTable) addRow(keys []byte, row []any) {
	for i, cell := range row {
		u.rowBuffer[u.columnIndices[i]] = cell
	}
	start := len(u.buffer)
	u.buffer = append(append(u.buffer, make([]byte, rowPrefixLength)...), keys...)
	u.appendCells(u.rowBuffer...)
	binary.LittleEndian.PutUint32(u.buffer[start:], uint32(len(u.buffer)-start-rowPrefixLength))
	binary.LittleEndian.PutUint32(u.buffer[start+4:], uint32(len(u.rowBuffer)))
	u.flushIfFull()
}

// writeTo writes the table, padding each row with empty cells for the columns that were added after it.
func (u *unionTable) writeTo(w io.Writer, header []string) error {
	flushed := u.flush()
	_, err := u.spool.Seek(0, io.SeekStart)
	rows, output := bufio.NewReaderSize(u.spool, blockSize), newCSVWriter(w, header)
	for sizes := make([]byte, rowPrefixLength); err == nil; {
		if _, err = io.ReadFull(rows, sizes); err != nil {
			break
		}
		start, length, width := len(output.buffer), int(binary.LittleEndian.Uint32(sizes)), int(binary.LittleEndian.Uint32(sizes[4:]))
		output.buffer = append(output.buffer, make([]byte, length)...)
		_, err = io.ReadFull(rows, output.buffer[start:])
		output.buffer = append(output.buffer, bytes.Repeat([]byte{','}, len(u.columns)-width)...)
		output.endRow()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(flushed, err, output.flush())
}
