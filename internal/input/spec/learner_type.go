package spec

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/source"
)

// FormulaLearner is the type of a learner that is written as formulas.
const FormulaLearner = "formula"

// resolveLearnerType rewrites a learner's entry as a mapping with the canonical name of its type, and reports whether it
// has a type. An alias stands for its learner, and a rule's file or its key decide for [FormulaLearner].
func (n Node) resolveLearnerType() (hasType bool) {
	if !n.IsSet() || n.IsList() {
		return false
	}
	switch kind := n.ExpandShorthand("type").Get("type"); {
	case kind.Get("file").IsSet():
		kind.AllowKeys("file")
		setKey(n.yaml, "file", kind.Get("file").yaml)
		setKey(n.yaml, "type", newStringNode(FormulaLearner))
	case kind.IsScalar() && slices.Contains([]string{".yaml", ".yml", ".json"}, source.Extension(kind.yaml.Value)):
		setKey(n.yaml, "file", kind.yaml)
		setKey(n.yaml, "type", newStringNode(FormulaLearner))
	case kind.IsScalar():
		if learner := n.doc.Catalog.FindLearner(strings.ToLower(kind.yaml.Value)); learner.Name != "" {
			kind.SetText(learner.Name)
		}
	case slices.ContainsFunc([]string{"file", "decide", "update"}, func(key string) bool { return n.Get(key).IsSet() }):
		n.GetOrDefault("type", FormulaLearner)
	}
	return n.Get("type").IsSet()
}

// isAssignmentBlock reports whether key, of the mapping y, is a section of a formula learner whose order has a meaning.
func isAssignmentBlock(y *yaml.Node, key string) bool {
	n := Node{yaml: y}
	return (n.Get("decide").IsSet() || n.Get("file").IsSet()) && slices.Contains([]string{"state", "decide", "update"}, key)
}

// labelLearnersByName replaces each of values, those of the axis's key at keyIndex, that is a formula learner by its name
// or its file, unless another value has the same label.
func labelLearnersByName(values []jsontext.Value, axis sweepAxis, keyIndex int) {
	labels, counts := make([]string, len(values)), map[string]int{}
	for i := range values {
		entry := Node{yaml: axis.values[i][keyIndex]}
		labels[i] = string(values[i])
		if label := cmp.Or(entry.Get("name").yaml, entry.Get("file").yaml); label != nil {
			labels[i] = formatJSON(label, nil)
		}
		counts[labels[i]]++
	}
	for i, label := range labels {
		if counts[label] == 1 {
			values[i] = jsontext.Value(label)
		}
	}
}
