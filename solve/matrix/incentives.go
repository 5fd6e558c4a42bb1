package matrix

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve"
)

// Limits on a game that is solved for correlated equilibria.
const (
	// maxDeviationEntries bounds the number of profiles times the number of actions.
	maxDeviationEntries = 1 << 26
	// maxIncentiveConstraints bounds the number of constraints.
	maxIncentiveConstraints = 1 << 16
)

// incentiveMatrix maps a joint distribution to the gain of each deviation. Its last row sums the distribution. Its
// entries are payoff differences, computed on demand.
//
// A deviation replaces one recommended action by another or, in a coarse equilibrium, replaces all of them.
type incentiveMatrix struct {
	table   *finite.Table
	coarse  bool
	players []playerDeviations
	scales  []float64 // by row: the factor that makes its maximum magnitude 1

	weights, base, sum, gains []float64 // scratch
}

// playerDeviations has a player's payoffs in two layouts, so that both matrix products read contiguous memory.
type playerDeviations struct {
	size, stride       int
	firstRow, rowCount int         // of its deviations
	byAction           [][]float64 // by action, then opponent profile
	byOthers           []float64   // by opponent profile, then action
}

func newIncentiveMatrix(t *finite.Table, concept solve.Concept) (*incentiveMatrix, error) {
	m := &incentiveMatrix{table: t, coarse: concept == solve.CoarseCorrelated}
	profiles, actions, rows := len(t.Payoffs[0]), 0, 0
	for player, stride := range t.Strides() {
		size := len(t.Actions[player])
		d := playerDeviations{size: size, stride: stride, firstRow: rows, rowCount: size * size}
		if m.coarse {
			d.rowCount = size
		}
		m.players, actions, rows = append(m.players, d), actions+size, rows+d.rowCount
	}
	if actions > maxDeviationEntries/profiles {
		return nil, game.NewInputError("", "%d profiles times %d actions exceed the limit of %d for --concept %s", profiles, actions, maxDeviationEntries, concept)
	}
	if rows > maxIncentiveConstraints {
		return nil, game.NewInputError("", "the game has %d deviations, which exceeds the limit of %d for --concept %s", rows, maxIncentiveConstraints, concept)
	}
	m.scales, m.weights = make([]float64, rows), make([]float64, rows)
	m.base, m.sum, m.gains = make([]float64, profiles), make([]float64, profiles), make([]float64, profiles)
	for player := range m.players {
		d := &m.players[player]
		d.byAction = t.PayoffsByAction(player)
		for others := range profiles / d.size {
			for _, payoffs := range d.byAction {
				d.byOthers = append(d.byOthers, payoffs[others])
			}
		}
		for recommended := range d.size {
			for deviation := range d.size {
				row := d.findFirstRow(recommended) + deviation
				m.scales[row] = max(m.scales[row], f64.MaxAbs(m.computeGains(d, recommended, deviation)))
			}
		}
	}
	for row, maxMagnitude := range m.scales {
		m.scales[row] = 1 / max(cmp.Or(maxMagnitude, 1), minScale)
	}
	return m, nil
}

// findFirstRow returns the first row of the deviations from recommended. The rows are ordered by the replacement
// action.
func (d *playerDeviations) findFirstRow(recommended int) int {
	return d.firstRow + recommended*d.size%d.rowCount
}

// computeGains returns the gain of playing deviation instead of recommended against each opponent profile. The
// result is valid until the next call.
func (m *incentiveMatrix) computeGains(d *playerDeviations, recommended, deviation int) []float64 {
	gains := m.gains[:len(d.byAction[recommended])]
	f64.Sub(gains, d.byAction[deviation], d.byAction[recommended])
	return gains
}

func (m *incentiveMatrix) Size() (rows, columns int) {
	return len(m.scales) + 1, len(m.table.Payoffs[0])
}

func (m *incentiveMatrix) Apply(dst, joint []float64) {
	clear(dst)
	for profile, probability := range joint {
		if probability == 0 {
			continue
		}
		for player := range m.players {
			d := &m.players[player]
			recommended, others := profile/d.stride%d.size, profile/d.stride/d.size*d.stride+profile%d.stride
			payoffs, gains := d.byOthers[others*d.size:][:d.size], m.gains[:d.size]
			f64.AddScalar(gains, payoffs, -payoffs[recommended])
			f64.AddScaled(dst[d.findFirstRow(recommended):][:d.size], probability, gains)
		}
		dst[len(m.scales)] += probability
	}
	f64.Mul(dst[:len(m.scales)], dst, m.scales)
}

func (m *incentiveMatrix) ApplyTransposed(dst, prices []float64) {
	clear(dst)
	f64.AddScalar(dst, dst, prices[len(m.scales)])
	f64.Mul(m.weights, prices, m.scales)
	for player := range m.players {
		d := &m.players[player]
		base, sum := m.base[:len(dst)/d.size], m.sum[:len(dst)/d.size]
		for recommended := range d.size {
			weights := m.weights[d.findFirstRow(recommended):][:d.size]
			if f64.MaxAbs(weights) == 0 {
				continue
			}
			if !m.coarse || recommended == 0 {
				m.sumWeightedGains(base, d, recommended, weights)
			}
			if copy(sum, base); m.coarse { // a coarse deviation's gain splits into a deviation to action 0, and one from it
				f64.AddScaled(sum, f64.Sum(weights), m.computeGains(d, recommended, 0))
			}
			d.scatterAdd(dst, recommended, sum)
		}
	}
}

// sumWeightedGains sets dst to the sum of the gains of the deviations from recommended, multiplied by weights.
func (m *incentiveMatrix) sumWeightedGains(dst []float64, d *playerDeviations, recommended int, weights []float64) {
	clear(dst)
	for deviation, weight := range weights {
		if weight != 0 && deviation != recommended {
			f64.AddScaled(dst, weight, m.computeGains(d, recommended, deviation))
		}
	}
}

// scatterAdd adds values, indexed by opponent profile, to the entries of dst in which the player takes action.
func (d *playerDeviations) scatterAdd(dst []float64, action int, values []float64) {
	for index := action * d.stride; len(values) > 0; index, values = index+d.size*d.stride, values[d.stride:] {
		for k, value := range values[:d.stride] {
			dst[index+k] += value
		}
	}
}

// buildExactRows returns the rows that have a positive entry, computed from the exact payoffs.
func (m *incentiveMatrix) buildExactRows() [][]*big.Rat {
	profiles := len(m.table.Payoffs[0])
	rows := make([][]*big.Rat, len(m.scales))
	for i := range rows {
		rows[i] = slices.Repeat([]*big.Rat{new(big.Rat)}, profiles)
	}
	for player, d := range m.players {
		for profile := range profiles {
			recommended := profile / d.stride % d.size
			for deviation := range d.size {
				gain := m.table.ExactPayoff(player, profile+(deviation-recommended)*d.stride)
				rows[d.findFirstRow(recommended)+deviation][profile] = gain.Sub(gain, m.table.ExactPayoff(player, profile))
			}
		}
	}
	return slices.DeleteFunc(rows, func(row []*big.Rat) bool { return slices.MaxFunc(row, (*big.Rat).Cmp).Sign() <= 0 })
}
