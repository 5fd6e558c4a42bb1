package table

import "example.com/settle.git/internal/memory"

// Matrix is a block of numbers.
type Matrix struct {
	*Block
	Values []float64 // row by row

	indexing indexing
}

// ReadMatrix reads the sheet as a block of finite numbers, which may have a title and labels.
func (s *Sheet) ReadMatrix() (*Matrix, error) {
	block, err := s.FindValueBlock()
	if err != nil {
		return nil, err
	}
	return block.parseMatrix()
}

func (b *Block) parseMatrix() (*Matrix, error) {
	values := memory.MakeFloats(b.Rows * b.Columns)[:0]
	for row := range b.Rows {
		for column := range b.Columns {
			x, err := b.Cell(row, column).ParseNumber()
			if err != nil {
				return nil, err
			}
			values = append(values, x)
		}
	}
	return &Matrix{Block: b, Values: values}, nil
}
