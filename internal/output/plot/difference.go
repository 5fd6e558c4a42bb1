package plot

import "math"

// In a table of differences, these follow the name of each compared column.
const (
	BeforeSuffix = "_before"
	AfterSuffix  = "_after"
	ChangeSuffix = "_change"
)

// GetChanges returns the change in column for each row of a table of differences. A missing value counts as 0.
func (f Frame) GetChanges(column string) []float64 {
	changes := make([]float64, len(f.Rows))
	before, after := f.GetNumbers(column+BeforeSuffix), f.GetNumbers(column+AfterSuffix)
	for i := range changes {
		if !math.IsNaN(after[i]) {
			changes[i] = after[i]
		}
		if !math.IsNaN(before[i]) {
			changes[i] -= before[i]
		}
	}
	return changes
}
