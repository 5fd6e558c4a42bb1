// Package social compares an outcome with the social optimum: the maximum welfare that a single planner could
// reach by choosing for all players.
package social

import (
	"context"
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Outcome is the final state of a run or a solve.
type Outcome struct {
	Metrics map[string]float64 // means over the replicates
	Profile [][]float64        // of the first replicate
	// Averaged is true if the answer is the time-averaged play, whose welfare is that of the joint play.
	Averaged bool
	Round    int // the last one played, or 0 for a solver
}

// Options configure the search for the optimum.
type Options struct {
	Seed    uint64
	Threads int // 0 uses every core
	// Budget is the maximum cost of the search in rounds of play, or [Unlimited]. It does not apply to small
	// games.
	Budget int
}

// Unlimited is the budget under which every game is searched.
const Unlimited = math.MaxInt

// Efficiency compares an outcome's welfare with the optimum. Costs count as negative welfare.
type Efficiency struct {
	// Metric names the outcome's metric that, multiplied by Scale, is its welfare. It is empty if welfare was
	// measured at the profile.
	Metric  string  `json:"metric,omitempty"`
	Scale   float64 `json:"-"`
	Welfare float64 `json:"welfare"`
	// Optimum is nil if it was not computed. Method then gives the reason, and otherwise the method.
	Optimum *float64  `json:"optimum"`
	Kind    game.Kind `json:"optimum_kind,omitempty"`
	Method  string    `json:"method"`
	Ratio   *float64  `json:"ratio"`
	Bound   *Bound    `json:"bound"`
}

// Bound is a guaranteed long-run ratio for no-regret play.
type Bound struct {
	Ratio float64 `json:"ratio"`
	// Kind is estimate if the conditions of the guarantee were not proved.
	Kind   game.Kind `json:"kind"`
	Reason string    `json:"reason"`
}

// ComputeEfficiencyRatio returns welfare/optimum or, for costs, the reciprocal, so that 1 is best. It returns NaN if the two
// differ in sign, or optimum is negligible relative to welfare.
func ComputeEfficiencyRatio(welfare, optimum float64) float64 {
	const zeroTolerance = 1e-9
	switch {
	case welfare == optimum:
		return 1
	case math.Abs(optimum) <= zeroTolerance*math.Abs(welfare):
	case welfare >= 0 && optimum > 0:
		return welfare / optimum
	case welfare < 0 && optimum < 0:
		return optimum / welfare
	}
	return math.NaN()
}

type measurer struct {
	Outcome
	Options
	Efficiency
}

// readWelfare sets the welfare to scale times the first metric in names that the outcome has, and reports whether
// it is finite.
func (m *measurer) readWelfare(scale float64, names ...string) bool {
	for _, name := range names {
		if value, known := m.Metrics[name]; known {
			m.Metric, m.Scale, m.Welfare = name, scale, scale*value
			break
		}
	}
	return tape.IsFinite(m.Welfare)
}

func (m *measurer) setOptimum(optimum float64, kind game.Kind, method string) {
	if m.Method = "no finite optimum was found"; tape.IsFinite(optimum) {
		m.Optimum, m.Kind, m.Method = new(optimum+0), kind, method
	}
}

// checkSearchBudget reports whether a search that costs the given number of rounds should run. If not, it sets m.Method
// to the reason.
func (m *measurer) checkSearchBudget(isSmall bool, rounds int) bool {
	if !isSmall && m.Budget < rounds {
		m.Method = "it would take too long relative to the run; set efficiency to true to compute it"
	}
	return isSmall || m.Budget >= rounds
}

// measureEfficiency returns nil where there is nothing to say: welfare is constant or not finite, or it or the
// players' constraints are hidden.
func measureEfficiency(ctx context.Context, outcome Outcome, o Options, search func(*measurer)) *Efficiency {
	m := &measurer{Outcome: outcome, Options: o, Welfare: math.NaN()}
	m.Round = max(m.Round, 1)
	search(m)
	if !tape.IsFinite(m.Welfare) || ctx.Err() != nil {
		return nil
	}
	if m.Optimum != nil {
		if ratio := ComputeEfficiencyRatio(m.Welfare, *m.Optimum); tape.IsFinite(ratio) {
			m.Ratio = &ratio
		}
	}
	return &m.Efficiency
}
