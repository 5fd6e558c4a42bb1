package market

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// A script is a MATLAB file that only assigns plain values to names.
type script struct {
	file    string
	lines   []string
	outputs []string        // the variables that its main function returns
	structs map[string]bool // the variables that have fields
	// These maps are keyed by the full name, such as mpc.bus.
	matrices        map[string][]row // a number is a matrix of one
	texts           map[string]string
	cellLabels      map[string][]string // of a cell array: the text that starts each row
	assignmentLines map[string]int      // the line of each
}

// A row is a row of a matrix.
type row struct {
	line   int // from 1
	values []float64
}

var (
	assignmentPattern = lazyregexp.New(`^([\w.]+)\s*=\s*`)
	headerPattern     = lazyregexp.New(`^function\b\s*(?:(\[[^\]]*\]|\w+)\s*=)?[^(;,]*(?:\([^)]*\))?`)
	terminatorPattern = lazyregexp.New(`^(end|endfunction|return)\b`)
	blockStart        = lazyregexp.New(`^(function|if|for|parfor|while|switch|try|arguments)\b`)
	blockEnd          = lazyregexp.New(`^end(function|if|for|while|switch|_try_catch)?$`)
	identifierPattern = lazyregexp.New(`\w+`)
	quotedPattern     = lazyregexp.New(`^('([^']|'')*'|"[^"]*")`)
	tableEdit         = lazyregexp.New(`^\s*(\w+\.)?(bus|gen|branch|gencost|dcline|dclinecost)\s*\(.*\)\s*=`)
)

func (s *script) errorf(line int, format string, args ...any) error {
	return source.Position{File: s.file, Line: line, Text: s.lines[line-1]}.Errorf(format, args...)
}

// A scanner iterates over a script's statements.
type scanner struct {
	*script
	line int    // the number of the last one read
	rest string // of that line, without its comment

	hasBegun, hasEnded bool // the main function, or the script's own statements
}

func parseScript(file string, data []byte) (*script, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(source.DecodeText(data))
	const perLine, perByte = 64, 4 // a table's rows, and the copies of a line
	memory.AnnounceAllocation(perLine*strings.Count(text, "\n") + perByte*len(text))
	s := scanner{script: &script{
		file: file, lines: strings.Split(text, "\n"), structs: map[string]bool{},
		matrices: map[string][]row{}, texts: map[string]string{}, cellLabels: map[string][]string{}, assignmentLines: map[string]int{},
	}}
	for {
		if s.rest = strings.TrimLeft(s.rest, " \t;,"); s.rest != "" {
			if err := s.parseStatement(); err != nil {
				return nil, err
			}
		} else if !s.readLine() {
			return s.script, nil
		}
	}
}

// readLine reads a line with its continuations, and reports whether there was one.
func (s *scanner) readLine() bool {
	var joined strings.Builder
	for depth := 0; s.line < len(s.lines); {
		line := strings.TrimSpace(s.lines[s.line])
		switch s.line++; {
		case line == "%{":
			depth++
		case depth > 0 && line == "%}":
			depth--
		case depth == 0:
			end := findUnquotedIndex(line, "%#")
			code, _, continued := strings.Cut(line[:end], "...")
			if strings.ContainsAny(code, `'"`) {
				code, continued = strings.CutSuffix(strings.TrimSpace(line[:end]), "...")
			}
			if joined.WriteString(code + " "); !continued {
				s.rest = joined.String()
				return true
			}
		}
	}
	s.rest = joined.String()
	return s.rest != ""
}

// findUnquotedIndex returns the index of the first of marks outside quotes, or else the length.
func findUnquotedIndex(line, marks string) int {
	for at := 0; ; {
		found := strings.IndexAny(line[at:], marks+`'"`)
		if found < 0 {
			return len(line)
		}
		if at += found; strings.Contains(marks, line[at:at+1]) {
			return at
		}
		at += max(len(quotedPattern().FindString(line[at:])), 1)
	}
}

// skipFunction skips a local or nested function. It cannot run, since any call would be refused as code.
func (s *scanner) skipFunction() {
	for depth := 0; s.rest != "" || s.readLine(); {
		end := findUnquotedIndex(s.rest, ";,")
		statement := strings.TrimSpace(s.rest[:end])
		s.rest = s.rest[min(end+1, len(s.rest)):]
		if blockStart().MatchString(statement) {
			depth++
		} else if blockEnd().MatchString(statement) {
			if depth--; depth == 0 {
				return
			}
		}
	}
}

// clearVariable removes the value of a name and of its fields, which an assignment replaces.
func (s *script) clearVariable(name string) {
	delete(s.matrices, name)
	delete(s.texts, name)
	delete(s.cellLabels, name)
	if s.structs[name] {
		maps.DeleteFunc(s.matrices, func(field string, _ []row) bool { return strings.HasPrefix(field, name+".") })
		delete(s.structs, name)
	}
	if variable, _, isField := strings.Cut(name, "."); isField {
		s.structs[variable] = true
	}
}

func (s *scanner) parseStatement() error {
	isFirst := !s.hasBegun
	s.hasBegun = true
	if parts := headerPattern().FindStringSubmatch(s.rest); parts != nil {
		if isFirst {
			s.outputs, s.rest = identifierPattern().FindAllString(parts[1], -1), s.rest[len(parts[0]):]
		} else {
			s.skipFunction()
		}
		return nil
	}
	if keyword := terminatorPattern().FindString(s.rest); keyword != "" {
		if s.rest, s.hasEnded = s.rest[len(keyword):], true; keyword == "return" {
			s.rest, s.line = "", len(s.lines)
		}
		return nil
	}
	parts := assignmentPattern().FindStringSubmatch(s.rest)
	if parts == nil {
		return s.rejectExecutableCode()
	} else if s.hasEnded {
		return s.errorf(s.line, "%s is assigned after the end of the function", source.QuoteTruncated(parts[1]))
	}
	name, began := parts[1], s.line
	s.clearVariable(name)
	s.rest, s.assignmentLines[name] = s.rest[len(parts[0]):], began
	var err error
	switch text := quotedPattern().FindString(s.rest); {
	case text != "":
		s.texts[name], s.rest = text[1:len(text)-1], s.rest[len(text):]
	case strings.HasPrefix(s.rest, "{"):
		err = s.readUntilBracket("}", func(text string) error { s.addLabels(name, text); return nil })
	case strings.HasPrefix(s.rest, "["):
		s.matrices[name] = []row{}
		err = s.readUntilBracket("]", func(text string) error { return s.addRows(name, text) })
	default:
		end := findUnquotedIndex(s.rest, ";,")
		x, err := strconv.ParseFloat(strings.TrimSpace(s.rest[:end]), 64)
		if err != nil {
			return s.rejectExecutableCode()
		}
		s.matrices[name], s.rest = []row{{began, []float64{x}}}, s.rest[end:]
	}
	if s.rest = strings.TrimSpace(s.rest); err == nil && s.rest != "" && s.rest[0] != ';' && s.rest[0] != ',' {
		return s.rejectExecutableCode()
	}
	return err
}

// readUntilBracket calls take with each line up to a closing bracket.
func (s *scanner) readUntilBracket(closing string, take func(text string) error) error {
	began := s.line
	for s.rest = s.rest[1:]; ; {
		end := findUnquotedIndex(s.rest, closing)
		if err := take(s.rest[:end]); err != nil {
			return err
		}
		if end < len(s.rest) {
			s.rest = s.rest[end+1:]
			return nil
		}
		if !s.readLine() {
			return s.errorf(began, "this table has no closing %s; the file may be cut short", closing)
		}
	}
}

func (s *scanner) addLabels(name, text string) {
	for text != "" {
		end := findUnquotedIndex(text, ";")
		if label := quotedPattern().FindString(strings.TrimSpace(text[:end])); label != "" {
			s.cellLabels[name] = append(s.cellLabels[name], strings.TrimSpace(label[1:len(label)-1]))
		}
		text = text[min(end+1, len(text)):]
	}
}

func (s *scanner) addRows(name, text string) error {
	for text := range strings.SplitSeq(text, ";") {
		memory.AnnounceAllocation(13 * len(text)) // two bytes may be a word and a number
		words := strings.Fields(strings.ReplaceAll(text, ",", " "))
		r := row{s.line, make([]float64, len(words))}
		for i, word := range words {
			var err error
			if r.values[i], err = strconv.ParseFloat(word, 64); err != nil {
				return s.errorf(s.line, "%s in the table %s is not a plain number", source.QuoteTruncated(word), name[strings.Index(name, ".")+1:])
			}
		}
		if len(words) > 0 {
			s.matrices[name] = append(s.matrices[name], r)
		}
	}
	return nil
}

// rejectExecutableCode also points to the lines that change a table, which say why the code matters.
func (s *scanner) rejectExecutableCode() error {
	const maxListedCount = 4
	line, edits := s.line, ""
	for line > 1 && strings.HasSuffix(strings.TrimSpace(s.lines[line-2]), "...") {
		line--
	}
	for at, listed := line, 0; at <= len(s.lines) && listed < maxListedCount; at++ {
		if parts := tableEdit().FindStringSubmatch(s.lines[at-1]); parts != nil {
			edits, listed = edits+fmt.Sprintf("; line %d changes the table %s", at, parts[2]), listed+1
		}
	}
	return s.errorf(line, "this is MATLAB code, which Settle does not run, and the tables may be wrong without it%s. "+
		"In MATPOWER, savecase('plain.m', loadcase(FILE)) writes the final tables", edits)
}
