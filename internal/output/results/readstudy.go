package results

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
)

// readSummary decodes the summary into head, up to its profile or cells member. If it has cells, it calls
// cells with the decoder positioned at the first.
func (f *OutputDir) readSummary(head any, cells func(*jsontext.Decoder) error) error {
	file, err := os.Open(filepath.Join(f.Path, summaryFile))
	if err != nil {
		return err
	}
	defer file.Close()
	decoder, members := jsontext.NewDecoder(bufio.NewReaderSize(skipByteOrderMark(file), blockSize)), map[string]jsontext.Value{}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	var key string
	for decoder.PeekKind() != jsontext.KindEndObject {
		if err := json.UnmarshalDecode(decoder, &key); err != nil {
			return err
		}
		if key == "cells" || key == "profile" {
			break
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		members[key] = value.Clone()
	}
	text, _ := json.Marshal(members, jsonopt.Exact) // valid JSON; this removes the indentation from swept values
	if err := json.Unmarshal(text, head, jsonopt.Input); err != nil || key != "cells" || cells == nil {
		return err
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	return cells(decoder)
}

// readStudy returns nil unless the directory holds a study.
func (f *OutputDir) readStudy() *Study {
	var s Study
	if f.readSummary(&s, nil) != nil || len(s.Grid) == 0 || s.Format != Format || s.Command != runCommand {
		return nil
	}
	for _, key := range s.Grid {
		if len(key.Values) == 0 {
			return nil
		}
	}
	return &s
}

// ReadCells calls visit on each cell of s in order, with its traces, and those of its tables that are among tableNames.
// Its error is a [game.InputError].
func (f *OutputDir) ReadCells(s *Study, visit func(*Cell), tableNames ...string) error {
	tables, err := f.readTables(slices.DeleteFunc(slices.Clone(s.TableNames), func(name string) bool { return !slices.Contains(tableNames, name) }))
	if err != nil {
		return err
	}
	err = f.readSummary(&struct{}{}, func(summaries *jsontext.Decoder) error {
		var cell *Cell
		var labels []string
		cells, keys := 0, len(s.Grid)
		finish := func() error {
			if cell == nil {
				return nil
			} else if !cell.hasCompleteTraces() {
				return errMissingRows
			}
			cell.Tables = selectCellTables(tables, labels)
			visit(cell)
			return nil
		}
		_, err := f.readCSV(traceFile, func(row []string) error {
			if len(row) < keys {
				return errRowOrder
			}
			if cell == nil || !hasKeyLabels(row, labels) {
				if err := finish(); err != nil {
					return err
				}
				cell, labels = &Cell{Run: &Run{}}, s.Grid.Labels(cells)
				if err := json.UnmarshalDecode(summaries, cell, jsonopt.Input); err != nil || cell.Index != cells || !hasKeyLabels(row, labels) {
					return errMissingRows
				}
				cells++
			}
			return cell.readTraceRow(row[keys:])
		})
		if err == nil && summaries.PeekKind() != jsontext.KindEndArray {
			return errMissingRows
		} else if err != nil {
			return err
		}
		return finish()
	})
	if _, located := errors.AsType[*game.InputError](err); err != nil && !located {
		return source.Position{File: filepath.Join(f.Path, traceFile)}.Errorf("%w", err)
	}
	return err
}

// selectCellTables returns the rows of a study's tables that belong to the cell with the given labels. It omits the swept keys,
// and the trailing columns that only other cells have.
func selectCellTables(tables []game.Table, labels []string) (selected []game.Table) {
	hasLabel := func(cell any, label string) bool { return cell == parseCell(label) }
	for _, t := range tables {
		part, end := game.Table{Name: t.Name}, len(t.Columns)
		for _, row := range t.Rows {
			if len(row) <= len(labels) || !slices.EqualFunc(row[:len(labels)], labels, hasLabel) {
				continue
			}
			for part.Rows == nil && end > len(labels) && row[end-1] == "" {
				end--
			}
			part.Columns, part.Rows = t.Columns[len(labels):end], append(part.Rows, row[len(labels):end])
		}
		selected = append(selected, part)
	}
	return selected
}

func hasKeyLabels(row, labels []string) bool {
	return slices.EqualFunc(row[:len(labels)], labels, func(text, label string) bool { return parseText(text) == label })
}

var errMissingRows = errors.New("rows are missing, or are not those of " + summaryFile)

// CellChoice is what the summary of a sweep records about the learner of a cell.
type CellChoice struct {
	Settings map[string]jsontext.Value `json:"settings"`
	Choice   string                    `json:"choice"`
	Version  string                    `json:"version"`
}

// ReadCellLearnerChoices returns the choices of the cells in the summary, up to the first error.
func (f *OutputDir) ReadCellLearnerChoices() (choices []CellChoice, err error) {
	err = f.readSummary(&struct{}{}, func(decoder *jsontext.Decoder) error {
		for decoder.PeekKind() != jsontext.KindEndArray {
			var choice CellChoice
			if err := json.UnmarshalDecode(decoder, &choice, jsonopt.Input); err != nil {
				return err
			}
			choices = append(choices, choice)
		}
		return nil
	})
	return choices, err
}
