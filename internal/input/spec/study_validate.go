package spec

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/sweep"
)

// Validate fully reads the cells of selectValidationCells, so that most errors are found before round 1. It returns
// the experiment of one of them, and the study as a results directory records it. The record has the defaults of the
// sections that are the same in all cells.
func (s *Study) Validate(ctx context.Context) (e settle.Experiment, record *Document, err error) {
	record, err = s.validateCells(func(d *Document) (err error) {
		e, err = d.ReadExperiment(ctx)
		return err
	})
	return e, record, err
}

// RestrictToGames removes the axes that do not change the game, with a notice. It then validates the games as
// [Study.Validate] does, and returns the record.
func (s *Study) RestrictToGames() (record *Document, err error) {
	var keptAxes []sweepAxis
	for number, a := range s.axes {
		if slices.ContainsFunc(a.keys, func(key string) bool { return sweepSetting{key: key}.affectsGame() }) {
			keptAxes = append(keptAxes, a)
			continue
		}
		s.Grid = slices.DeleteFunc(s.Grid, func(key sweep.Key) bool { return key.Axis == number })
		s.Notices = append(s.Notices, "the sweep of "+strings.Join(a.keys, ", ")+" was ignored, since it does not change the game")
	}
	if s.axes = keptAxes; keptAxes == nil {
		return nil, game.NewInputError("", "--sweep needs a sweep that changes the game, such as --set 'sweep={game.params.N: [2, 4, 8]}'")
	}
	return s.validateCells(func(*Document) error { return nil })
}

// validateCells calls readRest on each validation cell, which has been read up to its game, and returns the record.
func (s *Study) validateCells(readRest func(*Document) error) (record *Document, err error) {
	var first *Document
	files, reader := map[scalarID]inputFile{}, s.NewCellReader()
	for _, cell := range s.selectValidationCells() {
		d, err := reader.ReadCell(cell)
		if err == nil {
			err = readRest(d)
		}
		if err != nil {
			return nil, s.WrapCellError(cell, err)
		}
		for y, file := range d.files {
			files[getScalarID(y)] = file
		}
		first, s.Notices = cmp.Or(first, d), appendDistinct(s.Notices, d.Notices()...)
	}
	record = s.template.cloneExceptSection("")
	maps.Copy(record.flags, first.flags)
	varying := map[string]bool{"learner": true}
	for _, each := range s.listSettings(0) {
		varying[each.getSection()] = true
	}
	for pair := range slices.Chunk(first.tree.Content, 2) {
		if !varying[pair[0].Value] && !slices.ContainsFunc(s.listSettings(0), changesGameType) {
			setKey(record.tree, pair[0].Value, pair[1])
		}
	}
	setKey(record.tree, "sweep", s.encodeAxes(record))
	visitNodes(record.tree, func(y *yaml.Node) {
		if file, named := files[getScalarID(y)]; named {
			record.files[y] = file
		}
	})
	return record, nil
}

func changesGameType(s sweepSetting) bool { return s.key == "game" || s.key == "game.type" }

// encodeAxes returns the sweep with a line for each axis.
func (s *Study) encodeAxes(d *Document) *yaml.Node {
	all := &yaml.Node{Kind: yaml.MappingNode}
	for _, a := range s.axes {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, values := range a.values {
			item := &yaml.Node{Kind: yaml.SequenceNode, Content: values}
			if len(values) == 1 {
				item = values[0]
			}
			list.Content = append(list.Content, d.cloneNode(item))
		}
		setKey(all, strings.Join(a.keys, ", "), list)
	}
	return all
}

// selectValidationCells returns cells that together cover every non-numeric value, and the minimum and maximum of the
// numeric ones. Up to maxCombinations, it returns every combination of those values.
func (s *Study) selectValidationCells() []int {
	const maxCombinations = 64
	cells, stride := []int{0}, 1
	for _, a := range slices.Backward(s.axes) {
		selected := a.selectValidationIndices()
		others := cells
		if len(cells)*len(selected) > maxCombinations {
			others = cells[:1]
		}
		for _, position := range selected[1:] {
			for _, other := range others {
				cells = append(cells, other+position*stride)
			}
		}
		stride *= len(a.values)
	}
	slices.Sort(cells)
	return cells
}

// selectValidationIndices returns, in ascending order, 0 and the indices of the non-numeric and the extreme values.
func (a sweepAxis) selectValidationIndices() []int {
	positions := []int{0}
	for k := range a.keys {
		var numbered []int
		numbers := make([]float64, len(a.values))
		for i, values := range a.values {
			var isNumber bool
			if numbers[i], isNumber = (Node{yaml: values[k]}).ParseLiteral(); isNumber {
				numbered = append(numbered, i)
			} else {
				positions = append(positions, i)
			}
		}
		if byNumber := func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) }; numbered != nil {
			positions = append(positions, slices.MinFunc(numbered, byNumber), slices.MaxFunc(numbered, byNumber))
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
