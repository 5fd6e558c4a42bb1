package server

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/settle.git/internal/service/agents"
)

// A metricRegistry holds the counters since the server started. Prometheus's client libraries would add to the
// start-up time of every command.
type metricRegistry struct {
	sync.Mutex
	decisions int
	outcomes  map[agents.Outcome]int
	errors    map[int]int // by status
	durations map[string]*histogram
}

var bucketBounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, math.Inf(1)}

type histogram struct {
	counts [len(bucketBounds)]int
	sum    float64
}

func newMetricRegistry() *metricRegistry {
	outcomes := map[agents.Outcome]int{agents.Applied: 0, agents.Lost: 0, agents.Repeated: 0, agents.Closed: 0}
	return &metricRegistry{outcomes: outcomes, errors: map[int]int{}, durations: map[string]*histogram{}}
}

func (m *metricRegistry) runLocked(f func()) {
	m.Lock()
	defer m.Unlock()
	f()
}

func (m *metricRegistry) observeDuration(call string, startTime time.Time) {
	seconds := time.Since(startTime).Seconds()
	bucket, _ := slices.BinarySearch(bucketBounds[:], seconds)
	m.runLocked(func() {
		if m.durations[call] == nil {
			m.durations[call] = &histogram{}
		}
		m.durations[call].counts[bucket]++
		m.durations[call].sum += seconds
	})
}

func (s *Server) decideAndCount(requests ...agents.DecisionRequest) []agents.Result[agents.Decision] {
	results := s.agents.Decide(requests...)
	s.meters.runLocked(func() {
		for _, r := range results {
			if r.Err == nil {
				s.meters.decisions++
			}
		}
	})
	return results
}

func (s *Server) learnAndCount(feedback ...agents.Feedback) []agents.Result[agents.FeedbackReply] {
	results := s.agents.Learn(feedback...)
	s.meters.runLocked(func() {
		for _, r := range results {
			if r.Err == nil {
				s.meters.outcomes[r.Reply.Outcome]++
			}
		}
	})
	return results
}

// An exposition is text in Prometheus's format 0.0.4.
type exposition []byte

// addMetricFamily starts a metric family, and returns a function that adds a sample. Its labels may begin with a name
// suffix.
func (e *exposition) addMetricFamily(name, kind, help string) func(labels string, value any) {
	*e = fmt.Appendf(*e, "# HELP settle_%[1]s %[3]s\n# TYPE settle_%[1]s %[2]s\n", name, kind, help)
	return func(labels string, value any) { *e = fmt.Appendf(*e, "settle_%s%s %v\n", name, labels, value) }
}

func (m *metricRegistry) appendTo(e *exposition) {
	e.addMetricFamily("decisions_total", "counter", "Decisions made.")("", m.decisions)
	add := e.addMetricFamily("feedback_total", "counter", "Feedback by its outcome; lost includes the decisions that timed out.")
	for _, outcome := range slices.Sorted(maps.Keys(m.outcomes)) {
		add(fmt.Sprintf("{outcome=%q}", outcome), m.outcomes[outcome])
	}
	add = e.addMetricFamily("errors_total", "counter", "Calls that failed, by their status.")
	for _, status := range slices.Sorted(maps.Keys(m.errors)) {
		add(fmt.Sprintf(`{status="%d"}`, status), m.errors[status])
	}
	add = e.addMetricFamily("call_duration_seconds", "histogram", "Time to answer a call, with the wait for the disk.")
	for _, call := range slices.Sorted(maps.Keys(m.durations)) {
		total := 0
		for i, count := range m.durations[call].counts {
			total += count
			add(fmt.Sprintf(`_bucket{call=%q,le="%v"}`, call, bucketBounds[i]), total)
		}
		add(fmt.Sprintf("_sum{call=%q}", call), m.durations[call].sum)
		add(fmt.Sprintf("_count{call=%q}", call), total)
	}
}

func (s *Server) handleMetrics(w http.ResponseWriter, _ *http.Request) error {
	totals, failing := s.agents.Totals(), 0
	if s.store.LastCommitError() != nil {
		failing = 1
	}
	var e exposition
	e.addMetricFamily("agents", "gauge", "Agents in the store.")("", totals.AgentCount)
	e.addMetricFamily("open_decisions", "gauge", "Decisions that wait for feedback.")("", totals.OpenDecisionCount)
	e.addMetricFamily("store_bytes", "gauge", "Size of the store's contents.")("", totals.StoreBytes)
	e.addMetricFamily("store_failing", "gauge", "1 if the latest write to the disk failed.")("", failing)
	s.meters.runLocked(func() { s.meters.appendTo(&e) })
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write(e) // it fails only if the client has disconnected
	return nil
}
