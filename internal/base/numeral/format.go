package numeral

import (
	"math"
	"strconv"
)

// FormatApproximate formats x for a message: as an integer if its magnitude is in [10, 1e9), and otherwise with
// two significant digits.
func FormatApproximate(x float64) string {
	if magnitude := math.Abs(x); magnitude >= 10 && magnitude < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 2, 64)
}
