package spec

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/numeric/sweep"
)

// Study is an experiment with its sweep. Without one, its grid has no keys.
type Study struct {
	Name    string
	Grid    sweep.Grid
	Figures Figures
	// Notices has those of the cells that [Study.Validate] has read.
	Notices  []string
	template *Document // with the overrides applied, and no defaults
	axes     []sweepAxis
}

// Open parses the same inputs as [Catalog.Load], but reads only the sweep and the figures.
func (c *Catalog) Open(input string, overrides []Override) (*Study, error) {
	d, err := c.openDocument(input, overrides)
	if err != nil {
		return nil, err
	}
	s := &Study{Name: d.Name, template: d, axes: d.readSweep(overrides), Figures: d.extractFigures()}
	for number, a := range s.axes {
		for k, key := range a.keys {
			values := make([]jsontext.Value, len(a.values))
			for i := range values {
				values[i] = jsontext.Value(formatJSON(a.values[i][k], nil))
			}
			if key == "learner" {
				labelLearnersByName(values, a, k)
			}
			s.Grid = append(s.Grid, sweep.Key{Path: key, Axis: number, Values: values})
		}
	}
	return s, d.LocateError(d.err)
}

// ReadWithoutSweep reads the game of the experiment without its sweep. The study must not be used afterwards.
func (s *Study) ReadWithoutSweep() (*Document, error) {
	return s.template, s.template.readSectionsUpToGame()
}

// A sweepSetting is a swept key with one of its values.
type sweepSetting struct {
	key          string
	label, value *yaml.Node
}

func (s sweepSetting) getSection() string { return splitPath(s.key)[0] }

// affectsGame reports whether the game must be read again when the setting changes.
func (s sweepSetting) affectsGame() bool { return s.getSection() == "game" || s.getSection() == "seed" }

// listSettings returns a cell's settings in the order that they apply: a learner before its step.
func (s *Study) listSettings(cell int) (settings []sweepSetting) {
	for _, a := range s.axes {
		for k, key := range a.keys {
			settings = append(settings, sweepSetting{key, a.label, a.values[s.Grid.ValueIndex(cell, len(settings))][k]})
		}
	}
	slices.SortFunc(settings, func(a, b sweepSetting) int { return cmp.Compare(a.key, b.key) })
	return settings
}

// WrapCellError appends the cell's swept keys and values to err.
func (s *Study) WrapCellError(cell int, err error) error {
	if err == nil || len(s.axes) == 0 {
		return err
	}
	var parts []string
	for _, each := range s.listSettings(cell) {
		parts = append(parts, fmt.Sprintf("%s = %.60s", each.key, formatJSON(each.value, nil)))
	}
	return fmt.Errorf("%w\nThis is in the cell of the sweep with %s", err, strings.Join(parts, ", "))
}

// FormatCellIdentity returns a text that identifies a cell within the study, and is stable when values are added to
// the sweep. A file is identified by its checksum.
func (s *Study) FormatCellIdentity(cell int, d *Document) string {
	sums := map[scalarID]string{}
	for y, file := range d.files {
		sums[getScalarID(y)] = file.sum
	}
	var text strings.Builder
	for _, each := range s.listSettings(cell) {
		fmt.Fprintf(&text, "%s=%s\n", each.key, formatJSON(each.value, sums))
	}
	return text.String()
}

// CellReader reads the cells of a study, for one goroutine. Cells with the same game share it.
type CellReader struct {
	study *Study
	games map[string]*Document // by the settings that affect the game
}

// NewCellReader returns a new reader.
func (s *Study) NewCellReader() *CellReader { return &CellReader{s, map[string]*Document{}} }

// ReadCell reads a cell up to and including its game. The document is valid until the next call.
func (r *CellReader) ReadCell(cell int) (*Document, error) {
	const maxCachedGames, maxCachedSize = 32, 1 << 16
	settings := r.study.listSettings(cell)
	gameSettings := slices.DeleteFunc(slices.Clone(settings), func(s sweepSetting) bool { return !s.affectsGame() })
	var name string
	for _, s := range gameSettings {
		name += fmt.Sprintf("%p", s.value)
	}
	base := r.games[name]
	if base == nil || base.cache.formulasAdded {
		base = r.study.template.cloneExceptSection("")
		base.cache = &gameCache{}
		if base.applySettings(gameSettings); base.readSectionsUpToGame() != nil {
			return nil, base.LocateError(base.err)
		}
		base.cache.formulasAdded = false
		if len(r.games) >= maxCachedGames || base.estimateSize() > maxCachedSize || len(gameSettings) == len(settings) {
			clear(r.games)
		}
		r.games[name] = base
	}
	d := base.cloneExceptSection("game")
	d.applySettings(slices.DeleteFunc(settings, sweepSetting.affectsGame))
	d.Root().AllowKeys(experimentKeys...)
	d.checkAddedParams()
	return d, d.LocateError(d.err)
}

func (d *Document) applySettings(settings []sweepSetting) {
	for _, s := range settings {
		d.setPath(s.key, d.cloneNode(s.value), Node{doc: d, yaml: s.label})
	}
}

// cloneExceptSection returns a deep copy of the document, except that the top-level section named shared is not copied.
func (d *Document) cloneExceptSection(shared string) *Document {
	f := *d
	f.flags, f.files = maps.Clone(d.flags), maps.Clone(d.files)
	f.tree = &yaml.Node{Kind: yaml.MappingNode, Line: d.tree.Line, Column: d.tree.Column, Content: slices.Clone(d.tree.Content)}
	for pair := range slices.Chunk(f.tree.Content, 2) {
		if pair[0].Value != shared {
			pair[1] = f.cloneNode(pair[1])
		}
	}
	return &f
}
