//go:build !linux

package memory

// queryProcessLimit returns a terabyte on systems that page to disk on demand.
func queryProcessLimit(float64) float64 { return 1 << 40 }
