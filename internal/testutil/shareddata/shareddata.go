// Package shareddata finds the public reference files that some tests use. They belong to others,
// so they are not part of the project.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir returns a path within the reference data: the directory that SETTLE_DATA names, or else
// ../shared/data beside the checkout. If it is absent the test is skipped, unless SETTLE_DATA is set.
func Dir(t testing.TB, elements ...string) string {
	t.Helper()
	root, required := os.LookupEnv("SETTLE_DATA")
	if !required {
		_, sourcePath, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(sourcePath), "..", "..", "..", "..", "shared", "data")
	}
	path := filepath.Join(append([]string{root}, elements...)...)
	if _, err := os.Stat(path); err != nil && required {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("the public reference data is absent; set SETTLE_DATA to its directory: %v", err)
	}
	return path
}
