package rundata

// Trace holds rows of values, at rounds spaced evenly on a log scale and at the last round.
type Trace struct {
	Rounds []int
	Values []float64 // in row-major order
}

// Row returns the values at Rounds[i].
func (t Trace) Row(i int) []float64 {
	width := len(t.Values) / len(t.Rounds)
	return t.Values[i*width:][:width]
}

// Last returns the last row.
func (t Trace) Last() []float64 { return t.Row(len(t.Rounds) - 1) }

// Column returns value i of each row.
func (t Trace) Column(i int) []float64 {
	values := make([]float64, len(t.Rounds))
	for row := range values {
		values[row] = t.Row(row)[i]
	}
	return values
}

// Path is a trace of the first entries of a profile.
type Path struct {
	Names []string
	Trace
}

// LastPlaySuffix ends the names of the columns of a [Path] that hold the last play, where the profile
// is the average play.
const LastPlaySuffix = " (last play)"
