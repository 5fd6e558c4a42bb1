// Package spec parses experiment files into Go values. It has the part that is common to all families and
// learners, which a [Catalog] supplies.
package spec

import (
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
)

// Document is a parsed experiment. Every error that it returns is a [game.InputError], unless it comes from a solver.
type Document struct {
	Catalog *Catalog
	Name    string
	Game    game.Game
	Seed    uint64
	// Formulas has the parameters that numbers in the document may use. A family's reader may replace it.
	Formulas *formula.Game
	// LearnerChoice has the recommended learner and the reason, if [Document.ReadExperiment] had to select one.
	LearnerChoice string
	// IsChoiceRevised is true if LearnerChoice follows a rule that the release of format 1 did not have.
	IsChoiceRevised bool
	// Format1 is set before [Document.ReadExperiment] to continue work that is stored in format 1.
	Format1 *Format1Defaults

	file, directory string
	lines           []string
	IsGameFile      bool // the input is a game file, with no experiment
	tree            *yaml.Node
	flags           map[*yaml.Node]string    // the flag that a node came from
	files           map[*yaml.Node]inputFile // the data file that a node names; nil if none may be read
	checksums       recordedChecksums        // that the files must have
	cache           *gameCache
	efficiencyMode  string // auto, always or never
	addedParams     []addedParam
	currentGroup    *int // the group whose entry of a list, such as that of learners, is being read, or nil
	err             error

	// runeLine caches the line runeLineNumber while the text is parsed, if that has a "!". JSON is one long line.
	runeLine       []rune
	runeLineNumber int

	noticeSources []func() []string
	playerTables  map[string]playerTable // by group name
	labelledFiles []labelledFile
}

// Load reads an experiment file, a standalone game file or a built-in example, up to and including its game. It
// ignores the sweep.
func (c *Catalog) Load(input string, overrides []Override) (*Document, error) {
	study, err := c.Open(input, overrides)
	if err != nil {
		return nil, err
	}
	return study.ReadWithoutSweep()
}

func (c *Catalog) openDocument(input string, overrides []Override) (*Document, error) {
	d, err := newEmptyDocument(input)
	if err != nil {
		return nil, err
	}
	d.Catalog, d.Name = c, strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
	if err := d.readInput(input); err != nil {
		return nil, err
	}
	d.checksums = parseChecksums(d.lines)
	root := d.Root()
	if !root.IsMapping() {
		return nil, root.GetPositionAt(0).Errorf("an experiment is a mapping with the key game; `settle examples cournot` prints one to start from")
	}
	for _, o := range overrides {
		d.applyOverride(o)
	}
	root.AllowKeys(experimentKeys...)
	d.checkAddedParams()
	return d, d.LocateError(d.err)
}

// newEmptyDocument returns a document without a tree, whose errors name file.
func newEmptyDocument(file string) (d *Document, err error) {
	d = &Document{file: file, flags: map[*yaml.Node]string{}, files: map[*yaml.Node]inputFile{}, cache: &gameCache{}}
	d.Formulas, err = formula.New(formula.Spec{})
	return d, err
}

func (d *Document) readSectionsUpToGame() error {
	root := d.Root()
	d.checkAddedParams()
	var err error
	if d.Formulas, err = formula.New(formula.Spec{}); root.RecordError(err) {
		d.readSeed(root.GetOrDefault("seed", "1"))
		d.readEfficiencySetting()
		d.readGame(root.Get("game"))
	}
	return d.LocateError(d.err)
}

// Root returns the document's top-level mapping.
func (d *Document) Root() Node { return Node{doc: d, yaml: d.tree} }

func (d *Document) readSeed(n Node) {
	var err error
	if d.Seed, err = strconv.ParseUint(n.Text(), 10, 64); err != nil {
		d.Seed = uint64(n.Integer(0, 1<<53))
	}
}

func (d *Document) readGame(section Node) {
	if !section.Require(section.IsMapping(), "a mapping with a type, such as formula") {
		return
	}
	family := d.Catalog.findFamily(ReadEnum(section.GetOrDefault("type", DefaultFamily), d.Catalog.listFamilyNames()...))
	if section.AllowKeys(AppendKeyNames([]string{"type"}, family.Keys)...); !section.HasFailed() {
		d.Game = family.Read(section)
	}
}

// InputName returns the path or the name that the experiment was opened by.
func (d *Document) InputName() string { return d.file }

// estimateSize returns a rough measure of the game's memory use: its action entries plus the bytes of its files.
func (d *Document) estimateSize() int {
	_, size := game.CountPlayersAndEntries(d.Game.Groups())
	for _, file := range d.files {
		size += file.size
	}
	return size
}
