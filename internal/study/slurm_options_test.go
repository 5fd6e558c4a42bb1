package study

import (
	"fmt"
	"strings"
	"testing"
)

func TestSbatchOptionsKeepTheThrottleAndTheCluster(t *testing.T) {
	t.Setenv("SBATCH_ARRAY_INX", "")
	t.Setenv("SBATCH_CLUSTERS", "")
	for _, c := range []struct {
		taskCount         int
		options, expected string
	}{
		{0, "--time=5 --account=x", "0  [--time=5 --account=x] []"},
		{0, "--array=0-1%1 --time=5", "2 %1 [--time=5] []"},
		{0, "--arr 1-10%3", "10 %3 [] []"},
		{7, "-a0-1%2 --wait", "7 %2 [] []"},
		{0, "-a %4 -M north", "0 %4 [] [--clusters=north]"},
		{0, "--cluster=north --cluster-constraint=gpu", "0  [--cluster-constraint=gpu] [--clusters=north]"},
	} {
		a := jobArray{Tasks: c.taskCount, Options: strings.Fields(c.options), Log: func(string) {}}
		err := a.parseOptions()
		if actual := fmt.Sprintf("%d %s %v %v", a.Tasks, a.throttle, a.Options, a.clusterOptions); err != nil || actual != c.expected {
			t.Errorf("%s: got %q and %v, expected %q", c.options, actual, err, c.expected)
		}
	}
	for _, option := range []string{"--array=1,5", "--array=5-1", "--array=0-9%x"} {
		a := jobArray{Options: []string{option}}
		if err := a.parseOptions(); err == nil || !strings.Contains(err.Error(), option) {
			t.Errorf("%s: got %v, expected an error that quotes it", option, err)
		}
	}
}
