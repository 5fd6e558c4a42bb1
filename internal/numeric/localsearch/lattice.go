package localsearch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/tape"
)

// A LatticeSearch finds equilibria from payoffs alone, so it sees the jumps that gradients miss.
//
// The entries of the profile take turns to move to their best multiple of a spacing, which shrinks
// when none moves. All players share the multiples, so they tie exactly, and a price war that would
// take arbitrarily small steps on the real line takes a few at each spacing.
type LatticeSearch struct {
	*field.Field
	// EvaluationsLeft is the remaining budget of evaluations of the game.
	EvaluationsLeft int
	owners          []int // of each entry
	isBox           bool  // no move needs a projection

	// IsCycling is true if the last refinement was abandoned because the gains of the moves did not decrease.
	IsCycling bool

	// movers lists the entries that may move. In a large game it grows from none to those that can gain.
	movers []int

	spacing         float64
	trial, gradient []float64
	candidates      []float64
}

const (
	// FullPrecision is the fraction of an entry at which a lattice holds every floating-point number.
	FullPrecision = 0x1p-56
	// minMagnitude is the size, as a fraction of its range, that an entry nearer to zero counts as.
	minMagnitude = 0x1p-24
)

// NewLatticeSearch returns a search over f, with a budget that depends on the cost of an evaluation.
func NewLatticeSearch(f *field.Field) *LatticeSearch {
	const workBudget = 1 << 27 // evaluations × their cost: several seconds
	l := &LatticeSearch{Field: f, EvaluationsLeft: workBudget / f.EvaluationCost(), trial: f.NewVector(), gradient: f.NewVector()}
	for entry := range f.ActionCount {
		l.owners = append(l.owners, f.FindOwner(entry))
	}
	l.isBox = slices.Equal(f.Project(l.trial, f.Low), f.Low) && slices.Equal(f.Project(l.trial, f.High), f.High)
	return l
}

// ResetMovableEntries lets all entries move, unless a few hundred sweeps of them would use up the evaluations.
func (l *LatticeSearch) ResetMovableEntries() {
	const maxEntries = 256
	l.movers = nil
	for entry := 0; entry < l.ActionCount && l.ActionCount <= maxEntries; entry++ {
		l.movers = append(l.movers, entry)
	}
}

// AddMovableEntries adds the entries of a player, and a few more in which the responses differ from z.
func (l *LatticeSearch) AddMovableEntries(player int, responses, z []float64) {
	const maxAdded = 8
	added := 0
	for entry, owner := range l.owners {
		if (owner == player || added < maxAdded && responses[entry] != z[entry]) && !slices.Contains(l.movers, entry) {
			l.movers, added = append(l.movers, entry), added+1
		}
	}
}

// RefineProfile moves z through ever finer lattices. It ends at a spacing of about precision × the smallest entry.
func (l *LatticeSearch) RefineProfile(ctx context.Context, z []float64, spacing, precision float64) {
	const shrinkFactor, maxStalledLevels = 4, 3
	lastGain, stalledLevels := math.Inf(1), 0
	for l.spacing = spacing; l.spacing > l.computeResolution(z, precision) && stalledLevels < maxStalledLevels; l.spacing /= shrinkFactor {
		// Moves whose gains shrink with the spacing come from the lattice, and any others from the game.
		gain := l.sweepLevel(ctx, z)
		if stalledLevels++; gain <= lastGain/2 || gain == 0 {
			stalledLevels = 0
		}
		lastGain = gain
	}
	l.IsCycling = stalledLevels == maxStalledLevels
}

// computeResolution returns the spacing at which a refinement ends.
func (l *LatticeSearch) computeResolution(z []float64, precision float64) float64 {
	resolution := math.Inf(1)
	for entry, width := range l.Width[:l.ActionCount] {
		if width > 0 {
			resolution = min(resolution, precision*max(min(math.Abs(z[entry]), width), minMagnitude*width))
		}
	}
	return resolution
}

// sweepLevel lets the entries move in turn at one spacing. It returns the largest gain of its last
// sweep, or zero if they reach a fixed point or a cycle of a few spacings, which a finer lattice may end.
func (l *LatticeSearch) sweepLevel(ctx context.Context, z []float64) (maxGain float64) {
	const maxSweeps, maxCycleSpacings = 48, 8
	var visited [][]float64
	for range maxSweeps {
		visited, maxGain = append(visited, slices.Clone(z)), 0
		for _, entry := range l.movers {
			if l.EvaluationsLeft > 0 && ctx.Err() == nil {
				maxGain = max(maxGain, l.moveEntry(z, entry))
			}
		}
		if first := slices.IndexFunc(visited, func(earlier []float64) bool { return slices.Equal(earlier, z) }); first >= 0 {
			isFar := func(earlier []float64) bool {
				return floats.Distance(earlier, z, math.Inf(1)) > maxCycleSpacings*l.spacing
			}
			if !slices.ContainsFunc(visited[first:], isFar) {
				return 0
			}
			break
		}
	}
	return maxGain
}

// moveEntry moves one entry of z to the best of its candidates, and returns what its owner gains.
func (l *LatticeSearch) moveEntry(z []float64, entry int) float64 {
	const rounding = 0x1p-51 // the fraction of a payoff that a move must gain
	start := z[entry]
	startPayoff, bestViolation := l.evaluateMove(z, entry, start)
	best, bestPayoff := start, startPayoff
	try := func(x float64) bool {
		payoff, violation := l.evaluateMove(z, entry, x)
		isBetter := violation < bestViolation || violation == bestViolation && payoff > bestPayoff+rounding*math.Abs(payoff)
		if isBetter = isBetter && !math.IsInf(payoff, -1); isBetter {
			best, bestPayoff, bestViolation = x, payoff, violation
		}
		return isBetter
	}
	for _, x := range l.listCandidates(z, entry) {
		try(x)
	}
	if best == start {
		return 0
	}
	for try(min(max(l.spacing*math.Round((2*best-start)/l.spacing), l.Low[entry]), l.High[entry])) { // doubles the move
	}
	copy(z, l.applyMove(z, entry, best))
	return math.Abs(bestPayoff - startPayoff)
}

// listCandidates returns the lattice points around an entry, its bounds, zero and the nearest and
// farthest entries of other players, with the shortest moves first.
func (l *LatticeSearch) listCandidates(z []float64, entry int) []float64 {
	const wideSteps, maxWideSpacings = 16, 1024 // a coarse lattice is also sampled from bound to bound
	current, low, high := z[entry], l.Low[entry], l.High[entry]
	points := l.candidates[:0]
	addPointsAround := func(anchor float64, offsets ...float64) {
		index := math.Round(anchor / l.spacing)
		points = append(points, anchor, l.spacing*index)
		for _, offset := range offsets {
			points = append(points, l.spacing*(index+offset), l.spacing*(index-offset))
		}
	}
	addPointsAround(current, 1, 2, 3, 4, 16)
	lowest, highest, below, above := current, current, low, high
	for other, x := range z[:l.ActionCount] {
		if l.owners[other] == l.owners[entry] {
			continue
		}
		if lowest, highest = min(lowest, x), max(highest, x); x < current {
			below = max(below, x)
		} else if x > current {
			above = min(above, x)
		}
	}
	for _, anchor := range []float64{lowest, highest, below, above, low, high} {
		addPointsAround(anchor, 1)
	}
	addPointsAround(min(max(0, low), high), 1, 2, 3)
	for step := 1.0; step < wideSteps && high-low <= maxWideSpacings*l.spacing; step++ {
		points = append(points, l.spacing*math.Round((low+step*(high-low)/wideSteps)/l.spacing))
	}
	points = slices.DeleteFunc(points, func(x float64) bool { return x == current || x < low || x > high })
	slices.Sort(points)
	l.candidates = slices.Compact(points)
	slices.SortStableFunc(l.candidates, func(a, b float64) int { return cmp.Compare(math.Abs(a-current), math.Abs(b-current)) })
	return l.candidates
}

// applyMove returns z with an entry at x, moved into the sets. It is valid until the next call.
func (l *LatticeSearch) applyMove(z []float64, entry int, x float64) []float64 {
	copy(l.trial, z)
	if l.trial[entry] = x + 0; !l.isBox && x != z[entry] {
		l.Project(l.trial, l.trial)
	}
	return l.trial
}

// evaluateMove returns the payoff of an entry's owner with the entry at x, or -Inf if that is not finite,
// and the total violation of the shared constraints.
func (l *LatticeSearch) evaluateMove(z []float64, entry int, x float64) (payoff, violation float64) {
	l.EvaluationsLeft--
	moved := l.applyMove(z, entry, x)
	if payoff = l.ComputePayoffs(moved)[l.owners[entry]]; !tape.IsFinite(payoff) {
		payoff = math.Inf(-1)
	}
	if len(l.Constraints) > 0 {
		for _, excess := range l.ComputeGradient(l.gradient, moved)[l.ActionCount:] {
			violation += max(excess, 0)
		}
	}
	return payoff, violation
}

// RoundProfile returns z without the last few spacings that a search leaves beside a round number.
func (l *LatticeSearch) RoundProfile(z []float64) []float64 {
	const digits, maxSpacings = 14, 64
	rounded := l.NewVector()
	for entry, x := range z[:l.ActionCount] {
		if math.Abs(x) > maxSpacings*FullPrecision*minMagnitude*l.Width[entry] {
			rounded[entry], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // which always parses
		}
	}
	return l.Project(rounded, rounded)
}
