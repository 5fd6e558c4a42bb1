// Package numeral parses decimals and fractions without loss of precision. A number is a float64 and a [big.Rat],
// which may be nil if the float's shortest decimal is exactly the number.
package numeral

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Each message completes a sentence whose subject is the parsed text.
var (
	ErrSyntax         = errors.New("is not a number")
	errOverflow       = errors.New("is too large a number")
	errTooManyDigits  = errors.New("has too many digits")
	errDivisionByZero = errors.New("divides by zero")
)

// ParseFloat parses a finite decimal, such as -2, .5 or 1e3, to the nearest float.
func ParseFloat(text string) (float64, error) {
	if x, ok := parseShortDecimal(text); ok {
		return x, nil
	}
	for i := range len(text) { // strconv also reads "inf", "0x1p2" and "1_0"
		if c := text[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, ErrSyntax
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
		return x, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, errOverflow
	}
	return 0, ErrSyntax
}

// parseShortDecimal is the single-pass fast path, for up to 15 digits with an optional minus sign and decimal
// point. The digits and the power of ten are then exact floats, so their quotient is correctly rounded.
func parseShortDecimal(text string) (x float64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	if text == "" || text == "." || len(text) > maxExactDigits {
		return 0, false
	}
	digits, decimals := int64(0), -1
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == '.' && decimals < 0:
			decimals = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	if x = float64(digits) / powersOfTen[max(decimals, 0)]; negative {
		x = -x
	}
	return x, true
}

const maxExactDigits = 15 // significant digits that round-trip through a float64

var powersOfTen = [maxExactDigits]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// Parse parses a decimal, or a fraction of two decimals.
func Parse(text string) (x float64, exact *big.Rat, err error) {
	numerator, denominator, isFraction := strings.Cut(text, "/")
	if x, exact, err = parseDecimal(numerator); err != nil || !isFraction {
		return x, exact, err
	}
	divisor, exactDivisor, err := parseDecimal(denominator)
	if err != nil {
		return 0, nil, err
	}
	if divisor == 0 {
		return 0, nil, errDivisionByZero
	}
	exact = new(big.Rat).Quo(ToRational(x, exact), ToRational(divisor, exactDivisor))
	if x, _ = exact.Float64(); math.IsInf(x, 0) {
		return 0, nil, errOverflow
	}
	return x, exact, nil
}

func parseDecimal(text string) (float64, *big.Rat, error) {
	const maxDigits = 2000
	x, err := ParseFloat(text)
	if len(text) <= maxExactDigits || x == 0 {
		return x, nil, err
	}
	var shortest [32]byte
	if string(strconv.AppendFloat(shortest[:0], x, 'f', -1, 64)) == text {
		return x, nil, nil
	}
	if len(text) > maxDigits {
		return 0, nil, errTooManyDigits
	}
	exact, _ := new(big.Rat).SetString(text) // ParseFloat has accepted it
	return x, exact, nil
}

// ToRational returns a copy of exact, or if that is nil the shortest decimal of x, which must be finite.
func ToRational(x float64, exact *big.Rat) *big.Rat {
	if exact != nil {
		return new(big.Rat).Set(exact)
	}
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return new(big.Rat).SetInt64(int64(x))
	}
	exact, _ = new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return exact
}
