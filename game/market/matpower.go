package market

import (
	"fmt"
	"math"
	"strconv"
)

// The columns of MATPOWER's tables, from 1.
const (
	busID, busType, busLoad, busShunt, busArea       = 1, 2, 3, 5, 7
	genBus, genStatus, genMaxOutput, genMinOutput    = 1, 8, 9, 10
	branchFrom, branchTo, branchReactance            = 1, 2, 4
	branchLimit, branchTap, branchShift, branchState = 6, 9, 10, 11
	branchMinAngle, branchMaxAngle                   = 12, 13
	costModel, costCount                             = 1, 4
	dcFrom, dcTo, dcStatus, dcMinFlow, dcMaxFlow     = 1, 2, 3, 10, 11
	dcFixedLoss, dcLossFactor                        = 16, 17
)

// getColumn returns a column, which is 0 past the end of the row.
func (r row) getColumn(column int) float64 {
	if column > len(r.values) {
		return 0
	}
	return r.values[column-1]
}

// A caseReader turns a script's tables into a grid.
type caseReader struct {
	*script
	Grid
	prefix string           // of the fields of the case's struct, such as "mpc."
	tables map[string][]row // by MATPOWER's name
	buses  map[float64]int  // by number; -1 if isolated
}

// ReadCase reads a MATPOWER case, of version 1 or 2. Each generator in service is a plant and a firm,
// named by its row, as in "gen 3", unless it can only consume: it is then a dispatchable load. A file
// with code in it is refused.
func ReadCase(name string, data []byte) (Grid, error) {
	s, err := parseScript(name, data)
	if err != nil {
		return Grid{}, err
	}
	c := &caseReader{script: s, tables: map[string][]row{}, buses: map[float64]int{}}
	for _, read := range []func() error{c.findStruct, c.loadTables, c.readBuses, c.readBranches, c.readGenerators, c.readDCLines} {
		if err := read(); err != nil {
			return Grid{}, err
		}
	}
	return c.Grid, nil
}

func (c *caseReader) readBuses() error {
	const isolated = 4
	var loads []float64
	for _, r := range c.tables["bus"] {
		id := r.getColumn(busID)
		if _, twice := c.buses[id]; twice {
			return c.errorf(r.line, "bus %v is listed twice", id)
		}
		if c.buses[id] = -1; r.getColumn(busType) != isolated {
			c.buses[id] = len(c.Buses)
			c.Buses, loads = append(c.Buses, strconv.FormatFloat(id, 'f', -1, 64)), append(loads, r.getColumn(busLoad)+r.getColumn(busShunt))
			c.busRegions = append(c.busRegions, strconv.FormatFloat(r.getColumn(busArea), 'f', -1, 64))
		}
	}
	c.Demand, c.regionWeights = [][]float64{loads}, loads
	return nil
}

// isInService reports whether a row is switched on, and none of the buses in some columns is isolated.
func (c *caseReader) isInService(r row, status int, columns ...int) (bool, error) {
	on := r.getColumn(status) > 0
	for _, column := range columns {
		bus, known := c.buses[r.getColumn(column)]
		if !known {
			return false, c.errorf(r.line, "there is no bus %v in the table of buses", r.getColumn(column))
		}
		on = on && bus >= 0
	}
	return on, nil
}

func (c *caseReader) readBranches() error {
	const radian, fullTurn = math.Pi / 180, 360
	hasAngleLimits := !c.isVersion1() // in version 1, columns 12 and 13 are the solved flows PF and QF
	for _, r := range c.tables["branch"] {
		if on, err := c.isInService(r, branchState, branchFrom, branchTo); err != nil {
			return err
		} else if !on {
			continue
		}
		reactance, limit := r.getColumn(branchReactance), r.getColumn(branchLimit)
		if tap := r.getColumn(branchTap); tap != 0 {
			reactance *= tap
		}
		if !(limit >= 0) {
			return c.errorf(r.line, "a branch's limit (column 6) must not be negative, and is %v", limit)
		} else if limit == 0 {
			limit = math.Inf(1)
		}
		l := Line{From: c.buses[r.getColumn(branchFrom)], To: c.buses[r.getColumn(branchTo)], Susceptance: c.tables["baseMVA"][0].getColumn(1) / reactance}
		low, high := r.getColumn(branchMinAngle), r.getColumn(branchMaxAngle)
		unlimited := !hasAngleLimits || low == 0 && high == 0
		if unlimited || low <= -fullTurn {
			low = math.Inf(-1)
		}
		if unlimited || high >= fullTurn {
			high = math.Inf(1)
		}
		shift, isFeasible := r.getColumn(branchShift), low <= high
		if l.hasZeroReactance() {
			l.MinFlow, l.MaxFlow, l.AngleShift = -limit, limit, shift*radian
			isFeasible = low <= shift && shift <= high
		} else {
			l.Offset = -l.Susceptance * shift * radian
			one, other := l.Susceptance*low*radian+l.Offset, l.Susceptance*high*radian+l.Offset
			l.MinFlow, l.MaxFlow = max(-limit, min(one, other)), min(limit, max(one, other))
		}
		if !(isFeasible && l.MinFlow <= l.MaxFlow) {
			return c.errorf(r.line, "no flow meets both the branch's limit and those of its angle (columns 12 and 13)")
		}
		c.Lines = append(c.Lines, l)
	}
	return nil
}

func (c *caseReader) readGenerators() error {
	generators, costs := c.tables["gen"], c.tables["gencost"]
	if len(costs) != len(generators) && len(costs) != 2*len(generators) {
		return c.errorf(c.findAssignment("gencost"), "gencost has %d rows for %d generators", len(costs), len(generators))
	}
	labels := c.cellLabels[c.resolveVariable("gen_name")]
	for i, r := range generators {
		isOn, err := c.isInService(r, genStatus, genBus)
		if err != nil {
			return err
		}
		p, err := c.readGenerator(i, r, costs[i])
		if len(labels) == len(generators) {
			p.Label = labels[i]
		}
		switch isLoad := p.MinOutput < 0 && p.MaxOutput <= 0; {
		case !isOn:
			if err == nil && p.Bus >= 0 && !isLoad {
				c.idlePlants = append(c.idlePlants, p)
			}
		case err != nil:
			return err
		case isLoad:
			c.DispatchableLoads = append(c.DispatchableLoads, p)
		default:
			c.Plants = append(c.Plants, p)
		}
	}
	return nil
}

func (c *caseReader) readGenerator(index int, r, cost row) (Plant, error) {
	name := fmt.Sprint("gen ", index+1)
	p := Plant{Name: name, Firm: name, Bus: c.buses[r.getColumn(genBus)], MinOutput: r.getColumn(genMinOutput), MaxOutput: r.getColumn(genMaxOutput), caseRow: index + 1}
	if !(p.MaxOutput-p.MinOutput >= 0) {
		return p, c.errorf(r.line, "the generator's minimum output, %v, must not be above its maximum, %v", p.MinOutput, p.MaxOutput)
	}
	var fault string
	if p.Cost, fault = readCost(cost, p.MinOutput == p.MaxOutput); fault != "" {
		return p, c.errorf(cost.line, "the cost of %s %s", name, fault)
	}
	return p, nil
}

func (c *caseReader) readDCLines() error {
	lines, costs := c.tables["dcline"], c.tables["dclinecost"]
	if len(costs) > 0 && len(costs) != len(lines) {
		return c.errorf(c.findAssignment("dclinecost"), "dclinecost has %d rows for %d DC lines", len(costs), len(lines))
	}
	for i, r := range lines {
		if on, err := c.isInService(r, dcStatus, dcFrom, dcTo); err != nil {
			return err
		} else if !on {
			continue
		}
		l := DCLine{From: c.buses[r.getColumn(dcFrom)], To: c.buses[r.getColumn(dcTo)], FixedLoss: r.getColumn(dcFixedLoss), LossFactor: r.getColumn(dcLossFactor)}
		if l.LossFactor >= 1 {
			return c.errorf(r.line, "the DC line's LOSS1 (column 17) is %v, and must be a fraction below 1", l.LossFactor)
		}
		// In MATPOWER a negative limit applies to the flow at the "to" end.
		convertLimit := func(limit float64) float64 {
			if limit < 0 {
				return (limit + l.FixedLoss) / (1 - l.LossFactor)
			}
			return limit
		}
		l.MinFlow, l.MaxFlow = convertLimit(r.getColumn(dcMinFlow)), convertLimit(r.getColumn(dcMaxFlow))
		if !(l.MaxFlow-l.MinFlow >= 0) {
			return c.errorf(r.line, "no flow meets the DC line's PMIN, %v, and PMAX, %v (columns 10 and 11)", r.getColumn(dcMinFlow), r.getColumn(dcMaxFlow))
		}
		if len(costs) > 0 {
			var fault string
			if l.Cost, fault = readCost(costs[i], l.MinFlow == l.MaxFlow); fault != "" {
				return c.errorf(costs[i].line, "the cost of DC line %d %s", i+1, fault)
			}
		}
		c.DCLines = append(c.DCLines, l)
	}
	return nil
}
