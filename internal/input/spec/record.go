package spec

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/source"
)

// FormatRecord returns the text that a results directory stores: the checksums of the data files, as
// comments, and then [Document.FormatYAML].
func (d *Document) FormatRecord() []byte {
	return append([]byte(d.formatChecksums()), d.FormatYAML()...)
}

// parseRecord reads the text of a [Document.FormatRecord], and no data file.
func parseRecord(text []byte) (*Document, error) {
	d := &Document{file: "experiment.yaml"}
	var err error
	if d.tree, err = d.parseText(source.DecodeText(text)); err == nil && !d.Root().IsMapping() {
		err = fmt.Errorf("%s is not an experiment", d.file)
	}
	d.checksums = parseChecksums(d.lines)
	return d, err
}

// ReadRecordedLearner returns the type of the learner in a [Document.FormatRecord], or "" if it has no single one.
func ReadRecordedLearner(record []byte) string {
	if d, err := parseRecord(record); err == nil {
		if kind := d.Root().Get("learner").Get("type"); kind.IsScalar() {
			return kind.yaml.Value
		}
	}
	return ""
}

// CompareRecord returns an error with the first difference between the document and the text of a
// [Document.FormatRecord]. It ignores the number of replicates, the swept values, the paths of data files, and
// defaults for keys that the release which wrote the record did not have.
func (d *Document) CompareRecord(record []byte) error {
	stored, err := parseRecord(record)
	if err != nil {
		return err
	}
	return recordComparison{d, stored}.compareMappings("", stored.tree, d.tree)
}

type recordComparison struct{ current, stored *Document }

func (c recordComparison) compareNodes(path string, stored, current *yaml.Node) error {
	file, isFile := c.current.files[current]
	switch {
	case stored == nil && c.isDefault(current):
		return nil
	case stored == nil || current == nil || stored.Kind != current.Kind:
	case path == "sweep":
		if storedKeys, currentKeys := listKeys(stored), listKeys(current); !slices.Equal(storedKeys, currentKeys) {
			return fmt.Errorf("with a sweep of %.60q where this one sweeps %.60q", strings.Join(storedKeys, "; "), strings.Join(currentKeys, "; "))
		}
		return nil
	case isFile:
		checksums := c.stored.checksums.findByPath(stored.Value)
		if file.matchesAny(checksums) || checksums == nil && stored.Value == current.Value { // the user has deleted the checksum
			return nil
		}
		return fmt.Errorf("whose data file for %s has another checksum than %s", path, file.path)
	case current.Kind == yaml.MappingNode:
		return c.compareMappings(path+".", stored, current)
	case current.Kind == yaml.ScalarNode && normalizeScalar(stored) == normalizeScalar(current):
		return nil
	case current.Kind == yaml.SequenceNode && len(stored.Content) == len(current.Content):
		for i := range current.Content {
			if err := c.compareNodes(fmt.Sprintf("%s[%d]", path, i), stored.Content[i], current.Content[i]); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("with %s where this one has %s", describeSetting(path, stored), describeSetting(path, current))
}

func (c recordComparison) compareMappings(prefix string, stored, current *yaml.Node) error {
	unmatched := map[string]int{} // the index of each stored key's value
	for i := 0; i < len(stored.Content); i += 2 {
		unmatched[stored.Content[i].Value] = i + 1
	}
	isOrdered, previousIndex := strings.HasPrefix(prefix, "game.") && prefix != "game.", 0
	for pair := range slices.Chunk(current.Content, 2) {
		var value *yaml.Node
		path, index := prefix+pair[0].Value, unmatched[pair[0].Value]
		if delete(unmatched, pair[0].Value); index > 0 {
			value = stored.Content[index]
		}
		if path == "replicates" {
			continue
		}
		if err := c.compareNodes(path, value, pair[1]); err != nil {
			return err
		}
		if value != nil && isAssignmentBlock(current, pair[0].Value) && !slices.Equal(listKeysInOrder(value), listKeysInOrder(pair[1])) {
			return fmt.Errorf("with the keys of %s in another order", path)
		}
		if isOrdered && !c.isDefault(pair[1]) {
			if index < previousIndex {
				return fmt.Errorf("with the keys of %s in another order", strings.TrimSuffix(prefix, "."))
			}
			previousIndex = index
		}
	}
	for pair := range slices.Chunk(stored.Content, 2) {
		if path := prefix + pair[0].Value; unmatched[pair[0].Value] > 0 && path != "replicates" && path != "figures" {
			return c.compareNodes(path, pair[1], nil)
		}
	}
	return nil
}

// isDefault reports whether no part of y comes from the experiment file, a flag or a data file.
func (c recordComparison) isDefault(y *yaml.Node) bool {
	_, isFile := c.current.files[y]
	return y.Line == 0 && c.current.flags[y] == "" && !isFile && !slices.ContainsFunc(y.Content, func(child *yaml.Node) bool { return !c.isDefault(child) })
}

func listKeys(mapping *yaml.Node) (keys []string) {
	for _, pair := range sortMappingEntries(mapping) {
		keys = append(keys, pair[0].Value)
	}
	return keys
}

// listKeysInOrder returns the keys of a mapping, or those of a list of mappings, as they are written.
func listKeysInOrder(y *yaml.Node) (keys []string) {
	for i, child := range y.Content {
		if y.Kind == yaml.SequenceNode {
			keys = append(keys, listKeysInOrder(child)...)
		} else if i%2 == 0 {
			keys = append(keys, child.Value)
		}
	}
	return keys
}

func describeSetting(path string, y *yaml.Node) string {
	switch {
	case y == nil:
		return "no " + path
	case y.Kind == yaml.ScalarNode:
		return fmt.Sprintf("%q", fmt.Sprintf("%s: %.60s", path, y.Value))
	}
	return fmt.Sprintf("%q", fmt.Sprintf("%s: %.60s", path, formatJSON(y, nil)))
}

// FormatYAML returns the experiment with every default that was applied, and with absolute file paths.
func (d *Document) FormatYAML() []byte {
	for y, file := range d.files {
		if full, err := filepath.Abs(file.path); err == nil {
			*y = *newStringNode(full)
		}
	}
	pairs := slices.Collect(slices.Chunk(d.tree.Content, 2))
	slices.SortFunc(pairs, func(a, b []*yaml.Node) int {
		return slices.Index(experimentKeys, a[0].Value) - slices.Index(experimentKeys, b[0].Value)
	})
	text, err := yaml.Dump(&yaml.Node{Kind: yaml.MappingNode, Content: slices.Concat(pairs...)}, yaml.WithLineWidth(-1))
	if err != nil {
		panic(err) // the tree came from YAML
	}
	return text
}
