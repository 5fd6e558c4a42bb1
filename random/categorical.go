package random

// SampleIndex draws an index from the categorical distribution with the given probabilities.
func (k Key) SampleIndex(probabilities []float64) int {
	return QuantileIndex(probabilities, k.Uniform())
}

// QuantileIndex returns the index at which the cumulative sum of probabilities passes quantile. It never
// returns the index of a zero probability, even if they sum to slightly less than 1.
func QuantileIndex(probabilities []float64, quantile float64) (index int) {
	cumulative := 0.0
	for i, probability := range probabilities {
		if probability > 0 && cumulative <= quantile {
			index = i
		}
		cumulative += probability
	}
	return index
}
