// Package qtable holds the tables of ε-greedy Q-learners in continuing play. A period reads and writes only the
// entries of the current state, so it costs the same in a table of any size.
package qtable

import (
	"math"
	"slices"

	"example.com/settle.git/random"
)

// Table holds one player's action values in each replicate of a batch, and keeps track of its greedy choices. A choice
// is counted within its state. Checkpoints store the exported fields.
type Table struct {
	// Values is indexed by lane, state and choice. Rows are padded with -∞, and the entry of a greedy choice is stale.
	Values []float64
	// Summaries is indexed by lane and state. The terminal state comes last, with a value of 0.
	Summaries []Summary
	// LastChanges has the last round in which a greedy choice of each lane changed.
	LastChanges []int

	choiceCounts []int // by state
	rowLength    int
	discount     float64
	keys         []random.Key // by lane
}

// Summary describes the values of one state.
type Summary struct {
	Best   float64 // the value of Greedy
	Bound  float64 // at least the value of every other choice
	Greedy int
	_      int // makes the size a power of two
}

// rowAlignment is the number of values in a vector of the kernel.
const rowAlignment = 4

// New returns a table with a lane for each of keys, from which that lane's exploration is drawn.
func New(choiceCounts []int, discount float64, keys []random.Key) *Table {
	t := &Table{choiceCounts: choiceCounts, discount: discount, keys: keys, rowLength: (slices.Max(choiceCounts) + rowAlignment - 1) &^ (rowAlignment - 1)}
	t.Values = slices.Repeat([]float64{math.Inf(-1)}, len(keys)*len(choiceCounts)*t.rowLength)
	t.Summaries, t.LastChanges = make([]Summary, len(keys)*(len(choiceCounts)+1)), make([]int, len(keys))
	return t
}

func (t *Table) getSummary(lane, state int) *Summary {
	return &t.Summaries[lane*(len(t.choiceCounts)+1)+state]
}

func (t *Table) sliceRow(lane, state int) []float64 {
	return t.Values[(lane*len(t.choiceCounts)+state)*t.rowLength:][:t.choiceCounts[state]]
}

// SetValues sets the values of a state. The greedy choice is preferred if that has the highest, and else the first that has.
func (t *Table) SetValues(lane, state int, values []float64, preferred int) {
	copy(t.sliceRow(lane, state), values)
	best := slices.Max(values)
	if values[preferred] < best {
		preferred = slices.Index(values, best)
	}
	*t.getSummary(lane, state) = Summary{Best: best, Bound: best, Greedy: preferred}
}

// ReadValues returns the values of a state, which are valid until the next update.
func (t *Table) ReadValues(lane, state int) []float64 {
	row, summary := t.sliceRow(lane, state), t.getSummary(lane, state)
	row[summary.Greedy] = summary.Best
	return row
}

// GreedyChoice returns a choice with the highest value in state.
func (t *Table) GreedyChoice(lane, state int) int { return t.getSummary(lane, state).Greedy }

// Exploration is the randomness of a round.
type Exploration struct {
	RoundKey  random.Key
	Threshold uint64 // a draw below it explores
}

var explorationKey = random.Key(0).For("exploration")

// NewExploration returns the exploration of a round in which a player plays uniformly with the given probability.
func NewExploration(round int, probability float64) Exploration {
	e := Exploration{RoundKey: explorationKey.With(uint64(round))}
	if probability >= 1 {
		e.Threshold = math.MaxUint64
	} else if probability > 0 {
		e.Threshold = 2 * uint64(int64(probability*0x1p63))
	}
	return e
}

// Choose returns the ε-greedy choice in state. The high half of one draw decides whether to explore, and its low half which choice.
func (t *Table) Choose(lane, state int, e Exploration) int {
	if draw := uint64(t.keys[lane].At(e.RoundKey)); draw < e.Threshold {
		return int(draw & math.MaxUint32 * uint64(t.choiceCounts[state]) >> 32)
	}
	return t.GreedyChoice(lane, state)
}

// Update moves the value of choice in state by step towards reward plus the discounted value of the state next.
func (t *Table) Update(round, lane, state, choice, next int, reward, step float64) {
	summary, nextValue := t.getSummary(lane, state), t.getSummary(lane, next).Best
	value := &summary.Best
	if choice != summary.Greedy {
		value = &t.Values[(lane*len(t.choiceCounts)+state)*t.rowLength+choice]
	}
	// In this form the chain of dependent operations from one period to the next is shortest.
	*value = math.FMA(step*t.discount, nextValue, math.FMA(1-step, *value, step*reward))
	if choice != summary.Greedy && *value > summary.Bound {
		summary.Bound = *value
	}
	if summary.Best <= summary.Bound && step != 0 {
		t.findGreedyChoice(round, lane, state)
	}
}

// findGreedyChoice makes the first choice with the highest value greedy.
func (t *Table) findGreedyChoice(round, lane, state int) {
	row := t.ReadValues(lane, state)
	best, second, greedy := int64(math.MinInt64), int64(math.MinInt64), 0
	for choice, value := range row {
		key := flipNegative(int64(math.Float64bits(value + 0))) // adding 0 turns -0 into 0
		if second = max(second, min(best, key)); key > best {
			best, greedy = key, choice
		}
	}
	summary := t.getSummary(lane, state)
	if greedy != summary.Greedy {
		t.LastChanges[lane] = round
	}
	*summary = Summary{Best: row[greedy], Bound: math.Inf(-1), Greedy: greedy}
	if len(row) > 1 {
		summary.Bound = math.Float64frombits(uint64(flipNegative(second)))
	}
}

// flipNegative maps the bits of floats to integers in the same order, and back. The compiler selects between integers
// without a branch.
func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }
