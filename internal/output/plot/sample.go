package plot

// SampleIndices returns at most maxCount evenly spaced indices in [0, n), including the first and the
// last.
func SampleIndices(n, maxCount int) []int {
	indices := make([]int, max(min(n, maxCount), 0))
	for i := 1; i < len(indices); i++ {
		indices[i] = i * (n - 1) / (len(indices) - 1)
	}
	return indices
}

// SampleEvenly returns the elements of all at [SampleIndices].
func SampleEvenly[T any](all []T, maxCount int) (sample []T) {
	for _, i := range SampleIndices(len(all), maxCount) {
		sample = append(sample, all[i])
	}
	return sample
}

// ToFloats converts integers to coordinates.
func ToFloats(integers []int) []float64 {
	values := make([]float64, len(integers))
	for i, n := range integers {
		values[i] = float64(n)
	}
	return values
}
