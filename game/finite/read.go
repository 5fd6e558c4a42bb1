package finite

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// Read parses data, the contents of the file name: Gambit's .nfg, NumPy's .npy (see [FromTensors]), or a
// spreadsheet. A spreadsheet has a payoff pair in each cell, the row player's payoff of a zero-sum game in each
// cell, or a row for each profile.
func Read(name string, data []byte) (*Table, error) {
	if isNFG(name, data) {
		return readNFG(name, data)
	}
	tensors, err := readTensors(name, data)
	if err != nil {
		return nil, err
	}
	t, err := FromTensors(tensors)
	return t, addFileNameToError(name, err)
}

// ReadTensor returns one player's payoffs from the contents of a .npy file or a spreadsheet.
func ReadTensor(name string, data []byte) (Tensor, error) {
	if !isNFG(name, data) {
		tensors, err := readTensors(name, data)
		if err != nil {
			return Tensor{}, err
		}
		if len(tensors) == 1 {
			return tensors[0], nil
		}
	}
	return Tensor{}, source.Position{File: name}.Errorf("this is a complete game, not one player's payoffs; give it as the game's file")
}

func hasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}

func isNFG(name string, data []byte) bool {
	return hasExtension(name, ".nfg") || bytes.HasPrefix(bytes.TrimSpace(data), []byte("NFG 1"))
}

func readTensors(name string, data []byte) ([]Tensor, error) {
	if hasExtension(name, ".npy") {
		tensor, err := readNPY(data)
		return []Tensor{tensor}, addFileNameToError(name, err)
	}
	sheet, err := table.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return readSheet(sheet)
}

// addFileNameToError reports err against the file name instead of an experiment key. It returns nil if err is nil.
func addFileNameToError(name string, err error) error {
	if err == nil {
		return nil
	}
	if invalid, ok := errors.AsType[*game.InputError](err); ok {
		err = invalid.Cause
	}
	return source.Position{File: name}.Errorf("%w", err)
}
