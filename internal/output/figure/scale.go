package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/output/plot"
)

// AxisScale maps values to positions along an axis, from 0 to 1.
type AxisScale struct {
	isLog      bool
	low, high  float64 // logarithms, on a log scale
	categories []string
	// hasClampedValues is true if some values are too small or non-positive, and are drawn at the low end of a log scale.
	hasClampedValues bool
}

// Tick is a labelled position on an axis. A non-empty Exponent is drawn as a superscript of 10.
type Tick struct {
	Position        float64
	Label, Exponent string
}

func isFinite(x float64) bool { return x-x == 0 }

// FitScale returns the scale of a that spans all series, with a margin.
func FitScale(a plot.Axis, series ...[]float64) AxisScale {
	return fitScaleWithMargin(a, 1.0/25, series)
}

func fitScaleWithMargin(a plot.Axis, margin float64, series [][]float64) AxisScale {
	if a.Categories != nil {
		return AxisScale{low: -0.5, high: float64(max(len(a.Categories), 1)) - 0.5, categories: a.Categories}
	}
	if series = append(slices.Clip(series), a.Include); a.Limits != nil {
		series, margin = [][]float64{a.Limits}, 0
	}
	low, high, minPositive := findExtremes(series)
	const relativeTolerance = 1e-12 // rounding may make a zero gap slightly negative
	const maxDecades = 20           // a wider range would compress the relevant values
	var r AxisScale
	switch {
	case low > high:
		return AxisScale{high: 1}
	case a.Scale == plot.Log && high > 0, a.Scale == plot.Auto && low >= -relativeTolerance*high && high >= 10*minPositive:
		r = AxisScale{isLog: true, low: math.Log10(minPositive), high: math.Log10(high), hasClampedValues: low <= 0}
		if r.hasClampedValues {
			r.low-- // one more decade shows the drop to zero
		}
		if a.Limits == nil && r.low < r.high-maxDecades {
			r.low, r.hasClampedValues = r.high-maxDecades, true
		}
	default:
		r = AxisScale{low: low, high: high}
	}
	padding := margin*r.high - margin*r.low
	if r.high-r.low <= 1e-9*math.Abs(r.high) || r.high-r.low < 1e-300 {
		if padding = math.Abs(r.high) / 10; padding < 1e-300 || r.isLog {
			padding = 1
		}
	}
	r.low, r.high = max(r.low-padding, -math.MaxFloat64), min(r.high+padding, math.MaxFloat64)
	return r
}

func findExtremes(series [][]float64) (low, high, minPositive float64) {
	low, high, minPositive = math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, values := range series {
		for _, x := range values {
			if !isFinite(x) {
				continue
			}
			if low, high = min(low, x), max(high, x); x > 0 {
				minPositive = min(minPositive, x)
			}
		}
	}
	return low, high, minPositive
}

// Normalize returns the position of x, clamped to [0, 1]. NaN gives 0.
func (r AxisScale) Normalize(x float64) float64 {
	if position := r.normalizeUnclamped(x); position > 0 {
		return min(position, 1)
	}
	return 0
}

// normalizeUnclamped is Normalize for marks that are clipped: it preserves NaN, and may exceed [0, 1] by
// up to maxOvershoot.
func (r AxisScale) normalizeUnclamped(x float64) float64 {
	const maxOvershoot = 50
	switch {
	case math.IsInf(x, 1):
		return 1
	case math.IsInf(x, -1), r.isLog && x <= 0, r.hasClampedValues && math.Log10(x) < r.low:
		return 0
	case r.isLog:
		x = math.Log10(x)
	}
	return min(max((x/2-r.low/2)/(r.high/2-r.low/2), -maxOvershoot), maxOvershoot)
}

// ComputeTicks returns at most maxCount ticks at round values.
func (r AxisScale) ComputeTicks(maxCount int) []Tick {
	var ticks []Tick
	switch span := r.high - r.low; {
	case r.categories != nil:
		for i := 0; i < len(r.categories); i += (len(r.categories) + maxCount - 1) / maxCount {
			ticks = append(ticks, Tick{Position: r.Normalize(float64(i)), Label: r.categories[i]})
		}
	case r.isLog && span >= 2:
		powers := computeRoundValues(r.low, r.high, maxCount, 1)
		for _, power := range powers {
			t := Tick{Position: (power - r.low) / span, Label: formatTickLabel(math.Pow(10, power))}
			if powers[0] < -3 || powers[len(powers)-1] > 3 {
				t.Exponent = strconv.Itoa(int(power))
			}
			ticks = append(ticks, t)
		}
	default:
		for _, x := range r.computeTickValues(maxCount) {
			ticks = append(ticks, Tick{Position: r.Normalize(x), Label: formatTickLabel(x)})
		}
	}
	return ticks
}

// computeTickValues returns round values on a scale that is linear or spans less than two decades.
func (r AxisScale) computeTickValues(maxCount int) (values []float64) {
	if !r.isLog {
		return computeRoundValues(r.low, r.high, maxCount, 0)
	}
	low, high := math.Pow(10, r.low), math.Pow(10, r.high)
	if high < 8*low {
		return computeRoundValues(low, high, maxCount, 0)
	}
	for power := math.Floor(r.low); power <= r.high; power++ {
		for _, multiple := range []float64{1, 3} {
			if x := multiple * math.Pow(10, power); x >= low*(1-1e-9) && x <= high*(1+1e-9) {
				values = append(values, x)
			}
		}
	}
	return values
}

func computeRoundValues(low, high float64, maxCount int, minStep float64) (values []float64) {
	intervalCount := float64(max(maxCount, 2)) - 0.01
	minSpacing := max(high/intervalCount-low/intervalCount, minStep)
	unit := math.Pow(10, math.Floor(math.Log10(minSpacing)))
	step := 10 * unit
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*unit >= minSpacing {
			step = multiple * unit
		}
	}
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9 && len(values) < maxCount; i++ {
		values = append(values, i*step)
	}
	return values
}

func formatTickLabel(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // removes rounding error
	if x == 0 {
		return "0"
	}
	digits, exponent, found := strings.Cut(strconv.FormatFloat(x, 'g', -1, 64), "e")
	if power, _ := strconv.Atoi(exponent); found {
		return digits + "e" + strconv.Itoa(power)
	}
	return digits
}
