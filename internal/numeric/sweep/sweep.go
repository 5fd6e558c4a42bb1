// Package sweep indexes the cells of a parameter sweep.
package sweep

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
)

// Key is a swept key with its values in JSON. Keys that change together are on the same axis.
type Key struct {
	Path   string           `json:"key"`
	Axis   int              `json:"axis"`
	Values []jsontext.Value `json:"values"`
}

// Label formats Values[index] for a table: a string without its quotes, and any other value as JSON.
func (k Key) Label(index int) string {
	var text string
	if value := k.Values[index]; value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// Grid has a cell for each combination of indices on its axes, with the last varying fastest. A grid
// of no keys has one cell.
type Grid []Key

// CellCount returns the number of cells.
func (g Grid) CellCount() int {
	if len(g) == 0 {
		return 1
	}
	return g.Stride(0) * len(g[0].Values)
}

// Stride returns the difference in cell index between consecutive values of key.
func (g Grid) Stride(key int) int {
	stride := 1
	for i := key + 1; i < len(g); i++ {
		if g[i].Axis != g[i-1].Axis {
			stride *= len(g[i].Values)
		}
	}
	return stride
}

// ValueIndex returns the index of the value that key has in cell.
func (g Grid) ValueIndex(cell, key int) int { return cell / g.Stride(key) % len(g[key].Values) }

// Paths returns the path of each key.
func (g Grid) Paths() []string {
	paths := make([]string, len(g))
	for i, k := range g {
		paths[i] = k.Path
	}
	return paths
}

// Labels returns the label of each key's value in cell.
func (g Grid) Labels(cell int) []string {
	labels := make([]string, len(g))
	for i, k := range g {
		labels[i] = k.Label(g.ValueIndex(cell, i))
	}
	return labels
}

// FindKey returns the index of the key for the first of paths that is swept, or -1.
func (g Grid) FindKey(paths ...string) int {
	for _, path := range paths {
		if i := slices.Index(g.Paths(), path); i >= 0 {
			return i
		}
	}
	return -1
}
