package results

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
)

// profileTable names the table of a solution's or a run's profile, which has a row for each entry.
const profileTable = "profile"

// SolutionSweep is the outcome of a solver in each cell of a sweep.
type SolutionSweep struct {
	Header
	// Status is the worst of any cell.
	Status   certify.Status         `json:"status"`
	Reason   string                 `json:"reason"`
	Statuses map[certify.Status]int `json:"statuses"`
	Seconds  float64                `json:"seconds"`
	Grid     sweep.Grid             `json:"sweep"`
	Cells    []SolvedCell           `json:"cells"`

	study     *Study       // derives the status
	files     *StudyWriter // nil if nothing is saved
	startTime time.Time
}

// SolvedCell is one combination of a sweep's values. Its tables are only in the sweep's files.
type SolvedCell struct {
	Index    int                       `json:"cell"`
	Settings map[string]jsontext.Value `json:"settings"`
	Solution
}

// NewSolutionSweep returns a sweep with no cells, whose files go to outputDir unless that is nil. The caller must call
// [SolutionSweep.Discard].
func NewSolutionSweep(name string, grid sweep.Grid, notices []string, outputDir *OutputDir) *SolutionSweep {
	s := &SolutionSweep{Header: newHeader(solveCommand, name, nil), Grid: grid, study: NewStudy(name, grid), startTime: time.Now()}
	if s.Notices = notices; outputDir != nil {
		s.files = outputDir.newStudyWriter(s.study)
	}
	return s
}

// AddCell adds the solution of the next cell.
func (s *SolutionSweep) AddCell(solution *Solution) error {
	cell := SolvedCell{len(s.Cells), GetCellSettings(s.Grid, len(s.Cells)), *solution}
	cell.Tables = nil
	s.Cells = append(s.Cells, cell)
	s.study.Statuses[solution.Status]++
	if s.files == nil {
		return nil
	}
	var samples []metricSamples
	for _, m := range solution.ListMetrics() {
		samples = append(samples, metricSamples{m.Name, []float64{m.Value}})
	}
	tables := slices.Concat(solution.Tables, tabulateProfile(solution.Players, solution.Profile))
	s.study.addTableNames(newHeader(solveCommand, s.Name, tables).TableNames)
	s.files.addTablesAndMetrics(s.files.formatCellKeys(cell.Index), tables, samples)
	return s.files.err
}

// Finish completes the summary, and saves the files.
func (s *SolutionSweep) Finish() error {
	s.study.setStatusAndReason()
	s.Status, s.Reason, s.Statuses, s.TableNames = s.study.Status, s.study.Reason, s.study.Statuses, s.study.TableNames
	if s.Seconds = time.Since(s.startTime).Seconds(); s.files == nil {
		return nil
	}
	return s.files.commitWithSummary(s.WriteJSON)
}

// Discard removes the files that were not saved. It may be deferred.
func (s *SolutionSweep) Discard() {
	if s.files != nil {
		s.files.Discard()
	}
}

// WriteJSON implements [Outcome].
func (s *SolutionSweep) WriteJSON(w io.Writer) error { return WriteJSON(w, s) }

func (s *SolutionSweep) listDetailFiles() []outputFile { return nil }

func (s *SolutionSweep) isInterrupted() bool { return s.Status == certify.Interrupted }

// isConsistent reports whether a summary that was read has cells, and no more than its grid.
func (s *SolutionSweep) isConsistent() bool {
	hasEmptyKey := slices.ContainsFunc(s.Grid, func(key sweep.Key) bool { return len(key.Values) == 0 })
	return len(s.Grid) > 0 && !hasEmptyKey && len(s.Cells) > 0 && len(s.Cells) <= s.Grid.CellCount()
}

// NamedValue is the value of a metric.
type NamedValue struct {
	Name  string
	Value float64
}

// ListMetrics returns the gap, the metrics and the payoffs, by the names that they have in a run.
func (s *Solution) ListMetrics() (metrics []NamedValue) {
	if gap := getFiniteGap(s.Gap); gap != nil {
		metrics = append(metrics, NamedValue{game.GapMetric, gap.Value})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Metrics)) {
		metrics = append(metrics, NamedValue{name, s.Metrics[name]})
	}
	if len(s.Payoffs) != len(s.Players) {
		return metrics
	}
	if _, hasWelfare := s.Metrics[game.WelfareMetric]; !hasWelfare {
		welfare := NamedValue{Name: game.WelfareMetric}
		for i, payoff := range s.Payoffs {
			welfare.Value += payoff * float64(s.Players[i].Count)
		}
		metrics = append(metrics, welfare)
	}
	for i, payoff := range s.Payoffs {
		metrics = append(metrics, NamedValue{metric.PayoffPrefix + s.Players[i].Name, payoff})
	}
	return metrics
}

// tabulateProfile returns the table of profile, or none if that is nil.
func tabulateProfile(groups []Group, profile [][]float64) []game.Table {
	t := game.Table{Name: profileTable, Columns: []string{"player", "action", "value"}}
	for _, g := range groups {
		for member := 0; member < g.Count && len(profile) > 0; member++ {
			player, values := game.Group{Name: g.Name, Players: g.Count}.PlayerName(member), profile[0]
			for _, action := range g.Actions {
				for k := 0; k < action.Size && len(values) > 0; k++ {
					t.Rows, values = append(t.Rows, []any{player, action.formatComponent(k, len(g.Actions) > 1), values[0]}), values[1:]
				}
			}
			profile = profile[1:]
		}
	}
	if t.Rows == nil {
		return nil
	}
	return []game.Table{t}
}

// formatComponent names a component. A choice is prefixed with its action if isOneOfSeveral.
func (a Action) formatComponent(component int, isOneOfSeveral bool) string {
	switch {
	case len(a.Choices) == a.Size && isOneOfSeveral:
		return a.Name + ": " + a.Choices[component]
	case len(a.Choices) == a.Size:
		return a.Choices[component]
	case a.Size == 1:
		return a.Name
	}
	return fmt.Sprintf("%s[%d]", a.Name, component)
}
