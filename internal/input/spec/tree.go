package spec

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"
)

func newStringNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// parseValue parses YAML that comes from no file, so its nodes have no positions.
func parseValue(text string) (*yaml.Node, error) {
	value, err := (&Document{}).parseText(text)
	visitNodes(value, func(y *yaml.Node) { y.Line, y.Column = 0, 0 })
	return value, err
}

var parsedDefaults sync.Map // the defaults, which each cell of a study fills in again

func mustParse(text string) *yaml.Node {
	known, found := parsedDefaults.Load(text)
	if !found {
		value, err := parseValue(text)
		if known = value; err != nil {
			panic(err)
		}
		parsedDefaults.Store(text, known)
	}
	return (&Document{}).cloneNode(known.(*yaml.Node))
}

func visitNodes(y *yaml.Node, f func(*yaml.Node)) {
	if y != nil {
		f(y)
		for _, item := range y.Content {
			visitNodes(item, f)
		}
	}
}

// setKey sets a mapping's key.
func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content[i+1] = value
			return
		}
	}
	if len(mapping.Content) == 0 {
		mapping.Style = 0
	}
	mapping.Content = append(mapping.Content, newStringNode(key), value)
}

// removeKey takes a key out of a mapping.
func removeKey(mapping *yaml.Node, key string) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		}
	}
}

// wrapInMapping turns y, in place, into a mapping that has it under a key.
func (d *Document) wrapInMapping(y *yaml.Node, key string) {
	inner := *y
	d.flags[&inner] = d.flags[y]
	*y = yaml.Node{Kind: yaml.MappingNode, Line: y.Line, Column: y.Column}
	setKey(y, key, &inner)
}

// repeatInList turns y, in place, into a list of count copies of itself.
func (d *Document) repeatInList(y *yaml.Node, count int) {
	list := yaml.Node{Kind: yaml.SequenceNode, Line: y.Line, Column: y.Column}
	for range count {
		list.Content = append(list.Content, d.cloneNode(y))
	}
	*y = list
}

func (d *Document) cloneNode(y *yaml.Node) *yaml.Node {
	c := *y
	if flag := d.flags[y]; flag != "" {
		d.flags[&c] = flag
	}
	c.Content = slices.Clone(y.Content)
	for i, item := range c.Content {
		c.Content[i] = d.cloneNode(item)
	}
	return &c
}
