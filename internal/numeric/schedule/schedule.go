// Package schedule lists the rounds at which a run is measured.
package schedule

import "math"

// Schedule lists the rounds at which play is measured, evenly on a log scale. It is the same for
// all replicates, so that each one's result is its own.
type Schedule struct {
	next     int
	tick     int // next is about 10^(tick/ticksPerDecade)
	last     int
	spacing  int // see [Schedule.SetMinSpacing]
	isDense  bool
	isTraced bool // a traced tick lies at next
}

const (
	ticksPerDecade   = 80
	ticksPerTraceRow = 8
)

var tickFactors = func() (powers [ticksPerDecade]float64) {
	for tick := range powers {
		powers[tick] = math.Pow(10, float64(tick)/ticksPerDecade)
	}
	return powers
}()

// New returns a schedule at round 1. A run that has a target needs a dense one.
func New(last int, isDense bool) *Schedule {
	return &Schedule{next: 1, last: last, isDense: isDense, isTraced: true}
}

// SetMinSpacing omits each measurement that follows the one before by at most that many rounds, and by less than a decade.
func (t *Schedule) SetMinSpacing(rounds int) { t.spacing = rounds }

// EstimateTraceRows returns about how many measurements are traced in a run of that many rounds.
func EstimateTraceRows(rounds float64) float64 {
	return min(rounds, 1+ticksPerDecade/ticksPerTraceRow*math.Log10(rounds))
}

// Next returns the round of the next measurement.
func (t *Schedule) Next() int { return t.next }

// IsTraced reports whether the next measurement gets a row of the trace.
func (t *Schedule) IsTraced() bool { return t.isTraced }

// IsOptional reports whether the next measurement only checks the target, so early that measuring may
// cost more than the rounds, and that no status of the run will rest on it.
func (t *Schedule) IsOptional() bool {
	return t.isDense && !t.isTraced && t.next < min(t.last/16, 1024)
}

// Advance moves to the next measurement. A target is checked often. Without one, only the last rounds
// need frequent measurements, to tell how the run ended.
func (t *Schedule) Advance() {
	const minCheapRound = 256 // rounds; before that a measurement costs as much as the rounds between
	computeRound := func(tick int) int {
		return int(math.Round(math.Pow10(tick/ticksPerDecade) * tickFactors[tick%ticksPerDecade]))
	}
	for previous := min(t.next+t.spacing, 10*t.next-1); ; {
		t.tick++
		t.next, t.isTraced = computeRound(t.tick), t.tick%ticksPerTraceRow == 0
		isLate := t.next >= max(t.last/16, minCheapRound) && (t.tick%2 == 0 || t.next >= 4*minCheapRound)
		if t.next > previous && (t.isTraced || t.isDense || isLate) {
			break
		}
	}
	for computeRound(t.tick+1) == t.next {
		t.tick++
		t.isTraced = t.isTraced || t.tick%ticksPerTraceRow == 0
	}
	t.next = min(t.next, t.last)
}
