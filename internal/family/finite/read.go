package finite

import (
	"math/big"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

func detectPayoffFile(path string) map[string]string {
	if slices.Contains([]string{".nfg", ".csv", ".tsv", ".xlsx", ".xlsm", ".npy"}, source.Extension(path)) {
		return map[string]string{"file": path}
	}
	return nil
}

func readGame(section spec.Node) game.Game {
	var t *finite.Table
	var random *finite.Random
	switch file, payoffs := section.Get("file"), section.Get("payoffs"); {
	case file.IsSet() == payoffs.IsSet():
		section.Failf("a finite game needs either file or payoffs")
	case file.IsSet() && section.Document().IsGameFile:
		t = spec.ParseFile(file, func(name string, data []byte) (*finite.Table, error) {
			return readStandaloneTable(section.Document().Catalog, name, data)
		})
	case file.IsSet():
		t = spec.ParseFile(file, finite.Read)
	case payoffs.IsMapping():
		if t, random = readRandomPayoffs(payoffs); random != nil && section.Get("metrics").IsSet() {
			section.Get("metrics").Failf("need one table for all the replicates; set payoffs.every to once, or compute them from profiles.npy")
		}
	default:
		t = readPayoffs(payoffs)
	}
	players, actions := spec.ReadTexts(section.Get("players")), section.Get("actions")
	if section.HasFailed() {
		return nil
	}
	if title := section.Get("title"); title.IsSet() {
		t.Title = title.Text()
	}
	section.AddNotices(t.Notices)
	actionNames := readActionNames(actions, len(t.Players))
	rejectReorderedLabels(section.Get("players"), players, t.Players)
	for player, labels := range actionNames[:min(len(actionNames), len(t.Actions))] {
		rejectReorderedLabels(actions, labels, t.Actions[player])
	}
	if !section.RecordError(spec.PrefixErrorKey(t.SetNames(players, actionNames))) {
		return nil
	}
	if t.Metrics = readTableMetrics(section, t); random != nil {
		return random
	}
	return t
}

// rejectReorderedLabels records an error if given is a permutation of a file's labels, since names replace labels by
// position. The default numeric labels may be replaced in any order.
func rejectReorderedLabels(n spec.Node, given, labels []string) {
	if table.IsReordered(given, labels) && labels[0] != "1" && labels[0] != "player 1" {
		n.Failf("these are the file's labels (%s) in another order; keep the file's order, or delete the key", source.FormatList(labels))
	}
}

// readActionNames reads a list of names for each player, or one list for all.
func readActionNames(n spec.Node, players int) (names [][]string) {
	items := n.Items()
	if len(items) > 0 && !items[0].IsList() {
		return slices.Repeat([][]string{spec.ReadTexts(n)}, players)
	}
	for _, item := range items {
		names = append(names, spec.ReadTexts(item))
	}
	return names
}

func readPayoffs(n spec.Node) *finite.Table {
	if !n.IsList() {
		return spec.ParseFile(n, finite.Read)
	}
	var tensors []finite.Tensor
	if items := n.Items(); slices.ContainsFunc(items, isFile) {
		for _, item := range items {
			if item.IsList() {
				tensors = append(tensors, readTensor(item))
			} else {
				tensors = append(tensors, spec.ParseFile(item, finite.ReadTensor))
			}
		}
	} else {
		tensors = []finite.Tensor{readTensor(n)}
	}
	if n.HasFailed() {
		return nil
	}
	t, err := finite.FromTensors(tensors)
	n.RecordError(spec.PrefixErrorKey(err))
	return t
}

func isFile(n spec.Node) bool {
	_, isNumber := n.ParseLiteral()
	return n.IsScalar() && !isNumber
}

// readTensor reads a nested list, whose first entries set its shape.
func readTensor(n spec.Node) (t finite.Tensor) {
	for first := n; first.IsList(); first = first.Items()[0] {
		if first.Len() == 0 {
			first.Failf("is empty")
			return t
		}
		t.Shape = append(t.Shape, first.Len())
	}
	var appendEntries func(n spec.Node, shape []int)
	appendEntries = func(n spec.Node, shape []int) {
		switch {
		case n.HasFailed():
		case len(shape) == 0:
			t.Append(readExactNumber(n))
		case !n.IsList() || n.Len() != shape[0]:
			n.Failf("must be a list of %d, like the first at this depth", shape[0])
		default:
			for _, item := range n.Items() {
				appendEntries(item, shape[1:])
			}
		}
	}
	appendEntries(n, t.Shape)
	return t
}

// readExactNumber is [spec.Node.Number] that also returns a fraction or a long decimal as an exact rational.
func readExactNumber(n spec.Node) (float64, *big.Rat) {
	if n.IsScalar() {
		if x, exact, err := numeral.Parse(strings.ReplaceAll(n.Text(), " / ", "/")); err == nil {
			return x, exact
		}
	}
	return n.Number(), nil
}

// readStandaloneTable reads a payoff table that is the whole input. If a family recognises the file as one of its own
// tables, it returns that family's error message.
func readStandaloneTable(catalog *spec.Catalog, name string, data []byte) (*finite.Table, error) {
	const maxAmbiguousBytes = 1 << 16 // a larger file that parses as payoffs is taken to be payoffs
	t, err := finite.Read(name, data)
	if extension := source.Extension(name); extension == ".nfg" || extension == ".npy" || err == nil && len(data) > maxAmbiguousBytes {
		return t, err
	}
	for _, family := range catalog.Families {
		if family.ExplainTable == nil {
			continue
		}
		if message := family.ExplainTable(name, data, err == nil); message != "" {
			return nil, source.Position{File: name}.Errorf("%s", message)
		}
	}
	return t, err
}
