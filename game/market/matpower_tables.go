package market

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/tape"
)

// A tableSchema says what a table of a MATPOWER case must hold.
type tableSchema struct {
	name          string
	minWidth      int
	finiteColumns []int
	isOptional    bool
}

var tableSchemas = []tableSchema{
	{name: "baseMVA", minWidth: 1, finiteColumns: []int{1}},
	{name: "bus", minWidth: busShunt, finiteColumns: []int{busID, busType, busLoad, busShunt}},
	{name: "gen", minWidth: genMinOutput, finiteColumns: []int{genStatus}},
	{name: "branch", minWidth: branchState, finiteColumns: []int{branchReactance, branchTap, branchShift, branchState}},
	{name: "gencost", minWidth: costCount},
	{name: "dcline", minWidth: dcLossFactor, finiteColumns: []int{dcStatus, dcFixedLoss, dcLossFactor}, isOptional: true},
	{name: "dclinecost", minWidth: costCount, isOptional: true},
}

// findStruct sets the prefix of the struct that holds the case: the one that the function returns or,
// in a script, mpc or the only struct with a bus table. Version 1 has separate variables and no prefix.
func (c *caseReader) findStruct() error {
	if len(c.outputs) > 1 {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(c.structs)), func(name string) bool { return c.matrices[name+".bus"] == nil })
	switch name := cmp.Or(strings.Join(c.outputs, ""), "mpc"); {
	case c.structs[name]:
		c.prefix = name + "."
	case len(candidates) == 1:
		c.prefix = candidates[0] + "."
	case len(candidates) > 1:
		return source.Position{File: c.file}.Errorf("the structs %s each hold a case, and none is named %s", strings.Join(candidates, ", "), name)
	}
	return nil
}

// resolveVariable returns the full name of the variable that holds a table.
func (c *caseReader) resolveVariable(table string) string {
	version1Outputs := []string{"baseMVA", "bus", "gen", "branch", "areas", "gencost"}
	if index := slices.Index(version1Outputs, table); len(c.outputs) == len(version1Outputs) && index >= 0 {
		return c.outputs[index]
	}
	return c.prefix + table
}

// findAssignment returns the line at which a table is assigned.
func (c *caseReader) findAssignment(table string) int {
	return c.assignmentLines[c.resolveVariable(table)]
}

// isVersion1 follows MATPOWER's loadcase: a case is of version 1 if it says so, if it has no struct, or
// if it names no version and its gen table is too narrow for version 2.
func (c *caseReader) isVersion1() bool {
	const version2GenWidth = 21
	if c.prefix == "" {
		return true
	}
	if version, isText := c.texts[c.prefix+"version"]; isText {
		return version == "1"
	}
	if version := c.matrices[c.prefix+"version"]; len(version) > 0 {
		return version[0].getColumn(1) == 1
	}
	return len(c.tables["gen"][0].values) < version2GenWidth
}

// loadTables selects the case's tables among the script's variables, and validates their shapes.
func (c *caseReader) loadTables() error {
	for _, schema := range tableSchemas {
		rows, given := c.matrices[c.resolveVariable(schema.name)]
		if !schema.isOptional && (!given || len(rows) == 0 && schema.name != "branch") {
			return source.Position{File: c.file}.Errorf("there is no %s%s; a market needs a MATPOWER case with baseMVA, bus, gen, branch and gencost", cmp.Or(c.prefix, "mpc."), schema.name)
		}
		if err := c.checkTable(schema, rows); err != nil {
			return err
		}
		c.tables[schema.name] = rows
	}
	for _, extension := range []string{"A", "N"} {
		if len(c.matrices[c.resolveVariable(extension)]) > 0 {
			return c.errorf(c.findAssignment(extension), "a case's own constraints and costs (mpc.A, mpc.N) are not supported")
		}
	}
	if base := c.tables["baseMVA"]; len(base) > 1 || len(base[0].values) > 1 || base[0].getColumn(1) <= 0 {
		return c.errorf(base[0].line, "baseMVA must be one positive number")
	}
	return nil
}

func (c *caseReader) checkTable(schema tableSchema, rows []row) error {
	if err := c.checkRectangular(schema.name, rows); err != nil {
		return err
	}
	for _, r := range rows {
		if len(r.values) < schema.minWidth {
			return c.errorf(r.line, "a row of %s needs at least %d columns, and this has %d", schema.name, schema.minWidth, len(r.values))
		}
		for _, column := range schema.finiteColumns {
			if !tape.IsFinite(r.getColumn(column)) {
				return c.errorf(r.line, "column %d of %s must be a finite number", column, schema.name)
			}
		}
	}
	return nil
}

// checkRectangular refuses a row whose width is not the table's most common one, since its columns may
// be shifted. Cost rows need no padding if each has exactly the width that it declares.
func (c *caseReader) checkRectangular(table string, rows []row) error {
	rowCounts, isUnpaddedCost := map[int]int{}, strings.HasSuffix(table, "cost")
	var reference row
	for _, r := range rows {
		if rowCounts[len(r.values)]++; rowCounts[len(r.values)] > rowCounts[len(reference.values)] {
			reference = r
		}
		isUnpaddedCost = isUnpaddedCost && float64(len(r.values)) == costCount+countCostValues(r)
	}
	for _, r := range rows {
		if len(r.values) != len(reference.values) && !isUnpaddedCost {
			return c.errorf(r.line, "this row of %s has %d values, and the row at line %d has %d; all rows of a table need the same number of columns",
				table, len(r.values), reference.line, len(reference.values))
		}
	}
	return nil
}
