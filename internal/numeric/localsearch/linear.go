package localsearch

// SolveLinearSystem returns an x for which multiply gives rightHandSide to within a relative tolerance, by GMRES.
// It returns false if multiply does, or if no progress is made. It overwrites rightHandSide.
func SolveLinearSystem(rightHandSide []float64, tolerance float64, multiply func(dst, v []float64) bool) ([]float64, bool) {
	x := make([]float64, len(rightHandSide))
	return x, new(gmresSolver).solveLinearSystem(x, rightHandSide, tolerance*computeNorm(rightHandSide), multiply)
}
