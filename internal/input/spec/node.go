package spec

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/tape"
)

// Node is a value in an experiment, or the absence of one.
//
// Its methods return no errors. The document records the first error and the caller gets a zero value,
// so read a complete section, and check [Node.HasFailed] before any expensive work.
type Node struct {
	doc    *Document
	yaml   *yaml.Node // nil if absent
	parent *yaml.Node
	path   string // such as game.players[0].reward
}

// IsSet reports whether the node is present and not null.
func (n Node) IsSet() bool { return n.yaml != nil && n.yaml.ShortTag() != "!!null" }

// IsList reports whether the node is a list.
func (n Node) IsList() bool { return n.IsSet() && n.yaml.Kind == yaml.SequenceNode }

// IsMapping reports whether the node is a mapping.
func (n Node) IsMapping() bool { return n.IsSet() && n.yaml.Kind == yaml.MappingNode }

// IsScalar reports whether the node is a number or a text.
func (n Node) IsScalar() bool { return n.IsSet() && n.yaml.Kind == yaml.ScalarNode }

// HasText reports whether the node is a scalar whose text is word.
func (n Node) HasText(word string) bool { return n.IsScalar() && n.yaml.Value == word }

// HasFailed reports whether an error has been recorded in the node's document.
func (n Node) HasFailed() bool { return n.doc.err != nil }

// Failf records an error at the node, unless there is one already. The message follows the node's path, as in "rounds:
// must be …".
func (n Node) Failf(format string, args ...any) {
	if !n.HasFailed() {
		n.doc.err = n.GetPositionAt(0).Errorf("%s: %w", n.displayPath(), fmt.Errorf(format, args...))
	}
}

// RecordError records err, which must contain its own position, and reports whether the document is still free of
// errors.
func (n Node) RecordError(err error) bool {
	if !n.HasFailed() {
		n.doc.err = err
	}
	return !n.HasFailed()
}

func (n Node) displayPath() string {
	if n.path == "" {
		return "the experiment"
	}
	return n.path
}

// Require records the error "must be" followed by description if the node is absent or isValid is false. It returns
// isValid.
func (n Node) Require(isValid bool, description string) bool {
	if !n.IsSet() {
		n.Failf("is missing; it must be %s", description)
	} else if !isValid {
		n.Failf("must be %s", description)
	}
	return isValid
}

func (n Node) newChild(key string, value *yaml.Node) Node {
	parent := n.yaml
	if parent == nil {
		parent = n.parent
	}
	return Node{n.doc, value, parent, strings.TrimPrefix(n.path+"."+key, ".")}
}

// Get returns the value of a mapping's key, which may be absent.
func (n Node) Get(key string) Node {
	for i := 0; n.IsMapping() && i < len(n.yaml.Content); i += 2 {
		if n.yaml.Content[i].Value == key {
			return n.newChild(key, n.yaml.Content[i+1])
		}
	}
	return n.newChild(key, nil)
}

// GetOrDefault is Get with a default in YAML. It writes the default into the document, so that the document records
// every value that a run used.
func (n Node) GetOrDefault(key, fallback string) Node {
	if n.IsMapping() && !n.Get(key).IsSet() {
		setKey(n.yaml, key, mustParse(fallback))
	}
	return n.Get(key)
}

// Entries returns a mapping's keys and values, in order. An absent mapping has none.
func (n Node) Entries() (keys, values []Node) {
	if n.IsSet() && n.Require(n.IsMapping(), "a mapping of keys to values") {
		for pair := range slices.Chunk(n.yaml.Content, 2) {
			keys, values = append(keys, n.newChild(pair[0].Value, pair[0])), append(values, n.newChild(pair[0].Value, pair[1]))
		}
	}
	return keys, values
}

// AllowKeys records an error for any key of a mapping that is not in known.
func (n Node) AllowKeys(known ...string) {
	keys, _ := n.Entries()
	for _, key := range keys {
		if name := key.yaml.Value; !slices.Contains(known, name) && !n.HasFailed() {
			n.doc.err = key.GetPositionAt(0).Errorf("unknown key %s in %s%s", source.QuoteTruncated(name), n.displayPath(), source.FormatSuggestion(name, known))
		}
	}
}

// ExpandShorthand replaces a value that is not a mapping by a mapping with that value under key.
func (n Node) ExpandShorthand(key string) Node {
	if n.IsSet() && !n.IsMapping() {
		n.doc.wrapInMapping(n.yaml, key)
	}
	return n
}

// Items returns a list's entries. An absent list has none.
func (n Node) Items() []Node {
	if !n.IsSet() || !n.Require(n.IsList(), "a list") {
		return nil
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = Node{n.doc, item, n.yaml, n.path + "[" + strconv.Itoa(i) + "]"}
	}
	return items
}

// Text returns a scalar as it is written.
func (n Node) Text() string {
	if !n.Require(n.IsScalar(), "a single word, number or formula") {
		return ""
	}
	return n.yaml.Value
}

// ReadEnum returns the element of values that the node equals, ignoring case. If there is none, it records an error.
func ReadEnum[T ~string](n Node, values ...T) T {
	text, known := n.Text(), make([]string, len(values))
	for i, value := range values {
		if known[i] = string(value); strings.EqualFold(text, known[i]) {
			n.yaml.Value = known[i]
			return value
		}
	}
	n.Failf("unknown value %s%s", source.QuoteTruncated(text), source.FormatSuggestion(text, known))
	return ""
}

// Bool reads true, false, yes or no.
func (n Node) Bool() bool {
	word := ReadEnum(n, "true", "false", "yes", "no")
	return word == "true" || word == "yes"
}

// ParseLiteral reads a finite number that is not a formula.
func (n Node) ParseLiteral() (float64, bool) {
	if !n.IsScalar() {
		return 0, false
	}
	x, err := strconv.ParseFloat(n.yaml.Value, 64)
	return x, err == nil && tape.IsFinite(x)
}

// Number returns a finite number, which may be a formula of the game's parameters.
func (n Node) Number() float64 {
	x, isLiteral := n.ParseLiteral()
	if !isLiteral && n.Require(n.IsScalar(), "a number") && !n.HasFailed() {
		var err error
		x, err = n.doc.Formulas.EvaluateNumber(n.Formula())
		n.RecordError(err)
	}
	return x
}

// Integer reads an integer from minimum to maximum. After an error it returns minimum.
func (n Node) Integer(minimum, maximum int) int {
	x := n.Number()
	if rounded := math.Round(x); math.Abs(x-rounded) > 1e-9 || rounded < float64(minimum) || rounded > float64(maximum) {
		n.Failf("must be an integer from %d to %d", minimum, maximum)
		return minimum
	}
	return int(math.Round(x))
}

// Numbers returns a list of numbers, or a single one as a list.
func (n Node) Numbers() []float64 {
	if !n.IsList() {
		return []float64{n.Number()}
	}
	numbers := make([]float64, len(n.yaml.Content))
	for i, item := range n.Items() {
		numbers[i] = item.Number()
	}
	return numbers
}

var infinityReplacer = strings.NewReplacer(".inf", "inf", ".Inf", "inf", ".INF", "inf")

// FormulaSource returns the text of a scalar that is set, with YAML's infinity written as in a formula.
func (n Node) FormulaSource() string {
	if n.yaml.ShortTag() == "!!float" {
		return infinityReplacer.Replace(n.Text())
	}
	return n.Text()
}

// Formula returns the node as a formula whose errors point into the file. An absent node gives none.
func (n Node) Formula() formula.Text {
	if !n.IsSet() {
		return formula.Text{}
	}
	if _, isLiteral := n.ParseLiteral(); !isLiteral {
		n.doc.cache.formulasAdded = true
	}
	return formula.Text{Source: n.FormulaSource(), WrapError: func(offset int, cause error) error { return n.GetPositionAt(offset).Errorf("%w", cause) }}
}

// ReadTexts returns a list of names, or nil if it is absent.
func ReadTexts(n Node) (names []string) {
	for _, item := range n.Items() {
		names = append(names, item.Text())
	}
	return names
}

func listSortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// Document returns the document that contains the node.
func (n Node) Document() *Document { return n.doc }

// Err returns the first error that was recorded in the node's document, or nil.
func (n Node) Err() error { return n.doc.err }

// Len returns the number of items of a list, or 0 for any other node.
func (n Node) Len() int {
	if !n.IsList() {
		return 0
	}
	return len(n.yaml.Content)
}

// Decode stores the value of a node that is set in the variable that target points to.
func (n Node) Decode(target any) error { return n.yaml.Decode(target) }

// SetText replaces the text of a scalar.
func (n Node) SetText(text string) { n.yaml.Value = text }

// SetFromYAML replaces the value of a node that is set by the value at path in a built-in YAML text.
func (n Node) SetFromYAML(text string, path ...string) {
	value := Node{doc: n.doc, yaml: mustParse(text)}
	for _, key := range path {
		value = value.Get(key)
	}
	*n.yaml = *value.yaml
}
