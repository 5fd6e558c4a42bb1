package spec

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// Limits on an experiment file. Large tables belong in separate files.
const (
	maxBytes        = 16 << 20
	maxValues       = 1 << 21 // counted by their commas and line ends
	maxKeys         = 10_000  // of one mapping
	maxAliasCopies  = 1 << 20 // of nodes, by aliases
	maxNestingDepth = 64
)

// Python writes characters beyond the basic plane as pairs of escapes, which YAML does not have.
var surrogatePair = lazyregexp.New(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// The library reads YAML 1.2, but accepts only the directive of 1.1.
var versionDirective = lazyregexp.New(`\A(?:[ \t]*(?:#.*|%TAG.*)?\r?\n)*%YAML[ \t]+1\.2\b`)

// parseFile is [Document.parseText] for the bytes of a file. Comments may be in any encoding.
func (d *Document) parseFile(data []byte) (*yaml.Node, error) {
	text := source.DecodeText(data)
	root, err := d.parseText(text)
	hasReplacement := false
	visitNodes(root, func(y *yaml.Node) { hasReplacement = hasReplacement || strings.Contains(y.Value, "\ufffd") })
	if err == nil && hasReplacement {
		err = source.CheckEncoding(d.file, data, text)
	}
	return root, err
}

// errTag is the cause of an error at a tag, which YAML would drop from a formula.
var errTag = errors.New(`YAML reads a leading ! as a tag; put the formula in "quotes", or replace the ! with not`)

// hasUnknownTag reports whether a scalar starts with a tag other than YAML's own or Python's.
func (d *Document) hasUnknownTag(y *yaml.Node) bool {
	if y.Kind != yaml.ScalarNode {
		return false
	}
	if y.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!merge"}, y.Tag) && !strings.HasPrefix(y.Tag, "!!python/")
	}
	// The library does not record a lone !, but the node's position is that of its anchor or tag.
	if d.runeLineNumber != y.Line {
		d.runeLineNumber, d.runeLine = y.Line, nil
		if line := d.getPosition(y.Line, y.Column).Text; strings.Contains(line, "!") {
			d.runeLine = []rune(line)
		}
	}
	remainder := d.runeLine[min(max(y.Column-1, 0), len(d.runeLine)):]
	if len(remainder) > 0 && remainder[0] == '&' {
		remainder = remainder[slices.IndexFunc(remainder, unicode.IsSpace)+1:]
	}
	return len(remainder) > 0 && remainder[0] == '!'
}

// parseText reads the document's text, with its aliases and merges written out.
func (d *Document) parseText(text string) (*yaml.Node, error) {
	const bytesPerValue = 400 // including the copies that are made to record it
	values := strings.Count(text, ",") + strings.Count(text, "\n")
	if len(text) > maxBytes || values > maxValues {
		return nil, source.Position{File: d.file}.Errorf("an experiment is limited to %d MB and %d values; put large tables in separate files", maxBytes>>20, maxValues)
	}
	memory.AnnounceAllocation(bytesPerValue * values)
	if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		text = surrogatePair().ReplaceAllStringFunc(text, func(escape string) (character string) {
			if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
				return escape
			}
			return character
		})
	}
	d.lines = strings.Split(text, "\n")
	if match := versionDirective().FindStringIndex(text); match != nil {
		text = text[:match[1]-1] + "1" + text[match[1]:]
	}
	var file yaml.Node
	if err := yaml.Load([]byte(text), &file); err != nil && strings.TrimSpace(text) != "" {
		return nil, d.syntaxError(err)
	}
	if len(file.Content) == 0 {
		return nil, source.Position{File: d.file}.Errorf("the experiment is empty; `settle examples cournot` prints one to start from")
	}
	copies := 0
	root := Node{doc: d}.expandAliases(file.Content[0], 0, false, &copies)
	return root, d.err
}

func (d *Document) syntaxError(err error) error {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return source.Position{File: d.file}.Errorf("cannot read the experiment: %w", err)
	}
	position, hint := d.getPosition(failure.Mark.Line, failure.Mark.Column), ""
	noBreak := slices.IndexFunc(d.lines, func(line string) bool { return strings.Contains(line, "\u00a0") })
	switch line := position.Text; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		hint = "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		hint = "; delete the lines of backticks around it"
	case slices.ContainsFunc(d.lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "//") }):
		hint = "; start a comment with #, not //"
	case noBreak >= 0 && noBreak < position.Line:
		hint = fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", noBreak+1)
	case strings.Contains(line, ": !"):
		hint = "; " + errTag.Error()
	case strings.ContainsAny(line, "[{*") && strings.Contains(line, ":"):
		hint = `; if this is a formula, put it in "quotes"`
	}
	return position.Errorf("cannot read the experiment: %s%s", failure.Message, hint)
}

// expandAliases returns y with aliases and merges expanded, and makes the checks that the YAML library omits.
func (n Node) expandAliases(y *yaml.Node, depth int, copying bool, copies *int) *yaml.Node {
	if y.Kind == yaml.AliasNode {
		y, copying = y.Alias, true
	}
	fail := func(location *yaml.Node, format string, args ...any) {
		n.yaml = location
		n.RecordError(n.GetPositionAt(0).Errorf(format, args...))
	}
	if copying {
		clone := *y
		y, clone.Content = &clone, slices.Clone(y.Content)
		*copies++
	}
	if *copies > maxAliasCopies || depth > maxNestingDepth {
		fail(y, "the experiment nests more than %d deep, or its aliases repeat more than %d values", maxNestingDepth, maxAliasCopies)
	}
	if n.doc.hasUnknownTag(y) {
		fail(y, "%w", errTag)
	}
	y.Anchor, y.HeadComment, y.LineComment, y.FootComment = "", "", "", ""
	for i, item := range y.Content {
		if y.Style&yaml.FlowStyle != 0 && item.Style == 0 && strings.Count(item.Value, "(") > strings.Count(item.Value, ")") {
			fail(item, `inside {…} or […] a comma splits this formula; put it in "quotes"`)
		}
		if n.HasFailed() {
			return y
		}
		y.Content[i] = n.expandAliases(item, depth+1, copying, copies)
	}
	if y.Kind != yaml.MappingNode || n.HasFailed() {
		return y
	}
	if len(y.Content) > 2*maxKeys {
		fail(y, "this mapping has more than the limit of %d keys; use vectors, or a table", maxKeys)
	}
	var pairs, merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(y.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Kind != yaml.ScalarNode:
			fail(key, "a key must be a single word")
		case key.ShortTag() == "!!merge" && value.Kind == yaml.MappingNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			if value.Kind != yaml.SequenceNode || slices.ContainsFunc(value.Content, func(item *yaml.Node) bool { return item.Kind != yaml.MappingNode }) {
				fail(key, "<< merges a mapping, or a list of mappings")
			}
			for _, item := range value.Content { // the earlier ones take precedence
				merged = append(merged, item.Content...)
			}
		case seen[key.Value]:
			fail(key, "the key %s is given twice", source.QuoteTruncated(key.Value))
		default:
			seen[key.Value], pairs = true, append(pairs, pair...)
		}
	}
	if n.HasFailed() {
		return y
	}
	for pair := range slices.Chunk(merged, 2) {
		if !seen[pair[0].Value] {
			seen[pair[0].Value], pairs = true, append(pairs, pair...)
		}
	}
	y.Content = pairs
	return y
}
