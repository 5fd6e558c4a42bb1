package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/testutil/servertest"
)

func TestOversizedAndMalformedInputIsRejected(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{
		"empty.csv":     "",
		"deep.yaml":     "game: " + strings.Repeat("[", 100) + strings.Repeat("]", 100),
		"long.yaml":     "game: [" + strings.Repeat(",", 1<<21+1),
		"keys.yaml":     "{" + strings.Repeat("a,", 10_001) + "}",
		"comment.json":  "// a note\n{\"game\": {}}",
		"wide.csv":      strings.Repeat("1,", 2_000_000),
		"ragged.csv":    strings.Repeat("1,", 20_000) + strings.Repeat("1\n", 2000),
		"exponent.csv":  "1,2\n3,1e999999999",
		"declared.nfg":  `NFG 1 R "" {"a" "b"} {5000 5000} 1 2`,
		"thin.nfg":      `NFG 1 R "" {"a" "b"} {30000000 1} 1 2`,
		"declared.npy":  "\x93NUMPY\x01\x00\x42\x00{'descr': '<f8', 'fortran_order': False, 'shape': (99999, 99999)}\n",
		"text.xlsx":     "1,2",
		"long_net.tntp": strings.Repeat("\n", 1<<22),
		"deep.json":     strings.Repeat("[", 20_000),
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][2]string{
		{"run empty.csv", "the file is empty"},
		{"run deep.yaml", "nests more than 64 deep"},
		{"run long.yaml", "2097152 values"},
		{"run keys.yaml", "limit of 10000 keys"},
		{"run comment.json", "start a comment with #"},
		{"run wide.csv", "reading the table needs at least"},
		{"run ragged.csv", "limit of 33554432 cells"},
		{"run exponent.csv", "too large a number"},
		{"run declared.nfg", "too short for the 25000000 profiles"},
		{"run thin.nfg", "limit of 1048576 actions"},
		{"run declared.npy", "a game has from 1 to 67108864 payoffs"},
		{"run text.xlsx", "not an xlsx workbook"},
		{"run long_net.tntp", "limit of 4194304 lines"},
		{"run .", "directory"},
		{"run /dev/zero", "reading the file needs at least"},
		{"gap cournot deep.json", "exceeded max depth"},
		{"report .", "not a results directory"},
		{"run cournot --set game.params.N=16000000", "the limit is 150 MB"},
		{"check cournot --set game.params.N=16000000", "the limit is 150 MB"},
		{"solve cournot --set game.params.N=16000000", "the limit is 150 MB"},
		{"run cournot --replicates 100000", "with the traces of 100000 replicates"},
		{"run cournot --set game.params.N=1000 --delay 100000 --rounds 1e6", "feedback that is on its way"},
		{"run cournot --rounds 1e300", "an integer from 1 to"},
		{"run cournot --threads 100000000", "from 1 to 4096"},
		{`run cournot --set sweep={"seed":{"from":1,"to":2e3,"count":2e3},"rounds":{"from":1,"to":2e3,"count":2e3}}`, "limit of 1000000 cells"},
		{"solve auction --set game.params.N=2 --set game.players.0.actions.bid.points=4096", "the table of this grid needs at least"},
		{"run driving-merge --set game.scenario.step=1e-300", "1e+301 steps"},
	} {
		command := exec.Command("settle", strings.Fields(c[0])...)
		command.Dir, command.Env = directory, append(os.Environ(), "GOMEMLIMIT=200MiB", "GORACE=atexit_sleep_ms=0")
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != 2 || !strings.Contains(string(output), c[1]) {
			t.Errorf("settle %s: exit status %d, and\n%.400s\nexpected 2, and %s", c[0], status, output, c[1])
		}
	}
}

func TestServerRejectsDecisionsNearMemoryLimit(t *testing.T) {
	command := exec.CommandContext(t.Context(), "settle", "serve", "--data", t.TempDir())
	command.Env = append(os.Environ(), "GOMEMLIMIT=24MiB")
	client, err := servertest.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	if err := client.Call("PUT", "/v1/agents/a", `{"actions": {"x": {"size": 1000, "range": [0, 1]}}}`, nil); err != nil {
		t.Fatal(err)
	}
	var replies []struct {
		ID     string `json:"id"`
		Status int    `json:"status"`
	}
	// Each open decision retains 8 kB, and its reply as much.
	if err := client.Call("POST", "/v1/batch/decisions", slices.Repeat([]agents.DecisionRequest{{Agent: "a"}}, 2000), &replies); err != nil {
		t.Fatal(err)
	}
	if first, last := replies[0], replies[len(replies)-1]; first.ID == "" || last.Status != http.StatusTooManyRequests {
		t.Fatalf("the first reply is %+v, and the last %+v", first, last)
	}
	if err := client.Call("PUT", "/v1/agents/a/decisions/"+replies[0].ID+"/feedback", `{"reward": 1}`, nil); err != nil {
		t.Error(err)
	}
}

func TestReplyAboveMemoryLimitIsRejected(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{
		"game.yaml":  "game: {type: external, players: [{name: a, actions: {x: [0, 1]}}]}",
		"reply.json": `{"id": 1, "rewards": [` + strings.Repeat("1,", 2_000_000) + "1]}\n",
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("settle", "run", "game.yaml", "--", "cat", "reply.json")
	command.Dir, command.Env = directory, append(os.Environ(), "GOMEMLIMIT=100MiB", "GORACE=atexit_sleep_ms=0")
	output, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != 2 || !strings.Contains(string(output), "reading it needs at least") {
		t.Errorf("exit status %d, and\n%.400s", status, output)
	}
}
