package catalog_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/external"
	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

var update = flag.Bool("update", false, "rewrite the manual's table of combinations")

const combinationsPage = "../../docs/combinations.md"

// representativeExamples pairs a column of the table with an example of that kind of game.
var representativeExamples = [][2]string{
	{"formula", "kelly"}, {"constrained", "capped-charging"}, {"finite", "rock-paper-scissors"}, {"grid", "auction"}, {"private", "first-price"}, {"routing", "braess"},
	{"atomic", "commuters"}, {"rebalancing", "bikes"}, {"market", "electricity"},
	{"markov", "ratio"}, {"coupled", "duality-gap"}, {"lq", "lqr"}, {"dynamic", "fishery"}, {"driving", "driving-merge"}, {"external", "../../examples/programs/cournot.yaml"},
}

// listRepresentativeExamples returns representativeExamples, and a column with an example for each family that has no entry there.
func listRepresentativeExamples(t *testing.T) [][2]string {
	t.Helper()
	columns := slices.Clone(representativeExamples)
	for _, descriptor := range catalog.Families {
		if !slices.ContainsFunc(columns, func(column [2]string) bool { return column[0] == descriptor.Name }) {
			columns = append(columns, [2]string{descriptor.Name, spectest.FindFamilyExample(t, descriptor.Name)})
		}
	}
	return columns
}

// cheapOverrides reduces the cost of the examples that simulate many episodes in each round.
var cheapOverrides = map[string][]string{
	"first-price":                          {"game.params.points=3"},
	"fishery":                              {"rounds=1", "game.horizon=2"},
	"driving-merge":                        {"rounds=1", "game.scenario.seconds=0.4", "game.scenario.cars=[{lane: 1, at: 0, speed: 12}]"},
	"../../examples/programs/cournot.yaml": {"rounds=2"},
}

// serveCournotMarket serves a Cournot market to any number of runs, as a user's program would.
func serveCournotMarket(t *testing.T) external.Program {
	t.Helper()
	directory, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", filepath.Join(directory, "s"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(directory) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serveConnection(conn)
		}
	}()
	return external.Program{Socket: listener.Addr().String()}
}

func serveConnection(conn net.Conn) {
	defer conn.Close()
	var request struct {
		ID      int
		Actions [][]float64
	}
	for requests := jsontext.NewDecoder(conn); json.UnmarshalDecode(requests, &request, json.MatchCaseInsensitiveNames(true)) == nil; {
		var rewards []float64
		var gradients [][]float64
		quantities := slices.Concat(request.Actions...)
		for _, q := range quantities {
			price := 1 - floats.Sum(quantities)
			rewards, gradients = append(rewards, q*price), append(gradients, []float64{price - q})
		}
		_ = json.MarshalEncode(jsontext.NewEncoder(conn), map[string]any{"id": request.ID, "rewards": rewards, "gradients": gradients})
	}
}

// checkConformance reports whether a combination runs. One that does not must be rejected before round 1.
func checkConformance(t *testing.T, program external.Program, example, learner, channel string) bool {
	t.Helper()
	if learner == "hmarl" {
		learner += ", iterations: 1, anchors: 1"
	}
	if learner == "formula" { // it remembers a scalar and a vector with each decision
		signal := map[bool]string{true: "gradient", false: "payoff * direction"}[strings.Contains(channel, "full")]
		learner += ", state: {x: start}, decide: {direction: sphere(), action: project(x + 0.001 * direction)}, strategy: x, " +
			"update: {x: project(x + 0.001 / (1 + delay) * " + signal + " / (1 + norm(" + signal + ")))}"
	}
	settings := []string{"learner={type: " + learner + "}", "feedback=" + channel, "rounds=12", "until=null"}
	e, err := spectest.Open(t, example, append(settings, cheapOverrides[example]...)...).ReadExperiment(t.Context())
	if e.Program = program; err == nil {
		t.Run(fmt.Sprint(example, " ", learner, " ", channel), func(t *testing.T) { err = settletest.ConformsOrRefuses(t, e) })
	}
	if err != nil && !strings.Contains(err.Error(), "learner") && !strings.Contains(err.Error(), "feedback") {
		t.Errorf("%s with %s and %s failed with %v", example, learner, channel, err)
	}
	return err == nil
}

func TestEveryCombinationConformsOrIsRefused(t *testing.T) {
	var table strings.Builder
	program, columns := serveCournotMarket(t), listRepresentativeExamples(t)
	table.WriteString("| learner |")
	for _, kind := range columns {
		table.WriteString(" " + kind[0] + " |")
	}
	table.WriteString("\n|---|" + strings.Repeat("---|", len(columns)))
	for _, learner := range catalog.Builtin.ListLearnerNames() {
		if learner == "external" { // it accepts whatever its program accepts
			continue
		}
		fmt.Fprintf(&table, "\n| `%s` |", learner)
		for _, kind := range columns {
			for i, feedbackKind := range feedback.Kinds {
				impaired := fmt.Sprintf("{kind: %s, loss: 0.3, noise: 0.01", feedbackKind)
				if letter := "FPA"[i : i+1]; checkConformance(t, program, kind[1], learner, impaired+", delay: {law: geometric, mean: 2}}") {
					table.WriteString(" " + letter)
				} else if checkConformance(t, program, kind[1], learner, impaired+"}") {
					table.WriteString(" " + strings.ToLower(letter))
				}
			}
			table.WriteString(" |")
		}
	}
	page, err := os.ReadFile(combinationsPage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), "| learner |")
	if expected := introduction + table.String() + "\n"; *update {
		err = os.WriteFile(combinationsPage, []byte(expected), 0o600)
	} else if string(page) != expected {
		t.Errorf("the manual's table is out of date; run `go test ./internal/catalog -run Combination -update`\n%s", table.String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
