package vec

import "math"

// The functions of this file replace those of SIMD libraries, whose rounding depends on the processor.

// DotLanes is the length of a vector of [Dot], whose partial sums fill one block.
const DotLanes = 4

// Dot returns the inner product of a and the same length of b.
func Dot(a, b []float64) float64 {
	if b = b[:len(a)]; Best != Plain {
		return dotAVX2(a, b)
	}
	return computePlainDot(a, b)
}

func computePlainDot(a, b []float64) float64 {
	var sums [Block]float64
	for ; len(a) >= Block; a, b = a[Block:], b[Block:] {
		for i := range sums {
			sums[i] = math.FMA(a[i], b[i], sums[i])
		}
	}
	for ; len(a) >= DotLanes; a, b = a[DotLanes:], b[DotLanes:] {
		for i := range DotLanes {
			sums[i] = math.FMA(a[i], b[i], sums[i])
		}
	}
	for half := Block / 2; half > 0; half /= 2 {
		for i := range half {
			sums[i] += sums[i+half]
		}
	}
	for i, x := range a {
		sums[0] = math.FMA(x, b[i], sums[0])
	}
	return sums[0]
}

// AddScaled adds factor times the same length of x to dst, with one rounding.
func AddScaled(dst []float64, factor float64, x []float64) {
	if x = x[:len(dst)]; Best != Plain {
		addScaledAVX2(dst, factor, x)
		return
	}
	for i, entry := range x {
		dst[i] = math.FMA(factor, entry, dst[i])
	}
}
