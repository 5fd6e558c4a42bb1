package main

import (
	"encoding/csv"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
)

// injectionExperiment has names that a page or a spreadsheet might execute.
const injectionExperiment = `
game:
  type: finite
  players: ["<script>", "=1+1"]
  actions: ["<img src=x>", "@a", "</svg>"]
  payoffs: [[0, -1, 2], [1, 0, -1], [-1, 1, 0]]
learner: hedge
rounds: 300
figures: {name: own, metric: gap, title: "<script>", y_label: "=1+1"}
`

// reportCase is a command, and the names of the figures that its page must have.
type reportCase struct{ command, figures string }

// specificReportCases has the kinds of game and page that have their own figures.
var specificReportCases = map[string]reportCase{
	"formula":     {"run bilinear --rounds 300 --replicates 3", "gap trajectory distance actions"},
	"constrained": {"run capped-charging --rounds 300", "prices profile-1"},
	"finite":      {"run injection.yaml", "own simplex joint"},
	"modelled":    {"run kiosks --rounds 20 --replicates 1", "posterior-1 policy"},
	"routing":     {"run roads --rounds 100", "map"},
	"events":      {"run bridge-closure --rounds 60", "timeline map-by-round map"},
	"market":      {"run electricity --rounds 100", "prices firms"},
	"periodic":    {"run electricity-wind --rounds 20", "periods period_prices"},
	"rebalancing": {"run bikes --rounds 12 --replicates 2", "stations"},
	"markov":      {"run pursuit --rounds 20", "policies values"},
	"lq":          {"run lq-three --rounds 100", "trajectory"},
	"dynamic":     {"run fishery --rounds 2 --set learner.iterations=2", "episodes"},
	"driving":     {"run driving-merge --rounds 2 --set learner.iterations=2", "episode-1"},
	"external":    {"run outside.yaml -- sh echo.sh", "actions"},
	"solution":    {"solve two-wells --all", "trajectory"},
	"study":       {"run study.yaml", "gap gap-map gap-by-loss rate-map"},
}

// listReportCases returns specificReportCases, and a run of an example for each family that has no entry there.
func listReportCases(t *testing.T) map[string]reportCase {
	t.Helper()
	cases := maps.Clone(specificReportCases)
	for _, descriptor := range catalog.Families {
		if _, hasCase := cases[descriptor.Name]; !hasCase {
			cases[descriptor.Name] = reportCase{command: "run " + spectest.FindFamilyExample(t, descriptor.Name) + " --rounds 20"}
		}
	}
	return cases
}

var inputFiles = map[string]string{
	"injection.yaml": injectionExperiment,
	"outside.yaml":   "game: {type: external, players: [{name: a, actions: {x: [0, 1]}}]}\nlearner: one-point\nrounds: 20\n",
	"echo.sh":        `while read -r line; do id=${line#*:}; echo "{\"id\": ${id%%,*}, \"rewards\": [$((${id%%,*} % 3))]}"; done`,
	"study.yaml": `
game: {players: [{name: "<script>", actions: {x: [0, 1]}, cost: (x - 0.3)^2}]}
rounds: 100
replicates: 3
sweep: {feedback.loss: [0, 0.3, 0.6, 0.9], feedback.noise: [0.01, 0.1, 1], learner: [rogd, optimistic]}
`,
}

func createInputDirectory(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	for name, text := range inputFiles {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

// runSettle runs settle in a directory. It need not reach its gap.
func runSettle(t *testing.T, directory string, args ...string) {
	t.Helper()
	program := exec.Command("settle", args...)
	program.Dir, program.Env = directory, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := program.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 3) {
		t.Fatalf("settle %v: %v\n%s", args, err, output)
	}
}

func readFileText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// layoutCheckScript lists what is wrong with a page as the browser has laid it out.
const layoutCheckScript = `{
	const faults = [], all = selector => [...document.querySelectorAll(selector)], page = document.documentElement;
	if (page.scrollWidth > page.clientWidth) faults.push("it scrolls sideways");
	if (all("script, img, iframe").length) faults.push("a name became markup");
	if (document.body.firstElementChild != document.querySelector("header:has(h1)")) faults.push("the verdict is not first");
	for (const text of all("figure text")) {
		const box = text.getBoundingClientRect();
		if (box.left < 0 || box.right > page.clientWidth) faults.push(text.textContent + " is off the screen");
		if (text.getAttribute("font-size") * text.closest(".panels > svg").clientWidth / 360 < 7) faults.push(text.textContent + " is too small");
	}
	if (all("figure").some(figure => /NaN|Inf/.test(figure.innerHTML.replace(/>[^<]*</g, "")))) faults.push("a figure has a non-finite coordinate");
	faults.join("; ") + "|" + all("figure").map(figure => figure.id).join(" ") + "|" + document.body.textContent
}`

func TestReportLayoutAtPhoneWidth(t *testing.T) {
	const phoneWidth = 360
	b, directory := openBrowser(t), createInputDirectory(t)
	inspect := func(path, figures string) (text string) {
		value, unexpectedEvents := b.evaluateOnPage(path, phoneWidth, layoutCheckScript)
		parts := strings.SplitN(value, "|", 3)
		if len(parts) < 3 || parts[0] != "" || unexpectedEvents != nil {
			t.Fatalf("%s: %.500s %v", path, value, unexpectedEvents)
		}
		for name := range strings.FieldsSeq(figures) {
			if !slices.Contains(strings.Fields(parts[1]), name) {
				t.Errorf("%s has no figure %s, only %s", path, name, parts[1])
			}
		}
		return parts[2]
	}
	for name, page := range listReportCases(t) {
		runSettle(t, directory, slices.Insert(strings.Fields(page.command), 1, "--threads", "1", "--out", name)...)
		text := inspect(filepath.Join(directory, name, "report.html"), page.figures)
		for _, written := range []string{"<script>", "=1+1", "<img src=x>", "</svg>"} {
			if name == "finite" && !strings.Contains(text, written) {
				t.Errorf("the page does not show %s", written)
			}
		}
	}
	runSettle(t, directory, "gallery", "local-stability", "dominated-actions", "three-players", "--threads", "1")
	inspect(filepath.Join(directory, "gallery", "gallery.html"), "local-stability dominated-actions")

	// Control: the browser does report a page's requests and parse errors.
	faultyPage := filepath.Join(directory, "faulty.html")
	if err := os.WriteFile(faultyPage, []byte(`<img src="absent.png"><svg><path d="MNaN"/></svg>`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, unexpectedEvents := b.evaluateOnPage(faultyPage, phoneWidth, `""`); !regexp.MustCompile(`(?s)absent\.png.*NaN|NaN.*absent\.png`).MatchString(strings.Join(unexpectedEvents, "")) {
		t.Errorf("a faulty page gave %v", unexpectedEvents)
	}
}

func TestReportRebuildsEveryPageFromItsDirectory(t *testing.T) {
	directory := createInputDirectory(t)
	for name, page := range listReportCases(t) {
		runSettle(t, directory, slices.Insert(strings.Fields(page.command), 1, "--threads", "1", "--out", name)...)
		first := readFileText(t, directory, name, "report.html")
		for _, derivedFile := range []string{"report.html", "experiment.yaml", "figures"} {
			if err := os.RemoveAll(filepath.Join(directory, name, derivedFile)); err != nil {
				t.Fatal(err)
			}
		}
		runSettle(t, directory, "report", name)
		if again := readFileText(t, directory, name, "report.html"); again != first {
			at := 0
			for at < min(len(first), len(again)) && first[at] == again[at] {
				at++
			}
			t.Errorf("%s was\n%.200s\nand became\n%.200s", name, first[max(at-80, 0):], again[max(at-80, 0):])
		}
		for figure := range strings.FieldsSeq(page.figures) {
			for extension, start := range map[string]string{".svg": "<svg", ".pdf": "%PDF", ".csv": ""} {
				if text := readFileText(t, directory, name, "figures", figure+extension); !strings.HasPrefix(text, start) || strings.Count(text, "\n") < 1 {
					t.Errorf("%s of %s is %.50q", figure+extension, name, text)
				}
			}
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	directory := createInputDirectory(t)
	runSettle(t, directory, "run", "injection.yaml", "--out", "out")
	runSettle(t, directory, "report", "out")
	tables, _ := filepath.Glob(filepath.Join(directory, "out", "*.csv"))
	figures, _ := filepath.Glob(filepath.Join(directory, "out", "figures", "*.csv"))
	escapedCount := 0
	for _, path := range append(tables, figures...) {
		rows, err := csv.NewReader(strings.NewReader(readFileText(t, path))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range slices.Concat(rows...) {
			if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@") == 0 {
				t.Errorf("%s has the cell %s", path, cell)
			} else if cell == "'=1+1" && slices.Contains(figures, path) {
				escapedCount++
			}
		}
	}
	if escapedCount == 0 {
		t.Error("no figure's data names the player")
	}
}
