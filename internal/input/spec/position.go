package spec

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

func (d *Document) getPosition(line, column int) source.Position {
	if line < 1 || line > len(d.lines) {
		return source.Position{File: d.file}
	}
	return source.Position{File: d.file, Line: line, Column: column, Text: d.lines[line-1]}
}

// GetPositionAt returns the position of the character at offset in the node's text, or the parent's position for an absent
// node.
func (n Node) GetPositionAt(offset int) source.Position {
	y := n.yaml
	if y == nil {
		y = n.parent
	}
	if y == nil {
		return source.Position{File: n.doc.file}
	}
	if flag := n.doc.flags[y]; flag != "" {
		return source.Position{File: flag}
	}
	line, column, text := y.Line, y.Column, []rune(y.Value)
	if line == 0 || offset == 0 {
		return n.doc.getPosition(line, column)
	}
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		line, column = line+1, 1
	} else if y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		column++
	}
	// YAML folds and indents white space, so count the other characters.
	before := len(slices.DeleteFunc(text[:min(offset, max(len(text)-1, 0))], unicode.IsSpace))
	for ; line <= len(n.doc.lines); line, column = line+1, 1 {
		for characters := []rune(n.doc.lines[line-1]); column <= len(characters); column++ {
			if !unicode.IsSpace(characters[column-1]) {
				if before--; before < 0 {
					return n.doc.getPosition(line, column)
				}
			}
		}
	}
	return n.doc.getPosition(y.Line, y.Column)
}

// LocateError adds a file and line to a [game.InputError] that has only a key.
func (d *Document) LocateError(err error) error {
	invalid, ok := errors.AsType[*game.InputError](err)
	if !ok || invalid.Key == "" {
		return err
	}
	n := d.Root()
	for key := range strings.SplitSeq(invalid.Key, ".") {
		n = n.Get(key)
	}
	if n.yaml == nil {
		n.parent = nil
	}
	return n.GetPositionAt(0).Errorf("%w", invalid)
}

// PrefixErrorKey prepends "game." to the key of a [game.InputError]. It returns other errors unchanged.
func PrefixErrorKey(err error) error {
	if invalid, ok := errors.AsType[*game.InputError](err); ok && invalid.Key != "" {
		return &game.InputError{Key: "game." + invalid.Key, Cause: invalid.Cause}
	}
	return err
}
