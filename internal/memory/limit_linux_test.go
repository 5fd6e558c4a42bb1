package memory

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestLowestCgroupLimitApplies(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"job/memory.max": "2000\n", "job/step/memory.max": "max\n", "free/memory.max": "max\n", "memory/old/memory.limit_in_bytes": "500\n",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for groups, expected := range map[string]float64{"0::/job/step\n": 2000, "0::/free\n": math.Inf(1), "5:cpu:/job\n4:memory:/old\n0::/\n": 500, "": math.Inf(1)} {
		if actual := readCgroupLimit(root, groups); actual != expected {
			t.Errorf("%q gives %v, expected %v", groups, actual, expected)
		}
	}
}
