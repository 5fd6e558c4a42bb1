package spec

import (
	"encoding/json/v2"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
)

// Limits on a sweep.
const (
	maxCells = 1_000_000
	maxAxes  = 100
)

// An sweepAxis of a sweep sets one key, or several together.
type sweepAxis struct {
	label  *yaml.Node // as written, for messages
	keys   []string
	values [][]*yaml.Node // by index and key
}

// readSweep reads the sweep and removes it from the document. A later override of a swept key removes that key from
// the sweep.
func (d *Document) readSweep(overrides []Override) (axes []sweepAxis) {
	sweep := d.Root().Get("sweep")
	cellBudget := maxCells
	axes = readAxes(sweep, "", &cellBudget)
	removeKey(d.tree, "sweep")
	for _, o := range slices.Backward(overrides) {
		if splitPath(o.Path)[0] == "sweep" {
			break
		}
		for i := range axes {
			axes[i].removeKey(o.Path)
		}
	}
	for i, a := range axes { // a flag's dotted key also replaces the same key that the file nests
		for _, key := range a.keys {
			for earlier := 0; earlier < i && d.flags[a.label] != ""; earlier++ {
				axes[earlier].removeKey(key)
			}
		}
	}
	axes = slices.DeleteFunc(axes, func(a sweepAxis) bool { return len(a.keys) == 0 })
	cells, seen := 1, map[string]bool{}
	for _, a := range axes {
		if cells *= len(a.values); cells > maxCells {
			sweep.Failf("has more than the limit of %d cells", maxCells)
			break
		}
		for _, key := range a.keys {
			if seen[key] {
				sweep.Failf("has the key %s twice", source.QuoteTruncated(key))
			}
			seen[key] = true
		}
	}
	return axes
}

func (a *sweepAxis) removeKey(key string) {
	if k := slices.IndexFunc(a.keys, func(own string) bool { return expandPath(own) == expandPath(key) }); k >= 0 {
		a.keys = slices.Delete(a.keys, k, k+1)
		for i := range a.values {
			a.values[i] = slices.Delete(a.values[i], k, k+1)
		}
	}
}

// readAxes reads keys that are dotted paths or nested mappings. It divides cellBudget by the length of each axis.
func readAxes(sweep Node, prefix string, cellBudget *int) (axes []sweepAxis) {
	labels, lists := sweep.Entries()
	for i, list := range lists {
		if list.IsMapping() && !list.Get("from").IsScalar() && !list.Get("to").IsScalar() {
			axes = append(axes, readAxes(list, prefix+labels[i].Text()+".", cellBudget)...)
			continue
		}
		a := sweepAxis{label: labels[i].yaml}
		for key := range strings.SplitSeq(labels[i].Text(), ",") {
			a.keys = append(a.keys, prefix+strings.TrimSpace(key))
		}
		if count, isRange := list.Get("count").ParseLiteral(); isRange && count <= maxCells && count > float64(*cellBudget) || len(axes) >= maxAxes {
			sweep.Failf("has more than the limit of %d cells or %d keys", maxCells, maxAxes)
		}
		if a.readValues(list); list.HasFailed() {
			break
		}
		axes, *cellBudget = append(axes, a), *cellBudget/len(a.values)
	}
	return axes
}

func (a *sweepAxis) readValues(list Node) {
	if list.IsMapping() {
		expandRange(list)
	}
	if !list.Require(list.IsList() && len(list.yaml.Content) > 0, "a list of values, such as [0, 0.5], or {from: 0, to: 0.9, count: 10}") {
		return
	}
	seen := map[string]bool{}
	for _, item := range list.Items() {
		values := []*yaml.Node{item.yaml}
		if len(a.keys) > 1 {
			values = slices.Clone(item.yaml.Content)
			item.Require(item.IsList() && len(values) == len(a.keys), "a list with a value for each of "+strings.Join(a.keys, ", "))
		}
		text := formatJSON(item.yaml, nil)
		if seen[text] {
			item.Failf("the value %s is given twice", source.QuoteTruncated(text))
		}
		a.values, seen[text] = append(a.values, values), true
	}
}

// expandRange turns {from, to, count, scale} into its list.
func expandRange(n Node) {
	n.AllowKeys("from", "to", "count", "scale")
	from, to, count := n.Get("from").Number(), n.Get("to").Number(), n.Get("count").Integer(2, maxCells)
	logarithmic := ReadEnum(n.GetOrDefault("scale", "linear"), "linear", "log") == "log"
	if logarithmic && (from <= 0 || to <= 0) {
		n.Failf("must be positive, on a log scale")
	}
	list := yaml.Node{Kind: yaml.SequenceNode, Line: n.yaml.Line, Column: n.yaml.Column}
	for i := 0; i < count && !n.HasFailed(); i++ {
		fraction := float64(i) / float64(count-1)
		x := float64(from*(1-fraction)) + float64(to*fraction)
		if logarithmic {
			x = from * math.Pow(to/from, fraction)
		} else if math.Abs(x) < 1e-14*math.Abs(to-from) {
			x = 0
		}
		value := &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(x, 'g', 12, 64), Line: list.Line, Column: list.Column} // 0.3, not 0.30000000000000004
		list.Content = append(list.Content, value)
	}
	*n.yaml = list
}

// decodeNode converts y to a value for [json.Marshal], with numbers normalised. A scalar that is in files is replaced
// by its entry there.
func decodeNode(y *yaml.Node, files map[scalarID]string) any {
	switch y.Kind {
	case yaml.SequenceNode:
		items := make([]any, len(y.Content))
		for i, item := range y.Content {
			items[i] = decodeNode(item, files)
		}
		return items
	case yaml.MappingNode:
		entries := map[string]any{}
		for pair := range slices.Chunk(y.Content, 2) {
			entries[pair[0].Value] = decodeNode(pair[1], files)
		}
		return entries
	}
	if name, isFile := files[getScalarID(y)]; isFile {
		return name
	} else if integer, err := strconv.ParseUint(y.Value, 10, 64); err == nil {
		return integer
	} else if x, isNumber := (Node{yaml: y}).ParseLiteral(); isNumber {
		return x
	}
	switch y.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(y.Value, "true")
	}
	return y.Value
}

// formatJSON returns a value in JSON.
func formatJSON(y *yaml.Node, files map[scalarID]string) string {
	text, err := json.Marshal(decodeNode(y, files), jsonopt.Output)
	if err != nil {
		panic(err) // every plain value has a JSON form
	}
	return string(text)
}

// scalarID identifies a scalar of the experiment by position and text, so it is the same in each cell's copy.
type scalarID struct {
	line, column int
	text         string
}

func getScalarID(y *yaml.Node) scalarID { return scalarID{y.Line, y.Column, y.Value} }
