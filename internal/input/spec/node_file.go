package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/table"
)

// ReadFile returns the name and contents of the file that the node names, relative to the experiment.
// A block of several lines is itself the contents.
func (n Node) ReadFile() (name string, data []byte) {
	if !n.Require(n.IsScalar(), "the name of a file") || n.HasFailed() {
		return "", nil
	}
	if n.doc.files == nil {
		n.Failf("cannot come from a file here; give the values inline")
		return "", nil
	}
	if name = n.yaml.Value; strings.Contains(name, "\n") {
		// Blank lines in front make the text's line numbers those of the experiment.
		return n.GetPositionAt(0).File, append([]byte(strings.Repeat("\n", n.yaml.Line)), name...)
	}
	var checksums []string
	if n.doc.flags[n.yaml] == "" {
		if filepath.IsAbs(name) { // as every recorded path is
			checksums = n.doc.checksums.findByPath(name)
		} else {
			name = filepath.Join(n.doc.directory, name)
		}
	}
	file, data, err := n.doc.readDataFile(name, checksums)
	if err != nil {
		n.Failf("%w", err)
		return "", nil
	}
	n.doc.files[n.yaml] = file
	return file.path, data
}

// ReadYAMLFile returns the top-level mapping of the YAML file that the node names. The result belongs to a document
// of its own, whose error the caller must pass to [Node.RecordError].
func (n Node) ReadYAMLFile() Node {
	name, data := n.ReadFile()
	d := &Document{Catalog: n.doc.Catalog, file: name, flags: map[*yaml.Node]string{}, cache: &gameCache{}, err: n.Err()}
	if d.err == nil {
		d.tree, d.err = d.parseFile(data)
	}
	if d.err != nil {
		d.tree = nil
	} else if !d.Root().IsMapping() {
		d.err = d.Root().GetPositionAt(0).Errorf("%s must name a file with a mapping of keys to values", n.displayPath())
	}
	return Node{doc: d, yaml: d.tree, path: n.path[:max(strings.LastIndex(n.path, "."), 0)]}
}

// ParseFile reads the file that a node names.
func ParseFile[T any](n Node, read func(name string, data []byte) (T, error)) (result T) {
	if name, data := n.ReadFile(); !n.HasFailed() {
		var err error
		result, err = read(name, data)
		n.RecordError(err)
	}
	return result
}

// ParseFileWithNotices is [ParseFile] for a reader that also returns notices.
func ParseFileWithNotices[T any](n Node, read func(name string, data []byte) (T, []string, error)) T {
	return ParseFile(n, func(name string, data []byte) (T, error) {
		result, notices, err := read(name, data)
		n.AddNotices(notices)
		return result, err
	})
}

// ParseSheet reads the table that a node names.
func ParseSheet[T any](n Node, read func(*table.Sheet) (T, error)) (result T) {
	if sheet := ParseFile(n, table.Parse); !n.HasFailed() {
		var err error
		result, err = read(sheet)
		n.RecordError(err)
	}
	return result
}

// ReadRows returns rows of numbers: from a list of lists, a list of numbers, or a file.
func (n Node) ReadRows() [][]float64 {
	return n.readRecords(table.ByName, func(m *table.Matrix) error { return m.AlignRows(nil) })
}

// ReadRowsWith is [Node.ReadRows] with read as the parser of a file.
func (n Node) ReadRowsWith(read func(*table.Sheet) (*table.Matrix, error)) (rows [][]float64) {
	if n.IsList() {
		for _, item := range n.Items() {
			rows = append(rows, item.Numbers())
		}
	} else if m := ParseSheet(n, read); !n.HasFailed() {
		rows = slices.Collect(slices.Chunk(m.Values, m.Columns))
		n.AddNotices(m.Notices())
	}
	return rows
}

// SetSiblingFile sets a mapping's key to a path that is resolved against the same directory as the file
// that sibling names.
func (n Node) SetSiblingFile(key, path string, sibling Node) {
	setKey(n.yaml, key, newStringNode(path))
	n.doc.flags[n.Get(key).yaml] = n.doc.flags[sibling.yaml]
}
