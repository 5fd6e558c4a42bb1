package tape

import "example.com/settle.git/internal/kernel/jit"

// A roundTable precomputes the values that depend only on the round, such as a step size, for many rounds at a
// time. It runs them on a separate batch with one replicate for each round.
type roundTable struct {
	batch      *Batch
	rounds     *Var
	copies     map[*Value]*Value
	program    *Program
	firstRound int // the round of the tables' first lane
	columns    map[*Value][]float64
}

const roundTableLength = 256

// laneIndices saves converting an integer for each round.
var laneIndices = func() (indices [roundTableLength]float64) {
	for i := range indices {
		indices[i] = float64(i)
	}
	return indices
}()

func newRoundTable(target *jit.Target) *roundTable {
	c := &roundTable{batch: NewBatch(Options{Replicates: roundTableLength}), copies: map[*Value]*Value{}, columns: map[*Value][]float64{}}
	c.batch.target = target
	c.rounds = c.batch.Var(1, c.batch.Number(0))
	return c
}

// getRoundColumn returns the buffer that holds v for the tabulated rounds.
func (p *Program) getRoundColumn(v *Value) []float64 {
	if p.roundTable == nil {
		p.roundTable = newRoundTable(p.batch.target)
	}
	c := p.roundTable
	if c.columns[v] == nil {
		table := c.batch.Var(1, c.batch.Number(0))
		table.Set(c.cloneValue(v))
		c.columns[v] = table.start.data
	}
	return c.columns[v]
}

func (c *roundTable) cloneValue(v *Value) *Value {
	switch {
	case v.kind == literal:
		return c.batch.Number(v.number)
	case v.kind == roundNumber:
		return c.rounds.start
	case c.copies[v] == nil:
		args := make([]*Value, len(v.args))
		for i, arg := range v.args {
			args[i] = c.cloneValue(arg)
		}
		c.copies[v] = c.batch.recordOp(Value{kind: v.kind, op: v.op, apply: v.apply, Shape: scalar, args: args})
	}
	return c.copies[v]
}

// seekRound makes the tables cover a round, and returns its index in them.
func (c *roundTable) seekRound(round int) (cursor int) {
	if c.program == nil || round < c.firstRound || round >= c.firstRound+roundTableLength {
		if c.program == nil {
			c.program = c.batch.Compile()
		}
		c.firstRound = round
		rounds := c.rounds.start.data[:roundTableLength]
		for i := range rounds {
			rounds[i] = laneIndices[i] + float64(round)
		}
		c.program.runRounds(1, 1)
	}
	return round - c.firstRound
}
