package tape

import (
	"math"

	"example.com/settle.git/internal/kernel/lanewise"
)

// Periods divide the rounds. They are single rounds up to lastShortPeriod. After it they end at each
// ⌊k² / periodDivisor⌋, so they are about √round / 3 long, and follow no cycle that a loss trace could share.
const (
	lastShortPeriod = 64
	periodDivisor   = 32
)

// findPeriodEnd returns the last round of the period that a round is in.
func findPeriodEnd(round int) int {
	if round <= lastShortPeriod {
		return round
	}
	k := int(math.Ceil(math.Sqrt(float64(round * periodDivisor))))
	return k * k / periodDivisor
}

// ChooseByPeriod returns atEnd in the last round of a period, and within in the others. Periods are single rounds at
// first, and then about √round / 3 long. The two kinds of round are compiled separately, so what only atEnd needs
// costs nothing in the other rounds.
func ChooseByPeriod(atEnd, within *Value) *Value {
	if atEnd == within {
		return atEnd
	}
	return atEnd.batch.internValue(Value{kind: periodic, Shape: joinShapes(atEnd, within), variability: dynamic, args: []*Value{atEnd, within}}, 0)
}

// AtPeriodEnd calls record, whose assignments take effect only in the last round of a period; see [ChooseByPeriod].
func (b *Batch) AtPeriodEnd(record func()) {
	wasAtEnd := b.isAtPeriodEnd
	b.isAtPeriodEnd = true
	record()
	b.isAtPeriodEnd = wasAtEnd
}

// selectPeriodic returns v without the periodic choices at its top, as made for the program being compiled.
func (s *schedule) selectPeriodic(v *Value) *Value {
	for v.kind == periodic {
		if s.isPeriodic = true; s.isWithinPeriod {
			v = v.args[1]
		} else {
			v = v.args[0]
		}
	}
	return v
}

// specialize returns what the program being compiled computes for v.
func (s *schedule) specialize(v *Value) *Value {
	if v.kind != periodic {
		return v
	}
	return &Value{batch: s.batch, kind: elementwise, op: lanewise.Copy, Shape: v.Shape, variability: dynamic, args: []*Value{s.selectPeriodic(v)}}
}

// runPeriods runs each round in the variant of the program for its position in its period.
func (p *Program) runPeriods(first, count int) {
	for end := first + count; first < end; {
		if periodEnd := findPeriodEnd(first); periodEnd > first {
			count = min(periodEnd, end) - first
			p.getWithinPeriod().runSteps(first, count)
		} else {
			count = max(min(lastShortPeriod+1, end)-first, 1)
			p.runSteps(first, count)
		}
		first += count
	}
}
