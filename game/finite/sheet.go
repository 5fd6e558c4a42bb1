package finite

import (
	"math/big"

	"example.com/settle.git/internal/input/table"
	"example.com/settle.git/internal/memory"
)

// readSheet returns one tensor for a matrix of payoffs, two for a matrix of pairs, or one per player for a
// [profileList].
func readSheet(sheet *table.Sheet) ([]Tensor, error) {
	if list, ok := parseProfileList(sheet); ok {
		return list.buildTensors()
	}
	block, err := sheet.FindValueBlock()
	if err != nil {
		return nil, err
	}
	pairs, err := block.HasPairs()
	if err != nil {
		return nil, err
	}
	tensors := []Tensor{{
		Shape:   []int{block.Rows, block.Columns},
		Title:   block.Title,
		Players: []string{block.RowName, block.ColumnName},
		Actions: [][]string{block.RowLabels, block.ColumnLabels},
		Notices: block.Notices(),
	}}
	read := readSinglePayoff
	if pairs {
		read, tensors = table.Cell.ParsePair, append(tensors, tensors[0])
	}
	for player := range tensors {
		tensors[player].Values = memory.MakeFloats(block.Rows * block.Columns)[:0]
	}
	for row := range block.Rows {
		for column := range block.Columns {
			payoffs, exact, err := read(block.Cell(row, column))
			if err != nil {
				return nil, err
			}
			for player := range tensors {
				tensors[player].Append(payoffs[player], exact[player])
			}
		}
	}
	return tensors, nil
}

func readSinglePayoff(cell table.Cell) (payoffs [2]float64, exact [2]*big.Rat, err error) {
	if payoffs[0], exact[0], err = cell.ParseExact(); err != nil {
		if _, _, pairErr := cell.ParsePair(); pairErr == nil {
			err = cell.Errorf("this is a pair of payoffs, but an earlier cell holds one; give every cell a pair, or none, and write no comma within a number")
		}
	}
	return payoffs, exact, err
}
