package report

import (
	"fmt"
	"io"
	"strings"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/service/agents"
)

// ServiceStatus is the state of a live service.
type ServiceStatus struct {
	Version string
	Seconds float64 // since it started
	Failure error   // of the latest write to its store
	Totals  agents.Totals
	Limits  agents.Limits
	Page    agents.Page
}

// WriteStatusPage writes the page of a live service.
func WriteStatusPage(w io.Writer, s ServiceStatus) error {
	const maxStrategyEntries = 8
	class, verdict, reason := "converged", "Serving", "everything that has been acknowledged is on disk"
	if s.Failure != nil {
		class, verdict, reason = "", "Cannot write", s.Failure.Error()
	}
	m := newHTMLBuilder()
	m.writeHead("Settle: " + verdict)
	m.printf("<header class=\"%s\">\n<p class=\"name\">Settle %s</p>\n<h1>%s</h1>\n<p class=\"reason\">%s.</p>\n</header>\n", class, s.Version, verdict, reason)
	m.writeSummaryFacts([]fact{
		{"Agents", plot.FormatInteger(s.Totals.AgentCount) + " of at most " + plot.FormatInteger(s.Limits.MaxAgents)},
		{"Open decisions", plot.FormatInteger(s.Totals.OpenDecisionCount) + " of at most " + plot.FormatInteger(s.Limits.MaxOpenDecisions)},
		{"Store", fmt.Sprintf("%.1f MB of at most ", float64(s.Totals.StoreBytes)/(1<<20)) + plot.FormatInteger(s.Limits.MaxStoreBytes>>20)},
		{"Up for", formatDuration(s.Seconds)},
	})
	t := textTable{Title: "Agents", Columns: []string{"name", "learner", "decisions", "feedbacks", "lost", "open", "reception", "strategy"}}
	for _, a := range s.Page.Agents {
		var numbers []string
		for _, x := range a.Strategy[:min(len(a.Strategy), maxStrategyEntries)] {
			numbers = append(numbers, formatNumber(x))
		}
		if len(a.Strategy) > maxStrategyEntries {
			numbers = append(numbers, "…")
		}
		t.addRow(a.Name, a.Learner, a.Decisions, a.Feedbacks, a.Lost, a.Open, a.Reception, strings.Join(numbers, ", "))
	}
	if t.Rows != nil {
		m.writeTable(t)
	}
	m.printfIfNotEmpty("<p><a href=\"?after=%s\">More agents</a></p>\n", s.Page.Next) // names need no escape in a query
	m.printf("</body>\n</html>\n")
	_, err := w.Write(m.text)
	return err
}
