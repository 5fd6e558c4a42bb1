package results

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/atomicfile"
	"example.com/settle.git/internal/base/jsonopt"
)

// The files that only a study has.
const (
	cellsFile       = "cells.csv"
	comparisonsFile = "comparisons.csv"
)

// StudyWriter writes a study's files cell by cell. They appear in the directory on Save.
type StudyWriter struct {
	directory *OutputDir
	study     *Study
	comparer  cellComparer
	tempFiles []*atomicfile.File

	trace, cells, comparisons csvWriter
	summaries                 *bufio.Writer // buffers summarySpool, a sequence of JSON objects
	summarySpool              *atomicfile.File
	unions                    map[string]*unionTable // by file name
	arrays                    []*stackedArray
	err                       error
}

// BeginStudy returns a writer. The caller must call its Discard method.
func (f *OutputDir) BeginStudy(s *Study) (*StudyWriter, error) {
	w := f.newStudyWriter(s)
	w.comparer = cellComparer{s.Grid, findComparedKey(s.Grid), map[int][]metricSamples{}}
	w.trace = w.beginTable(traceFile, traceColumns...)
	if w.comparer.keyIndex >= 0 {
		w.comparisons = w.beginTable(comparisonsFile, "against", "metric", "difference", "ci_low", "ci_high", "wins", "replicates")
	}
	for _, a := range replicateArrays {
		w.arrays = append(w.arrays, &stackedArray{replicateArray: a})
	}
	w.summarySpool = w.createTempFile("")
	w.summaries = bufio.NewWriterSize(w.summarySpool, blockSize)
	return w, w.err
}

// newStudyWriter returns a writer of cells.csv and the game's tables, which a sweep of solutions has too.
func (f *OutputDir) newStudyWriter(s *Study) *StudyWriter {
	w := &StudyWriter{directory: f, study: s, unions: map[string]*unionTable{}}
	w.cells = w.beginTable(cellsFile, "metric", "mean", "ci_low", "ci_high", "median", "low", "high", "replicates")
	return w
}

func (w *StudyWriter) beginTable(name string, columns ...string) csvWriter {
	return newCSVWriter(w.createTempFile(name), w.prependSweptKeys(columns))
}

// createTempFile creates the temporary file for name. An empty name gives a spool file, which is never
// committed.
func (w *StudyWriter) createTempFile(name string) *atomicfile.File {
	d, err := atomicfile.Create(w.directory.Path, name, atomicfile.Options{})
	if w.err = cmp.Or(w.err, err); err != nil {
		return &atomicfile.File{}
	}
	w.tempFiles = append(w.tempFiles, d)
	return d
}

// prependSweptKeys returns the swept keys followed by names. A name that is also a swept key, such as
// rounds, gets the suffix _played.
func (w *StudyWriter) prependSweptKeys(names []string) []string {
	columns := w.study.Grid.Paths()
	for _, name := range names {
		if w.study.Grid.FindKey(name) >= 0 {
			name += "_played"
		}
		columns = append(columns, name)
	}
	return columns
}

func (w *StudyWriter) getUnionTable(name string, columns []string) *unionTable {
	if w.unions[name] == nil {
		w.unions[name] = newUnionTable(w.createTempFile(""))
	}
	w.unions[name].setColumns(columns)
	return w.unions[name]
}

// AddCell writes the next cell, and sets its Comparisons.
func (w *StudyWriter) AddCell(c *Cell) error {
	w.study.recordRun(c.Run)
	w.err = cmp.Or(w.addCellArrays(c), w.err)
	keys := w.formatCellKeys(c.Index)
	c.appendTrace(w.trace, keys)
	columns, rows := c.tabulateReplicates(c.samples)
	replicates := w.getUnionTable(replicatesFile, columns)
	for row := range rows {
		replicates.addRow(keys, row)
	}
	w.addTablesAndMetrics(keys, c.Tables, c.samples)
	if !c.isInterrupted() {
		c.Comparisons = w.comparer.compareCell(c.Index, c.samples)
	}
	for _, d := range c.Comparisons {
		w.comparisons.writeRow(keys, d.Against, d.Metric, toOptionalCell(&d.Difference), toOptionalCell(d.CILow), toOptionalCell(d.CIHigh), d.Wins, d.Replicates)
	}
	return cmp.Or(json.MarshalWrite(w.summaries, c, jsonopt.Output), w.err, w.trace.err, replicates.err)
}

// formatCellKeys returns the start of each row of a cell.
func (w *StudyWriter) formatCellKeys(index int) (keys []byte) {
	for _, label := range w.study.Grid.Labels(index) {
		keys = append(appendEscapedText(keys, label), ',')
	}
	return keys
}

func (w *StudyWriter) addTablesAndMetrics(keys []byte, tables []game.Table, samples []metricSamples) {
	for _, t := range tables {
		names := w.getUnionTable(t.Name+".csv", t.Columns)
		for _, row := range t.Rows {
			names.addRow(keys, row)
		}
	}
	for _, m := range samples {
		if values := m.getDefinedValues(); len(values) > 0 {
			s := computeSpread(values)
			w.cells.writeRow(keys, m.name, float64(s.Mean), toOptionalCell(s.CILow), toOptionalCell(s.CIHigh), float64(s.Median), float64(s.Low), float64(s.High), len(values))
		}
	}
}

func toOptionalCell(n *Number) any {
	if n == nil || math.IsNaN(float64(*n)) {
		return nil
	}
	return float64(*n)
}

// Save commits the files to the directory, as [OutputDir.Save] does.
func (w *StudyWriter) Save(seconds float64) error {
	w.study.Seconds = seconds
	w.study.setStatusAndReason()
	w.err = cmp.Or(w.err, w.summaries.Flush())
	return w.commitWithSummary(w.writeSummary)
}

func (w *StudyWriter) commitWithSummary(writeSummary func(io.Writer) error) error {
	for _, t := range []csvWriter{w.trace, w.cells, w.comparisons} {
		if t.blockWriter != nil {
			w.err = cmp.Or(w.err, t.flush())
		}
	}
	for name, u := range w.unions {
		output := w.createTempFile(name)
		w.err = cmp.Or(w.err, u.writeTo(output, w.prependSweptKeys(u.columns)))
	}
	for _, a := range w.arrays {
		if a.spool != nil {
			w.err = cmp.Or(a.writeTo(w.createTempFile(a.name)), w.err)
		}
	}
	summary := w.createTempFile(summaryFile)
	if err := cmp.Or(w.err, writeSummary(summary)); err != nil {
		return err
	}
	named := slices.DeleteFunc(slices.Clone(w.tempFiles), func(d *atomicfile.File) bool { return d.TargetName == "" })
	return w.directory.commitFiles(named, w.study.isInterrupted())
}

func (w *StudyWriter) writeSummary(to io.Writer) error {
	if _, err := w.summarySpool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return WriteJSON(to, struct {
		*Study
		Cells valueSequence `json:"cells"`
	}{w.study, valueSequence{bufio.NewReaderSize(w.summarySpool.File, blockSize)}})
}

// A valueSequence is a stream of JSON values, which is marshalled as an array.
type valueSequence struct{ reader io.Reader }

// MarshalJSONTo implements [json.MarshalerTo].
func (s valueSequence) MarshalJSONTo(encoder *jsontext.Encoder) error {
	decoder := jsontext.NewDecoder(s.reader)
	err := encoder.WriteToken(jsontext.BeginArray)
	for err == nil {
		var value jsontext.Value
		if value, err = decoder.ReadValue(); errors.Is(err, io.EOF) {
			return encoder.WriteToken(jsontext.EndArray)
		} else if err == nil {
			err = encoder.WriteValue(value)
		}
	}
	return err
}

// Discard removes the uncommitted files. It may be deferred.
func (w *StudyWriter) Discard() {
	for _, d := range w.tempFiles {
		d.Discard()
	}
}
