package report_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

// FuzzOutputDir replaces one file of a results directory, which must then be rendered or rejected.
func FuzzOutputDir(f *testing.F) {
	assertNoError := func(t testing.TB, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	type file struct {
		directory *results.OutputDir
		path      string
		text      []byte
	}
	var files []file
	for _, example := range []string{"rock-paper-scissors", "tolls", "bilinear"} {
		doc, err := catalog.Builtin.Load(example, []spec.Override{{Flag: "--set", Path: "rounds", Value: "2"}, {Flag: "--set", Path: "replicates", Value: "1"}})
		assertNoError(f, err)
		e, err := doc.ReadExperiment(f.Context())
		assertNoError(f, err)
		result, err := settle.Run(f.Context(), e)
		assertNoError(f, err)
		directory, err := results.ClaimOutputDir(f.TempDir(), results.Job{Name: example, Command: "run", Experiment: doc.FormatYAML()})
		assertNoError(f, err)
		assertNoError(f, directory.Save(results.NewRun(example, "", e, result)))
		paths, _ := filepath.Glob(filepath.Join(directory.Path, "*.[cj]s*"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			assertNoError(f, err)
			f.Add(uint(len(files)), text)
			files = append(files, file{directory, path, text})
		}
	}
	f.Fuzz(func(t *testing.T, which uint, text []byte) {
		changed := files[which%uint(len(files))]
		assertNoError(t, os.WriteFile(changed.path, text, 0o600))
		defer func() { assertNoError(t, os.WriteFile(changed.path, changed.text, 0o600)) }()
		outcome, err := changed.directory.ReadOutcome()
		if _, isInputError := errors.AsType[*game.InputError](err); !isInputError {
			assertNoError(t, err)
			assertNoError(t, report.WriteText(io.Discard, outcome))
			_, figures, err := report.BuildFigures(outcome, nil)
			assertNoError(t, err)
			assertNoError(t, report.WriteHTML(io.Discard, outcome, figures))
		}
	})
}
