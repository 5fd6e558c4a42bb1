package formula

import "math"

// On a grid, ties are common and decide payoffs. So numbers that are mathematically equal, such as
// 0.1 + 0.2 and 0.3, must compare as equal.

// roundToDecimal rounds to 14 digits.
func roundToDecimal(x float64) float64 { return roundToDigits(x, 14) }

func roundToDigits(x, digitCount float64) float64 {
	decimalPlaces := digitCount - 1 - math.Floor(math.Log10(math.Abs(x)))
	if !(decimalPlaces >= 0 && decimalPlaces <= 22) { // beyond which a power of ten is not exact
		return x
	}
	return math.Round(x*math.Pow10(int(decimalPlaces))) / math.Pow10(int(decimalPlaces))
}
