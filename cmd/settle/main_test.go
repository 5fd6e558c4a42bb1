package main

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/settle.git/examples"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"settle": main}) }

// TestCommandLineScriptsPass runs each file of testdata in an empty directory outside the checkout.
func TestCommandLineScriptsPass(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": expectExitCode, "json": checkJSON, "wait-for-file": waitForFile, "terminate": terminateBackgroundCommands, "run-every-example": runEveryExample,
		},
	})
}

// expectExitCode implements "exits STATUS PROGRAM ARGS...", which is exec with a check of the exit status.
func expectExitCode(ts *testscript.TestScript, _ bool, args []string) {
	if actual := runForExitCode(ts, args[1], args[2:]...); actual != args[0] {
		ts.Fatalf("exit status %s, expected %s", actual, args[0])
	}
}

func runForExitCode(ts *testscript.TestScript, program string, args ...string) string {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return strconv.Itoa(exit.ExitCode())
	}
	ts.Check(err)
	return "0"
}

// checkJSON implements "json FILE PATH VALUE [TOLERANCE]", which checks a value, such as profile.0.1, in a JSON file.
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for key := range strings.SplitSeq(args[1], ".") {
		if i, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[i]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	matches := fmt.Sprint(value) == args[2]
	if len(args) > 3 {
		var expected, tolerance float64
		_, err := fmt.Sscan(args[2]+" "+args[3], &expected, &tolerance)
		ts.Check(err)
		matches = math.Abs(value.(float64)-expected) <= tolerance
	}
	if !matches {
		ts.Fatalf("%s is %v, expected %s", args[1], value, args[2])
	}
}

// waitForFile implements "wait-for-file FILE", which waits for a background command to create FILE.
func waitForFile(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s did not appear", args[0])
}

// terminateBackgroundCommands sends SIGTERM to the commands that the script has in the background.
func terminateBackgroundCommands(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range ts.BackgroundCmds() {
		ts.Check(command.Process.Signal(syscall.SIGTERM))
	}
}

// runEveryExample runs a few rounds of each built-in example, and repeats them from the
// experiment.yaml of the results.
func runEveryExample(ts *testscript.TestScript, _ bool, _ []string) {
	for _, e := range examples.List() {
		again := e.Name + "-again"
		for _, args := range [][]string{{e.Name, "--rounds", "4", "--out", e.Name}, {e.Name + "/experiment.yaml", "--out", again}} {
			if actual := runForExitCode(ts, "settle", slices.Insert(args, 0, "run")...); actual != "0" && actual != "3" {
				ts.Fatalf("settle run %v: exit status %s", args, actual)
			}
		}
		if ts.ReadFile(e.Name+"/trace.csv") != ts.ReadFile(again+"/trace.csv") {
			ts.Fatalf("experiment.yaml does not repeat the run of %s", e.Name)
		}
	}
}
