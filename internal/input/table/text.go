package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

var separatorHintPattern = lazyregexp.New(`^"?(?i:sep)=([,;|\t ])"?[,;\t]*\r?\n`)

func parseText(name string, data []byte) (*Sheet, error) {
	text := source.DecodeText(data)
	if strings.Contains(text, "\x00") {
		return nil, source.Position{File: name}.Errorf("this is not a text file; save it as CSV (UTF-8), or as a workbook whose name ends in .xlsx")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // Excel's "CSV (Macintosh)"
	}
	if err := source.CheckEncoding(name, data, text); err != nil {
		return nil, err
	}
	var separator rune
	filled := strings.TrimLeft(text, "\n")
	if hint := separatorHintPattern().FindStringSubmatch(filled); hint != nil {
		separator, text = rune(hint[1][0]), text[:len(text)-len(filled)]+filled[len(hint[0])-1:] // lines keep their numbers
	} else {
		separator = findSeparator(text)
	}
	// Lazy quoting lets an unclosed quote consume rows, so it is used only for files that need it.
	s, err := splitRows(name, text, separator, false)
	if errors.Is(err, csv.ErrBareQuote) {
		s, err = splitRows(name, text, separator, true)
	}
	if parseError, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, source.Position{File: name, Line: parseError.StartLine}.Errorf(`a cell that opens with a quote must close with one; write a quote within it as ""`)
	}
	return s, err
}

func splitRows(name, text string, separator rune, lazyQuotes bool) (*Sheet, error) {
	s := newSheet(name, separator)
	lines := strings.Count(text, "\n") + 1
	separators := strings.Count(text, string(separator))
	if separator != ' ' && separators > maxCells || lines > maxLines {
		return nil, s.errorf("the table is larger than the limit of %d cells or %d lines", maxCells, maxLines)
	}
	rows, cells := min(lines, len(text)/4), min(lines+separators, len(text)/2, maxCells)
	maxLineLength := 0
	for line := range strings.Lines(text) {
		maxLineLength = max(maxLineLength, len(line))
	}
	const perRow, perCell = 64, 12            // with the labels and numbers that are made of them
	const perByteOfRow, perCellOfRow = 8, 200 // in the buffers of encoding/csv
	if err := memory.CheckAvailable(float64(len(text) + perRow*rows + perCell*cells + perByteOfRow*maxLineLength + perCellOfRow*min(cells, maxLineLength))); err != nil {
		return nil, s.errorf("reading the table %w", err)
	}
	s.text.Grow(len(text) - separators)
	s.rows, s.bounds = make([]row, 0, rows), make([]uint32, 1, cells+1)

	reader := newCSVReader(text, separator, lazyQuotes)
	brackets := strings.ContainsAny(text, "([")
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		}
		if err != nil {
			return nil, err
		}
		if brackets {
			cells = joinBracketedCells(cells, separator)
		}
		line, _ := reader.FieldPos(0)
		if len(cells) == 1 && trimCell(cells[0]) == "" {
			kind := blankLine
			if strings.HasSuffix(strings.TrimRight(text[:reader.InputOffset()], "\r\n"), `""`) {
				kind = quotedEmpty
			}
			s.markEmptyRow(line, kind)
		} else if err := s.addRow(line, cells); err != nil {
			return nil, err
		}
	}
}

func newCSVReader(text string, separator rune, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = lazyQuotes, separator != '\t'
	return reader
}

// joinBracketedCells rejoins the pairs, such as (3,1), that were typed without quotes and split at their separator.
func joinBracketedCells(cells []string, separator rune) []string {
	joined := cells[:0]
	for i := 0; i < len(cells); i++ {
		cell := cells[i]
		if cell != "" && (cell[0] == '(' || cell[0] == '[') && i+1 < len(cells) &&
			!strings.ContainsAny(cell, ")]") && strings.ContainsAny(cells[i+1], ")]") {
			i++
			cell += string(separator) + cells[i]
		}
		joined = append(joined, cell)
	}
	return joined
}

// findSeparator returns the separator that splits most of the first lines into equally many cells.
// Ties go to the separator that is least likely to occur within a cell.
func findSeparator(text string) rune {
	const maxSampledLines, maxSampledBytes = 64, 1 << 18
	text = text[:min(len(text), maxSampledBytes)]
	best, bestLines := ',', 0
	for _, separator := range "\t;,| " {
		reader := newCSVReader(text, separator, true)
		linesOfWidth, undivided := map[int]int{}, 0
		for range maxSampledLines {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			cells = joinBracketedCells(cells, separator)
			switch {
			case isComment(cells[0]) || cells[0] == "#" && separator == ' ':
			case supportsSeparator(separator, cells):
				linesOfWidth[len(cells)]++
			case classifyCell(trimCell(cells[0])) == value:
				undivided++
			}
		}
		for _, lines := range linesOfWidth {
			// A title's commas do not make a table of the single column below it, nor its spaces of any table.
			if lines > bestLines && (separator != ' ' || bestLines == 0 && lines > undivided) {
				best, bestLines = separator, lines
			}
		}
	}
	return best
}

// supportsSeparator reports whether a line's cells are evidence for separator. Spaces occur in prose too, so they need numbers.
func supportsSeparator(separator rune, cells []string) bool {
	if separator != ' ' {
		spacedPairs := strings.Contains(cells[0], ") (") && classifyCell(cells[0]) == value
		return len(cells) > 1 && !spacedPairs
	}
	words := strings.Fields(strings.Join(cells, " "))
	return len(words) > 1 && classifyCell(words[len(words)-1]) == value
}
