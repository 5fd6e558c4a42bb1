package spec

import (
	"os"
	"path/filepath"
	"sync"

	"example.com/settle.git/examples"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

// readStdin reads standard input once, however often the experiment is loaded.
var readStdin = sync.OnceValues(func() ([]byte, error) { return source.ReadFrom(os.Stdin, "standard input") })

// ReplaceStandardInput makes data the content of the input "-". It must not be called while an experiment is being read.
func ReplaceStandardInput(data []byte) {
	readStdin = func() ([]byte, error) { return data, nil }
}

func (d *Document) readInput(input string) (err error) {
	if input == "-" {
		data, err := readStdin()
		if d.Name, d.file = "experiment", "experiment"; err == nil {
			d.tree, err = d.parseFile(data)
		}
		return err
	}
	if d.detectGameFile(input) {
		return nil
	}
	if info, err := os.Stat(input); (err != nil || info.IsDir()) && filepath.Base(input) == input && filepath.Ext(input) == "" {
		if example, isFound := examples.Find(input); isFound {
			d.tree, err = d.parseText(example.Text)
			return err
		}
		var known []string
		for _, example := range examples.List() {
			known = append(known, example.Name)
		}
		return game.NewInputError("", "%s is neither a file nor an example%s", source.QuoteTruncated(input), source.FormatSuggestion(input, known))
	}
	data, err := source.Read(input)
	if err == nil {
		d.directory = filepath.Dir(input)
		d.tree, err = d.parseFile(data)
	}
	return err
}

// detectGameFile builds the game section for a path that a family recognises, and reports whether one did.
func (d *Document) detectGameFile(path string) bool {
	for _, family := range d.Catalog.Families {
		if family.DetectFile == nil {
			continue
		}
		if values := family.DetectFile(path); values != nil {
			d.tree, d.IsGameFile = mustParse("game: {}"), true
			section := d.Root().Get("game").yaml
			setKey(section, "type", newStringNode(family.Name))
			for _, key := range listSortedKeys(values) {
				setKey(section, key, newStringNode(values[key]))
			}
			return true
		}
	}
	return false
}
