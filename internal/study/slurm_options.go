package study

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/lazyregexp"
)

// extractOption removes every occurrence of an sbatch option that takes a value, and returns the last
// value. As in getopt_long, the long name may be abbreviated, and the value may be the next argument.
func extractOption(options []string, long, short string) (rest []string, value string) {
	const minPrefixLength = len("--arr")
	for i := 0; i < len(options); i++ {
		name, attached, hasValue := strings.Cut(options[i], "=")
		if strings.HasPrefix(options[i], short) {
			attached = options[i][len(short):]
			hasValue = attached != ""
		} else if len(name) < minPrefixLength || !strings.HasPrefix(long, name) {
			rest = append(rest, options[i])
			continue
		}
		if value = strings.TrimSpace(attached); !hasValue && i+1 < len(options) {
			i++
			value = options[i]
		}
	}
	return rest, value
}

var (
	// arrayOption matches the values of --array whose indices are one range, or absent.
	arrayOption  = lazyregexp.New(`^(?:(\d+)-(\d+))?(%\d+)?$`)
	maxArraySize = lazyregexp.New(`MaxArraySize\s*=\s*(\d+)`)
)

// parseOptions reads the user's options that decide how the array is submitted and followed. Of --array,
// it keeps the throttle, and the size of the range unless Tasks is set.
func (a *jobArray) parseOptions() error {
	var value string
	a.Options, value = extractOption(a.Options, "--array", "-a")
	value = cmp.Or(value, os.Getenv("SBATCH_ARRAY_INX"))
	parts := arrayOption().FindStringSubmatch(value)
	if parts == nil {
		return game.NewInputError("--sbatch", "--array=%s must be a range with an optional throttle, such as --array=0-63%%8", value)
	}
	if a.throttle = parts[3]; parts[1] != "" {
		first, firstErr := strconv.Atoi(parts[1])
		last, lastErr := strconv.Atoi(parts[2])
		if firstErr != nil || lastErr != nil || last < first || last-first >= MaxShards {
			return game.NewInputError("--sbatch", "--array=%s must have from 1 to %d indices", value, MaxShards)
		}
		if a.Tasks = cmp.Or(a.Tasks, last-first+1); a.Tasks != last-first+1 {
			a.Log(fmt.Sprintf("--tasks %d replaces the range of --array=%s.", a.Tasks, value))
		}
	}
	a.Options, value = extractOption(a.Options, "--clusters", "-M")
	if value = cmp.Or(value, os.Getenv("SBATCH_CLUSTERS")); value != "" {
		a.clusterOptions = []string{"--clusters=" + value}
	}
	// With --wait, sbatch would report a killed task as a failed submission.
	a.Options = slices.DeleteFunc(a.Options, func(option string) bool { return option == "--wait" || option == "-W" })
	return nil
}

// filterEnvironment returns the environment without the variables that would make squeue or scancel
// select other jobs than the array's, such as SQUEUE_PARTITION, or would make sbatch block.
func filterEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SQUEUE_") || strings.HasPrefix(entry, "SCANCEL_") || strings.HasPrefix(entry, "SBATCH_WAIT=")
	})
}

// explainSubmitError names the limit behind sbatch's rejection of a large array.
func (a jobArray) explainSubmitError(ctx context.Context, err error) error {
	if !strings.Contains(err.Error(), "Invalid job array specification") {
		return err
	}
	limit := "MaxArraySize or max_array_tasks"
	config, _ := runSlurmCommand(ctx, "scontrol", slices.Concat(a.clusterOptions, []string{"show", "config"})...) // the message can do without the value
	if parts := maxArraySize().FindStringSubmatch(config); parts != nil {
		if size, _ := strconv.Atoi(parts[1]); size < a.Tasks {
			limit = fmt.Sprint("MaxArraySize of ", size)
		}
	}
	return game.NewInputError("--tasks", "%d tasks exceed the cluster's %s; give fewer (%w)", a.Tasks, limit, err)
}
