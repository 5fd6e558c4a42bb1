package results

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
)

// Study is the header of a sweep's summary. Its cells follow in the file, and are never all in memory.
type Study struct {
	Header
	// Status is the worst of any cell.
	Status certify.Status `json:"status"`
	Reason string         `json:"reason"`
	// Statuses counts the cells by status. Rounds and Replicates are the maxima over the cells.
	Statuses   map[certify.Status]int `json:"statuses"`
	Rounds     int                    `json:"rounds"`
	Replicates int                    `json:"replicates"`
	Reused     int                    `json:"reused"` // replicates in all cells
	Seconds    float64                `json:"seconds"`
	Grid       sweep.Grid             `json:"sweep"`

	// MissedTarget is true if some cell did not reach its target gap, until.
	MissedTarget bool `json:"-"`
}

// NewStudy returns a study with no cell played.
func NewStudy(name string, grid sweep.Grid) *Study {
	return &Study{Header: newHeader(runCommand, name, nil), Statuses: map[certify.Status]int{}, Grid: grid}
}

// WriteJSON implements [Outcome].
func (s *Study) WriteJSON(w io.Writer) error { return WriteJSON(w, s) }

func (s *Study) listDetailFiles() []outputFile { return nil }

func (s *Study) isInterrupted() bool { return s.Status == certify.Interrupted }

// CountPlayedCells returns the number of cells that have results.
func (s *Study) CountPlayedCells() (cells int) {
	for _, count := range s.Statuses {
		cells += count
	}
	return cells
}

func (s *Study) recordRun(r *Run) {
	s.Statuses[r.Status]++
	s.Rounds, s.Replicates, s.Reused = max(s.Rounds, r.Rounds), max(s.Replicates, r.Replicates), s.Reused+r.Reused
	s.MissedTarget = s.MissedTarget || r.Until > 0 && r.Status != certify.Converged
	s.addTableNames(r.TableNames)
}

func (s *Study) addTableNames(names []string) {
	for _, name := range names {
		if !slices.Contains(s.TableNames, name) {
			s.TableNames = append(s.TableNames, name)
		}
	}
}

// setStatusAndReason derives Status and Reason from the cells' statuses.
func (s *Study) setStatusAndReason() {
	var parts []string
	for _, status := range []certify.Status{certify.Converged, certify.Improving, certify.Stalled, certify.Cycling, certify.Diverged, certify.Interrupted} {
		if count := s.Statuses[status]; count > 0 {
			word := string(status)
			if status == certify.Improving {
				word = "still improving"
			}
			s.Status, parts = status, append(parts, fmt.Sprint(count, " ", word))
		}
	}
	if remaining := s.Grid.CellCount() - s.CountPlayedCells(); remaining > 0 {
		s.Status, parts = certify.Interrupted, append(parts, fmt.Sprint(remaining, " not reached before the study was stopped"))
	}
	switch cells := s.Grid.CellCount(); {
	case len(parts) > 1 || s.CountPlayedCells() < cells:
		s.Reason = fmt.Sprintf("the sweep has %d cells: %s", cells, strings.Join(parts, ", "))
	case cells == 1:
		s.Reason = "the sweep's one cell ended so"
	default:
		s.Reason = fmt.Sprintf("all %d cells of the sweep ended so", cells)
	}
}

// Cell is one combination of a sweep's values. It has no path.
type Cell struct {
	Index    int                       `json:"cell"`
	Settings map[string]jsontext.Value `json:"settings"`
	*Run
	Comparisons []Comparison `json:"comparisons,omitempty"`

	samples []metricSamples
}

// GetCellSettings returns the value of each swept key in a cell.
func GetCellSettings(grid sweep.Grid, index int) map[string]jsontext.Value {
	settings := map[string]jsontext.Value{}
	for i, key := range grid {
		settings[key.Path] = key.Values[grid.ValueIndex(index, i)]
	}
	return settings
}

// NewCell wraps r as cell index of grid, and adds the metrics of convergence speed.
func NewCell(grid sweep.Grid, index int, r *Run) *Cell {
	c := &Cell{Index: index, Settings: GetCellSettings(grid, index), Run: r}
	speeds := r.computeSpeedSamples()
	c.samples = slices.Concat(r.collectFinalSamples(), speeds, r.collectPayoffSamples())
	for _, m := range speeds {
		if values := m.getDefinedValues(); len(values) > 0 {
			r.Metrics[m.name] = computeSpread(values)
		}
	}
	return c
}

// getDefinedValues returns the values, without the replicates whose rate could not be fitted.
func (m metricSamples) getDefinedValues() []float64 {
	if m.name != metric.Rate {
		return m.values
	}
	return slices.DeleteFunc(slices.Clone(m.values), math.IsNaN)
}
