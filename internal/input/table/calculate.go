package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/efp"
	"github.com/xuri/excelize/v2"
)

// The functions that are calculated. The library has many more, but not all follow Excel in every case.
var (
	rangeFunctions  = []string{"SUM", "AVERAGE", "MIN", "MAX", "PRODUCT", "SUMPRODUCT", "COUNT"}
	scalarFunctions = []string{"ABS", "SQRT", "EXP", "LN", "POWER", "ROUND", "IF", "PI"}
)

// maxReferencedCells bounds the time that calculation takes to a few seconds.
const maxReferencedCells = 1 << 20

// A calculator computes the formulas whose values a workbook does not store. The library treats a circular
// reference, and an error in a referenced cell, as an empty cell; so references are calculated here first.
type calculator struct {
	*excelize.File
	results        map[[2]string]*calculation // by worksheet and cell
	referenceCount int
}

type calculation struct {
	value string
	err   error
}

// calculateCell returns the value of a cell with a formula.
func (c *calculator) calculateCell(sheetName, cell, formula string) (string, error) {
	result := c.results[[2]string{sheetName, cell}]
	if result == nil {
		result = &calculation{err: errors.New("it has a circular reference")} // until it is known
		c.results[[2]string{sheetName, cell}] = result
		if result.err = c.calculateReferences(sheetName, formula); result.err == nil {
			result.value, result.err = c.CalcCellValue(sheetName, cell, excelize.Options{RawCellValue: true})
		}
	}
	return result.value, result.err
}

// calculateReferences calculates the cells that a formula refers to, and rejects what is not supported.
func (c *calculator) calculateReferences(sheetName, formula string) error {
	parser := efp.ExcelParser()
	tokens := parser.Parse(formula)
	var calls []string // the enclosing functions
	for i, token := range tokens {
		switch name := strings.ToUpper(token.TValue); {
		case token.TType == efp.TokenTypeFunction && token.TSubType == efp.TokenSubTypeStart:
			if calls = append(calls, name); !slices.Contains(rangeFunctions, name) && !slices.Contains(scalarFunctions, name) {
				return fmt.Errorf("the function %.40s is not supported", name)
			}
		case token.TType == efp.TokenTypeFunction && len(calls) > 0:
			calls = calls[:len(calls)-1]
		case token.TSubType == efp.TokenSubTypeRange:
			isArgument := len(calls) > 0 && slices.Contains(rangeFunctions, calls[len(calls)-1]) &&
				i+1 < len(tokens) && isArgumentBoundary(tokens[i-1]) && isArgumentBoundary(tokens[i+1])
			if strings.Contains(name, ":") && !isArgument {
				return errors.New("array formulas are not supported")
			}
			if err := c.calculateRange(sheetName, token.TValue); err != nil {
				return err
			}
		}
	}
	return nil
}

func isArgumentBoundary(token efp.Token) bool {
	return token.TType == efp.TokenTypeFunction || token.TType == efp.TokenTypeArgument
}

// calculateRange calculates the formulas in a reference such as B2, $A$1:$A$9 or Costs!B2.
func (c *calculator) calculateRange(sheetName, reference string) error {
	cells := reference
	if before, after, found := strings.CutLast(reference, "!"); found {
		sheetName, cells = strings.Trim(before, "'"), after
	}
	corners := strings.Split(strings.ReplaceAll(cells, "$", ""), ":")
	area, err := parseRange(corners[0], corners[len(corners)-1])
	if err != nil || len(corners) > 2 || area.lastLine < area.firstLine || area.lastColumn < area.firstColumn {
		return fmt.Errorf("the reference %.40s is not supported", reference)
	}
	if c.referenceCount += (area.lastLine - area.firstLine + 1) * (area.lastColumn - area.firstColumn + 1); c.referenceCount > maxReferencedCells {
		return fmt.Errorf("the formulas refer to more than the limit of %d cells", maxReferencedCells)
	}
	for line := area.firstLine; line <= area.lastLine; line++ {
		for column := area.firstColumn; column <= area.lastColumn; column++ {
			cell, _ := excelize.CoordinatesToCellName(column+1, line)
			formula, err := c.GetCellFormula(sheetName, cell)
			if err == nil && formula != "" {
				_, err = c.calculateCell(sheetName, cell, formula)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
