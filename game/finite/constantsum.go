package finite

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// payoffTolerance is the relative rounding error allowed in a sum of a few payoffs: about 4 units in the last digit.
const payoffTolerance = 1e-15

// IsConstantSum reports whether the game has two players whose payoffs have the same sum in every profile, up to
// rounding error.
func (t *Table) IsConstantSum() bool {
	if len(t.Payoffs) != 2 {
		return false
	}
	first, second := t.Payoffs[0], t.Payoffs[1]
	sum, tolerance := first[0]+second[0], payoffTolerance*(f64.MaxAbs(first)+f64.MaxAbs(second))
	for profile, payoff := range first {
		if math.Abs(payoff+second[profile]-sum) > tolerance {
			return false
		}
	}
	return true
}
