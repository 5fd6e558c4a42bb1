package results

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

var sampleJob = Job{Name: "market", Command: "run", Experiment: []byte("replicates: 2\n"), Compare: func([]byte) error { return nil }}

var sampleTable = game.Table{Name: "flows", Columns: []string{"from", "=to", "flow"}, Rows: [][]any{
	{1, "=1+1", 0.1 + 1e-17}, {2, "'quoted, \"twice\"\nover", 4231335.287107441}, {3, "007", 5e-324}, {4, " @SUM(A1)", -1e300},
}}

func newSampleRun() *Run {
	first := rundata.Trace{Rounds: []int{1, 10}, Values: []float64{1.0 / 3, -2, 1e-9, math.Inf(-1)}}
	second := rundata.Trace{Rounds: []int{1, 2, 3}, Values: []float64{1, 2, 3, 4, 5, 6.5}}
	stats := []rundata.PayoffStats{{SwapRegret: new(0.0)}}
	return &Run{
		Header: newHeader(runCommand, "market", []game.Table{sampleTable}),
		Status: certify.Improving, Reason: "so it went", Learners: []string{"rogd"}, Rounds: 10, Replicates: 2,
		Gap:       &certify.Gap{Value: 1e-9, Measure: "nash", Kind: game.UpperBound},
		Players:   []Player{{Group{"=a", 2, []Action{{"x", 2, []string{"l", "r"}}}}, 0.25, game.Exact, 0.5, game.Estimate, new(Number(0.75))}},
		Metrics:   map[string]Spread{"gap": {1, 2, 3, 4, Interval{}}},
		ProfileIs: "last", Profile: [][]float64{{math.Pi, 0}, {1e-300, 1e22}},
		MetricNames:      []string{"gap", "-cost, in €"},
		ReplicateResults: []rundata.Replicate{{Rounds: 10, Trace: first, PayoffStats: stats}, {Rounds: 3, Trace: second, PayoffStats: stats}},
		Path:             rundata.Path{Names: []string{"=a 1: l", "=a 1: r"}, Trace: second},
		Tables:           []game.Table{sampleTable},
	}
}

func saveOutcome(t *testing.T, o Outcome) *OutputDir {
	t.Helper()
	f, err := ClaimOutputDir(filepath.Join(t.TempDir(), "out"), sampleJob)
	if err == nil {
		err = f.Save(o)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func readFileText(t *testing.T, elements ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func assertInputError(t *testing.T, err error, cause string) {
	t.Helper()
	if _, invalid := errors.AsType[*game.InputError](err); !invalid || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, expected an input error about %q", err, cause)
	}
}

func TestOutcomesSurviveRoundTrip(t *testing.T) {
	one := solve.Equilibrium{Profile: [][]float64{{1.0 / 3, 2.0 / 3}}, Exact: [][]string{{"1/3", "2/3"}}, Gap: *newSampleRun().Gap}
	solution := &Solution{
		Header:      newHeader(solveCommand, "market", []game.Table{sampleTable}),
		Equilibrium: one, Equilibria: []solve.Equilibrium{one}, Complete: new(true), Tables: []game.Table{sampleTable},
	}
	for _, expected := range []Outcome{newSampleRun(), solution} {
		directory := saveOutcome(t, expected)
		if run, ok := expected.(*Run); ok { // only the traces are read
			run.ReplicateResults[0].PayoffStats, run.ReplicateResults[1].PayoffStats = nil, nil
		}
		if actual, err := directory.ReadOutcome(); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("got %+v, %v\nexpected %+v", actual, err, expected)
		}
	}
}

func TestLargeProfileKeepsEveryDigit(t *testing.T) {
	run, draws := newSampleRun(), rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		run.Profile = append(run.Profile, []float64{draws.NormFloat64() * math.Pow(10, float64(draws.IntN(60)-30))})
	}
	var actual struct {
		Profile [][]float64 `json:"profile"`
	}
	if err := json.Unmarshal([]byte(readFileText(t, saveOutcome(t, run).Path, summaryFile)), &actual); err != nil || !reflect.DeepEqual(actual.Profile, run.Profile) {
		t.Errorf("the profile changed: %v", err)
	}
}

func TestNonFiniteNumbersAreNull(t *testing.T) {
	run := newSampleRun()
	run.Players[0].Payoff, run.Prices, run.Profile = Number(math.Inf(-1)), []float64{math.Inf(1)}, [][]float64{{math.NaN()}}
	text := readFileText(t, saveOutcome(t, run).Path, summaryFile)
	compact := jsontext.Value(text)
	if compact.Compact() != nil || !strings.Contains(text, `"payoff": null`) || !strings.Contains(string(compact), `"prices":[null]`) || !strings.Contains(string(compact), "[[null]]") {
		t.Error(text)
	}
}

func TestTextIsNeverAFormula(t *testing.T) {
	for text, expected := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", "\t=a": "'\t=a", "-0.5": "-0.5", "a-b": "a-b", "a,=b": "a,=b",
	} {
		row, err := csv.NewReader(bytes.NewReader(appendEscapedText(nil, text))).Read()
		if err != nil || len(row) != 1 || row[0] != expected {
			t.Errorf("%q is written as %q (%v), expected %q", text, row, err, expected)
		}
	}
}

func TestDirectoryIsReservedForItsExperiment(t *testing.T) {
	path := saveOutcome(t, newSampleRun()).Path
	before := readFileText(t, path, experimentFile)
	otherCommand, otherSeed, moreReplicates := sampleJob, sampleJob, sampleJob
	otherCommand.Command, moreReplicates.Experiment = "solve", []byte("replicates: 9\n")
	otherSeed.Compare = func([]byte) error { return errors.New("with another seed") }
	for cause, other := range map[string]Job{"another experiment, with another seed": otherSeed, "settle solve": otherCommand} {
		_, err := ClaimOutputDir(path, other)
		assertInputError(t, err, cause)
	}
	more, err := ClaimOutputDir(path, moreReplicates)
	if err != nil || readFileText(t, path, experimentFile) != before {
		t.Fatalf("the directory changed before there were new results: %v", err)
	}
	if err := more.Save(newSampleRun()); err != nil || !strings.Contains(readFileText(t, path, experimentFile), "replicates: 9") {
		t.Errorf("the experiment is not that of the results: %v", err)
	}
}

func TestInterruptedRunLeavesEarlierResults(t *testing.T) {
	path, interruptedRun := saveOutcome(t, newSampleRun()).Path, newSampleRun()
	before := readFileText(t, path, summaryFile)
	interruptedRun.Status = certify.Interrupted
	f, err := ClaimOutputDir(path, sampleJob)
	if err == nil {
		err = f.Save(interruptedRun)
	}
	if err != nil || readFileText(t, path, summaryFile) != before || filepath.Dir(f.Path) != path {
		t.Fatal(f, err)
	}
	if actual, err := f.ReadOutcome(); err != nil || !actual.isInterrupted() {
		t.Error(actual, err)
	}
}

func TestReleaseRemovesOnlyCreatedPaths(t *testing.T) {
	root := t.TempDir()
	for _, path := range []string{filepath.Join(root, "a", "b"), root} {
		f, err := ClaimOutputDir(path, sampleJob)
		if err != nil {
			t.Fatal(err)
		}
		f.Release()
		if entries, err := os.ReadDir(root); err != nil || len(entries) > 0 {
			t.Errorf("%v is left: %v", entries, err)
		}
	}
}

func TestNewDirectoriesAreDistinctAndUnderRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	seen := map[string]bool{}
	for range 3 {
		f, err := ClaimOutputDir("", Job{Name: "../my game"})
		if err != nil || seen[f.Path] || !strings.HasPrefix(f.Path, filepath.Join("runs", "my-game-")) {
			t.Fatal(f, err)
		}
		seen[f.Path] = true
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	f := saveOutcome(t, newSampleRun())
	before, full := readFileText(t, f.Path, traceFile), errors.New("disk full")
	err := f.WriteFile(traceFile, func(w io.Writer) error { return errors.Join(newBytesWriter([]byte("half"))(w), full) })
	tempFiles, _ := filepath.Glob(filepath.Join(f.Path, ".*"))
	if !errors.Is(err, full) || readFileText(t, f.Path, traceFile) != before || tempFiles != nil {
		t.Error(err, tempFiles)
	}
}

func TestCorruptDirectoriesAreRejected(t *testing.T) {
	for _, c := range []struct{ file, from, to, cause string }{
		{summaryFile, `"format": 1`, `"format": 2`, "a later Settle"},
		{summaryFile, `"format": 1,`, ``, "not a summary"},
		{summaryFile, `"flows"`, `"../flows"`, "escapes"},
		{summaryFile, `"replicates": 2`, `"replicates": 3`, "rows are missing"},
		{traceFile, "1,2,gap,3", "1,2,gap,three", `trace.csv:8: "three" is not a number`},
		{traceFile, "1,2,gap,3\n", "", "trace.csv:8: the rows are not in the order"},
		{traceFile, "0,1,gap", "-1,1,gap", "trace.csv:2: the rows are not in the order"},
		{pathFile, "2,3,4", "2,3", "line 3"},
	} {
		f := saveOutcome(t, newSampleRun())
		corrupted := strings.Replace(readFileText(t, f.Path, c.file), c.from, c.to, 1)
		if err := f.WriteFile(c.file, newBytesWriter([]byte(corrupted))); err != nil {
			t.Fatal(err)
		}
		_, err := f.ReadOutcome()
		assertInputError(t, err, c.cause)
	}
}

func TestThreadsDoNotChangeTheTrace(t *testing.T) {
	run := newSampleRun()
	for len(run.ReplicateResults) < 200 {
		run.ReplicateResults = append(run.ReplicateResults, run.ReplicateResults[len(run.ReplicateResults)%3/2])
	}
	var serial, parallel strings.Builder
	err := run.writeTrace(&serial)
	run.threads = 3
	if err = errors.Join(err, run.writeTrace(&parallel)); err != nil || serial.String() != parallel.String() || !strings.Contains(parallel.String(), "\n199,10,gap,") {
		t.Errorf("three threads wrote %d bytes, and one %d: %v", parallel.Len(), serial.Len(), err)
	}
}
