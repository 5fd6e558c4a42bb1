package spec

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// ComputeFingerprint returns a hash of all that decides how a replicate is played: the experiment with the
// defaults that have been read, and the contents of its data files. It does not depend on the number
// of replicates, the sweep, or the paths of the files.
func (d *Document) ComputeFingerprint() string {
	hash := sha256.New()
	for _, pair := range sortMappingEntries(d.tree) {
		switch key := pair[0].Value; key {
		case "replicates", "sweep":
		case "game":
			if d.cache.gameDigest == nil {
				gameHash := sha256.New()
				for _, node := range slices.Concat(sortMappingEntries(pair[1])...) {
					d.hashNode(gameHash, node, true)
				}
				d.cache.gameDigest = gameHash.Sum(nil)
			}
			hash.Write(d.cache.gameDigest)
		default:
			fmt.Fprintf(hash, "%q", key)
			d.hashNode(hash, pair[1], false)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func sortMappingEntries(mapping *yaml.Node) [][]*yaml.Node {
	return slices.SortedFunc(slices.Chunk(mapping.Content, 2), func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
}

// hashNode writes an unambiguous encoding of y. The order of keys counts if isOrdered: within a game
// it is the order of players, actions or states, and within a learner that of its assignments.
func (d *Document) hashNode(w io.Writer, y *yaml.Node, isOrdered bool) {
	children := y.Content
	if y.Kind == yaml.MappingNode && !isOrdered {
		children = slices.Concat(sortMappingEntries(y)...)
	}
	if file, isFile := d.files[y]; isFile {
		fmt.Fprintf(w, "file %s;", file.digest)
	} else if y.Kind == yaml.ScalarNode {
		fmt.Fprintf(w, "%#v;", normalizeScalar(y))
	} else {
		fmt.Fprintf(w, "node %d %d;", y.Kind, len(children))
	}
	for i, child := range children {
		d.hashNode(w, child, isOrdered || y.Kind == yaml.MappingNode && i%2 == 1 && isAssignmentBlock(y, children[i-1].Value))
	}
}

// normalizeScalar returns equal values for two spellings of a number, such as 0.5 and 0.50, or of null.
// It does not use tags, which [yaml.Dump] removes from the nodes that it writes.
func normalizeScalar(y *yaml.Node) any {
	if y.Style&^yaml.FlowStyle == 0 {
		if _, isNumber := (Node{yaml: y}).ParseLiteral(); isNumber {
			return struct{ number string }{formatJSON(y, nil)}
		} else if slices.Contains([]string{"", "~", "null"}, y.Value) {
			return nil
		}
	}
	return y.Value
}
