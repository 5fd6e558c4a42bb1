package results

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/rundata"
)

// ReadOutcome returns the outcome stored in the directory. For a study it returns only the header; see
// [OutputDir.ReadCells]. Its error is a [game.InputError].
func (f *OutputDir) ReadOutcome() (Outcome, error) {
	outcome, err := f.readSummaryAndTables()
	if run, isRun := outcome.(*Run); isRun {
		err = cmp.Or(f.readTrace(run), f.readPath(&run.Path))
	}
	return outcome, err
}

// readSummaryAndTables is [OutputDir.ReadOutcome] without the trace and the path of a run.
func (f *OutputDir) readSummaryAndTables() (Outcome, error) {
	if study := f.readStudy(); study != nil {
		return study, nil
	}
	position := source.Position{File: filepath.Join(f.Path, summaryFile)}
	text, err := source.Read(position.File)
	if err != nil {
		return nil, game.NewInputError("", "%s is not a results directory: %w", f.Path, err)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var header struct {
		Header
		Sweep []struct{} `json:"sweep"`
	}
	if err := json.Unmarshal(text, &header); err != nil {
		return nil, position.Errorf("%w", err)
	}
	switch {
	case header.Format > Format:
		return nil, position.Errorf("this is format %d, from a later Settle; this one reads up to format %d", header.Format, Format)
	case header.Format < 1 || !slices.Contains([]string{runCommand, solveCommand, compareCommand}, header.Command):
		return nil, position.Errorf("this is not a summary that Settle wrote")
	}
	tables, err := f.readTables(header.TableNames)
	if err != nil {
		return nil, err
	}
	run, solution := &Run{Tables: tables}, &Solution{}
	solution.Tables = tables
	var outcome Outcome = run
	switch {
	case header.Command == compareCommand:
		outcome = &Difference{Tables: tables}
	case header.Command == solveCommand && header.Sweep != nil:
		outcome = &SolutionSweep{}
	case header.Command == solveCommand:
		outcome = solution
	}
	if err := json.Unmarshal(text, outcome, jsonopt.Input); err != nil {
		return nil, position.Errorf("%w", err)
	}
	if solutions, isSweep := outcome.(*SolutionSweep); isSweep && !solutions.isConsistent() {
		return nil, position.Errorf("the cells are not those of the sweep")
	}
	return outcome, nil
}

// CopySummary copies summary.json to w.
func (f *OutputDir) CopySummary(w io.Writer) error {
	return copyFile(w, filepath.Join(f.Path, summaryFile))
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (f *OutputDir) readTables(names []string) ([]game.Table, error) {
	tables := make([]game.Table, len(names))
	for i, name := range names {
		t := &tables[i]
		header, err := f.readCSV(name+".csv", func(row []string) error {
			cells := make([]any, len(row))
			for j, text := range row {
				cells[j] = parseCell(text)
			}
			t.Rows = append(t.Rows, cells)
			return nil
		})
		if err != nil {
			return nil, err
		}
		t.Name, t.Columns = name, header
	}
	return tables, nil
}

var errRowOrder = errors.New("the rows are not in the order that Settle wrote them: by replicate, round and metric")

func (f *OutputDir) readTrace(r *Run) error {
	_, err := f.readCSV(traceFile, r.readTraceRow)
	if err == nil && !r.hasCompleteTraces() {
		return source.Position{File: filepath.Join(f.Path, traceFile)}.Errorf("%w", errMissingRows)
	}
	return err
}

func (r *Run) readTraceRow(row []string) error {
	if len(row) != len(traceColumns) {
		return fmt.Errorf("the columns must be %v", traceColumns)
	}
	replicate, replicateErr := strconv.Atoi(row[0])
	round, roundErr := strconv.Atoi(row[1])
	value, valueErr := strconv.ParseFloat(row[3], 64)
	if err := cmp.Or(replicateErr, roundErr, valueErr); err != nil {
		return err
	}
	return r.extendTrace(replicate, round, parseText(row[2]), value)
}

func (r *Run) hasCompleteTraces() bool {
	isTruncated := func(p rundata.Replicate) bool { return len(p.Trace.Values) != len(p.Trace.Rounds)*len(r.MetricNames) }
	return len(r.ReplicateResults) == r.Replicates && !slices.ContainsFunc(r.ReplicateResults, isTruncated)
}

func (r *Run) extendTrace(replicate, round int, metric string, value float64) error {
	if replicate == len(r.ReplicateResults) {
		r.ReplicateResults = append(r.ReplicateResults, rundata.Replicate{})
	}
	if replicate < 0 || replicate != len(r.ReplicateResults)-1 || round < max(r.ReplicateResults[replicate].Rounds, 1) {
		return errRowOrder
	}
	p := &r.ReplicateResults[replicate]
	if round > p.Rounds {
		p.Rounds, p.Trace.Rounds = round, append(p.Trace.Rounds, round)
	}
	if replicate == 0 && len(p.Trace.Rounds) == 1 {
		r.MetricNames = append(r.MetricNames, metric)
	}
	if metric != r.MetricNames[len(p.Trace.Values)%len(r.MetricNames)] {
		return errRowOrder
	}
	p.Trace.Values = append(p.Trace.Values, value)
	return nil
}

func (f *OutputDir) readPath(p *rundata.Path) error {
	header, err := f.readCSV(pathFile, func(row []string) error {
		round, err := strconv.Atoi(row[0])
		p.Rounds = append(p.Rounds, round)
		for _, text := range row[1:] {
			value, parseErr := strconv.ParseFloat(text, 64)
			p.Values, err = append(p.Values, value), cmp.Or(err, parseErr)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) { // a run whose answer is a table has no path
		return nil
	}
	if err == nil {
		p.Names = header[1:]
	}
	return err
}

// skipByteOrderMark drops the byte-order mark that a spreadsheet or an editor may have added.
func skipByteOrderMark(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readCSV returns the header of the named file, and calls visit on each later row. Every row has the
// length of the header.
func (f *OutputDir) readCSV(name string, visit func(row []string) error) (header []string, err error) {
	position := source.Position{File: filepath.Join(f.Path, name)}
	text, err := os.OpenInRoot(f.Path, name)
	if err != nil {
		return nil, position.Errorf("%w", cmp.Or(errors.Unwrap(err), err))
	}
	defer text.Close()
	const maxRowLength = 4 << 20
	limited := &io.LimitedReader{R: skipByteOrderMark(text), N: maxRowLength}
	rows := csv.NewReader(limited)
	if header, err = rows.Read(); err != nil {
		return nil, position.Errorf("cannot read the header: %w", err)
	}
	if len(header) == 1 && strings.ContainsAny(header[0], ";\t") {
		return nil, position.Errorf("the file has been saved again without its commas; run the experiment again, with --out %s", f.Path)
	}
	for i := range header {
		header[i] = parseText(header[i])
	}
	for rows.ReuseRecord = true; ; {
		row, err := rows.Read()
		if limited.N == 0 {
			return nil, position.Errorf("a row is longer than any that Settle writes")
		}
		limited.N = maxRowLength
		if errors.Is(err, io.EOF) {
			return header, nil
		}
		if err == nil {
			position.Line, _ = rows.FieldPos(0)
			err = visit(row)
		} else {
			position.Line = 0 // the CSV error includes the line
		}
		if parseErr, ok := errors.AsType[*strconv.NumError](err); ok {
			return nil, position.Errorf("%s is not a number", source.QuoteTruncated(parseErr.Num))
		} else if err != nil {
			return nil, position.Errorf("%w", err)
		}
	}
}
