// Package examples holds the built-in experiments. Each is one self-contained file, whose first
// line describes it.
package examples

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Example is a built-in experiment.
type Example struct {
	Name, Description, Text string
}

// List returns the examples, by name.
func List() []Example {
	entries, _ := files.ReadDir(".") // embedded files cannot fail to be read
	list := make([]Example, len(entries))
	for i, entry := range entries {
		list[i], _ = Find(strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return list
}

// Find returns the example with the given name, and whether there is one.
func Find(name string) (example Example, isFound bool) {
	data, err := files.ReadFile(name + ".yaml")
	text := string(data)
	firstLine, _, _ := strings.Cut(text, "\n")
	return Example{name, strings.TrimSpace(strings.TrimPrefix(firstLine, "#")), text}, err == nil
}
