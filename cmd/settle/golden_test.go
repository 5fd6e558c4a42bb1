// Outside formula and finite games, the last digits differ between architectures.

//go:build amd64

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/settle.git/examples"
)

var updatesHashes = flag.Bool("update", false, "rewrite testdata/example-hashes.json")

// runExample returns a hash of the tables and the answer that a command writes, or its exit status if
// it writes none.
func runExample(t *testing.T, args []string) string {
	directory := filepath.Join(t.TempDir(), "results")
	command := exec.CommandContext(t.Context(), "settle", append(args, "--threads", "1", "--out", directory)...)
	command.Env = append(os.Environ(), "SIMD_DISABLE=all", "GODEBUG=cpu.avx512f=off") // outside formula and finite games, kernels may differ by processor
	runErr := command.Run()
	data, err := os.ReadFile(filepath.Join(directory, "summary.json"))
	if err != nil {
		return fmt.Sprint(runErr)
	}
	var summary struct {
		Status  string `json:"status"`
		Profile any    `json:"profile"`
		Gap     any    `json:"gap"`
		Metrics any    `json:"metrics"`
	}
	var content bytes.Buffer
	if err := json.Unmarshal(data, &summary); err != nil {
		t.Fatal(err)
	} else if err := json.MarshalWrite(&content, summary, json.Deterministic(true)); err != nil {
		t.Fatal(err)
	}
	tablePaths, _ := filepath.Glob(filepath.Join(directory, "*.csv"))
	for _, path := range tablePaths {
		if data, err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
		content.WriteString(filepath.Base(path))
		content.Write(data)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(content.Bytes()))
}

// A change that should leave every number as it is must pass this. One that should not is followed by
//
//	go test ./cmd/settle -run ExampleHashes -update
func TestExampleHashesAreUnchanged(t *testing.T) {
	const hashPath = "testdata/example-hashes.json"
	var mutex sync.Mutex
	expected, actual := map[string]string{}, map[string]string{}
	if data, err := os.ReadFile(hashPath); err != nil || json.Unmarshal(data, &expected) != nil {
		t.Fatalf("cannot read %s: %v", hashPath, err)
	}
	t.Run("examples", func(t *testing.T) {
		for _, example := range examples.List() {
			t.Run(example.Name, func(t *testing.T) {
				t.Parallel()
				rounds, simulatesEpisodes := "120", strings.Contains(example.Text, "type: driving") || strings.Contains(example.Text, "type: dynamic")
				if simulatesEpisodes {
					rounds = "2"
				}
				run := "run " + example.Name + " --replicates 2 --rounds " + rounds
				commands := []string{run, run + " --set learner={} --feedback payoff --loss 0.3 --delay 2 --noise 0.1"}
				if !simulatesEpisodes {
					commands = append(commands, "solve "+example.Name)
				}
				for _, command := range commands {
					hash := runExample(t, strings.Fields(command))
					if hash != expected[command] && !*updatesHashes {
						t.Errorf("settle %s gives %s, expected %s", command, hash, expected[command])
					}
					mutex.Lock()
					actual[command] = hash
					mutex.Unlock()
				}
			})
		}
	})
	if *updatesHashes {
		data, _ := json.Marshal(actual, json.Deterministic(true), jsontext.WithIndent("  "))
		if err := os.WriteFile(hashPath, append(data, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
