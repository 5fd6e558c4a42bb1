package spec

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/source"
)

// Override replaces a key of an experiment.
type Override struct {
	Flag  string // that gave it, for messages
	Path  string // such as game.params.N, or game.players.0.count with a list's index or an entry's name
	Value string // YAML
}

// ParseSetting reads PATH=VALUE, and reports whether the text has that form.
func ParseSetting(flag, text string) (o Override, ok bool) {
	path, value, ok := strings.Cut(text, "=")
	path = strings.TrimSpace(path)
	return Override{Flag: flag, Path: path, Value: value}, ok && path != ""
}

// shorthandKeys maps a key to the key of its long form that a shorthand value sets.
var shorthandKeys = map[string]string{"learner": "type", "feedback": "kind", "iterates": "every", "loss": "rate", "delay": "mean", "noise": "sd", "step": "initial", "width": "initial"}

// feedbackShorthandPaths are the paths at which a shorthand value replaces only its own key of a long form, so that
// overriding the loss rate keeps the file's burst.
var feedbackShorthandPaths = []string{"feedback.loss", "feedback.delay", "feedback.noise"}

// expandPath returns the long form's path for one of feedbackShorthandPaths, and any other path unchanged.
func expandPath(path string) string {
	if slices.Contains(feedbackShorthandPaths, path) {
		return path + "." + shorthandKeys[strings.TrimPrefix(path, "feedback.")]
	}
	return path
}

func (d *Document) applyOverride(o Override) {
	value, err := parseValue(o.Value)
	if errors.Is(err, errTag) {
		d.Root().RecordError(source.Position{File: o.Flag}.Errorf("%s: %w", source.QuoteTruncated(o.Value), errTag))
		return
	} else if err != nil {
		d.Root().RecordError(source.Position{File: o.Flag}.Errorf("%s is not a YAML value; put a formula in quotes, and a space after each colon", source.QuoteTruncated(o.Value)))
		return
	}
	visitNodes(value, func(y *yaml.Node) { d.flags[y] = o.Flag })
	d.setPath(o.Path, value, Node{doc: d, yaml: value})
}

var bracketReplacer = strings.NewReplacer("[", ".", "]", "")

// splitPath returns the keys of a path. A key of the sweep is itself a path.
func splitPath(path string) []string {
	if swept, ok := strings.CutPrefix(path, "sweep."); ok {
		return []string{"sweep", swept}
	}
	return strings.Split(bracketReplacer.Replace(path), ".")
}

// setPath stores value at path. Errors in path are reported at the position of origin.
func (d *Document) setPath(path string, value *yaml.Node, origin Node) {
	location, root, keys := origin.GetPositionAt(0), d.Root(), splitPath(path)
	mark := func(y *yaml.Node) {
		d.flags[y], y.Line, y.Column = d.flags[origin.yaml], origin.yaml.Line, origin.yaml.Column
	}
	if path == "learner" && value.Kind == yaml.ScalarNode && root.Get("learner").IsSet() {
		d.changeLearnerType(root.Get("learner"), value)
		return
	}
	if long := splitPath(expandPath(path)); len(long) > len(keys) && value.Kind != yaml.MappingNode && root.Get(long[0]).Get(long[1]).Get(long[2]).IsSet() {
		keys = long
	}
	if len(keys) > maxNestingDepth {
		root.RecordError(location.Errorf("the path has more than %d keys", maxNestingDepth))
		return
	}
	n, hasRuleFile := root, false // the reader of a rule's file checks the names of its params
	for i, key := range keys {
		next := n.getElement(key)
		if i > 0 && next.yaml == nil && shorthandKeys[keys[i-1]] != "" && (!n.IsList() || keys[i-1] != "learner") {
			next = n.ExpandShorthand(shorthandKeys[keys[i-1]]).Get(key)
		}
		hasRuleFile = hasRuleFile || keys[0] == "learner" && key == "params" && n.resolveLearnerType() && n.Get("file").IsSet()
		switch {
		case next.yaml == nil && !n.IsMapping():
			root.RecordError(location.Errorf("%s has no entry %s", n.displayPath(), source.QuoteTruncated(key)))
			return
		case next.yaml == nil:
			setKey(n.yaml, key, &yaml.Node{Kind: yaml.MappingNode})
			mark(n.yaml.Content[len(n.yaml.Content)-2])
			if next = n.Get(key); i > 0 && keys[i-1] == "params" && !hasRuleFile {
				d.addedParams = append(d.addedParams, addedParam{location, keys[0], key, n})
			}
			mark(next.yaml)
		case !next.IsSet():
			*next.yaml = yaml.Node{Kind: yaml.MappingNode}
		}
		n = next
	}
	*n.yaml, d.flags[n.yaml] = *value, d.flags[value]
}

// getElement returns a mapping's value, or a list's entry by its index or name.
func (n Node) getElement(key string) Node {
	if n.IsList() {
		for i, item := range n.Items() {
			if key == strconv.Itoa(i) || item.Get("name").HasText(key) {
				return item
			}
		}
	}
	return n.Get(key)
}

// changeLearnerType changes the type of a learner, which keeps those of its settings that the new type has.
func (d *Document) changeLearnerType(learner Node, name *yaml.Node) {
	if learner.IsList() {
		for _, item := range learner.Items() {
			d.changeLearnerType(item, name)
		}
		return
	}
	if !learner.IsMapping() {
		*learner.yaml = yaml.Node{Kind: yaml.MappingNode}
	}
	kept := []*yaml.Node{newStringNode("type"), name}
	for pair := range slices.Chunk(learner.yaml.Content, 2) {
		if d.Catalog.FindLearner(strings.ToLower(name.Value)).HasKey(pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	learner.yaml.Content, d.flags[learner.yaml] = kept, d.flags[name]
}

// addedParam is a parameter that an override or a sweep added. If nothing uses it, its name is misspelt.
type addedParam struct {
	position source.Position
	section  string // game or learner
	name     string
	params   Node
}

func (d *Document) checkAddedParams() {
	for _, p := range d.addedParams {
		mentions := 0
		visitNodes(d.tree, func(y *yaml.Node) {
			if slices.Contains(strings.FieldsFunc(y.Value, isPunctuation), p.name) {
				mentions++
			}
		})
		keys, _ := p.params.Entries()
		var others []string
		for _, key := range keys {
			if !key.HasText(p.name) {
				others = append(others, key.Text())
			}
		}
		if mentions <= 1 {
			p.params.RecordError(p.position.Errorf("the %s has no parameter %s%s", p.section, source.QuoteTruncated(p.name), source.FormatSuggestion(p.name, others)))
		}
	}
	d.addedParams = nil
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t\n+-*/^%()[]<>=!,;.&|", r) }
