package archive

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// FuzzLog corrupts a log, which may lose a record but must never change its value.
func FuzzLog(f *testing.F) {
	expected := []float64{1.5, -2}
	a, err := Open(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	if err := a.Shelf("cell").SaveResult(Span{Count: 2}, expected); err != nil {
		f.Fatal(err)
	}
	intact, err := os.ReadFile(a.logFile.Name())
	if a.Close(); err != nil {
		f.Fatal(err)
	}
	f.Add(intact)
	f.Add(intact[:len(intact)-1])
	f.Fuzz(func(t *testing.T, log []byte) {
		directory := t.TempDir()
		if err := os.WriteFile(filepath.Join(directory, "a"+logExtension), log, 0o600); err != nil {
			t.Fatal(err)
		}
		a, err := Open(directory)
		if err != nil {
			return // a later format
		}
		defer a.Close()
		err = a.Shelf("cell").VisitResults(func(_ Span, read func(any) error) error {
			var actual []float64
			err := read(&actual)
			if err == nil && !slices.Equal(actual, expected) {
				t.Errorf("got %v, expected %v", actual, expected)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}
