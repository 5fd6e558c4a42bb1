package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// The files of testdata/project1 and testdata/learners1 were written in format 1, in directories that no longer exist.
// Never change them.
func TestAMovedProjectOfFormat1RepeatsAndResumes(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/format1/project1.txtar", "testdata/format1/learners.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, name := range []string{"a", "b", "c"} {
				if err := os.CopyFS(filepath.Join(env.WorkDir, name), os.DirFS("testdata/project1")); err != nil {
					return err
				}
			}
			return os.CopyFS(filepath.Join(env.WorkDir, "learners"), os.DirFS("testdata/learners1"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": expectExitCode, "json": checkJSON,
			"touch-later": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.Chtimes(ts.MkAbs(args[0]), time.Time{}, time.Now().Add(time.Minute)))
			},
		},
	})
}
