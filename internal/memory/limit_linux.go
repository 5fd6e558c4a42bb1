package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// queryProcessLimit returns the bytes that the system allows the Go runtime, given heldBytes.
func queryProcessLimit(heldBytes float64) float64 {
	// The heap's address space grows 64 MB at a time, and a new thread needs some too.
	const growthReserve = 80 << 20
	maxBytes, limits := physicalLimit(), processLimits()
	if min(limits.addresses, limits.data) < maxBytes+4<<30 {
		// Go reserves over a gigabyte of addresses that it never uses, and they count.
		var addresses, data, other float64
		text, _ := os.ReadFile("/proc/self/statm") // without it, the usage counts as zero
		_, _ = fmt.Sscan(string(text), &addresses, &other, &other, &other, &other, &data)
		page := float64(os.Getpagesize())
		maxBytes = min(maxBytes, heldBytes+max(min(limits.addresses-page*addresses, limits.data-page*data)-growthReserve, 0))
		maxBytes = max(maxBytes, min(minHeapSize, limits.data/2))
	}
	return maxBytes
}

// minHeapSize has its addresses reserved before the program starts.
const minHeapSize = 48 << 20

type resourceLimits struct{ addresses, data float64 }

// processLimits returns those of ulimit -v and ulimit -d.
var processLimits = sync.OnceValue(func() resourceLimits {
	read := func(resource int) float64 {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil {
			return math.Inf(1)
		}
		return float64(limit.Cur)
	}
	return resourceLimits{read(unix.RLIMIT_AS), read(unix.RLIMIT_DATA)}
})

// physicalLimit returns the machine's memory and swap, or the limit of a container or a Slurm job.
var physicalLimit = sync.OnceValue(func() float64 {
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) != nil {
		return 1 << 40
	}
	groups, _ := os.ReadFile("/proc/self/cgroup") // a system may have none
	return min(float64(machine.Totalram+machine.Totalswap)*float64(machine.Unit), readCgroupLimit("/sys/fs/cgroup", string(groups)))
})

// readCgroupLimit returns the lowest limit of the listed control groups and their ancestors.
func readCgroupLimit(root, groups string) float64 {
	maxBytes := math.Inf(1)
	for line := range strings.Lines(groups) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file, limits := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller] // versions 2 and 1
		for group = path.Join("/", group, "x"); limits && group != "/"; {
			group = path.Dir(group)
			text, _ := os.ReadFile(path.Join(root, controller, group, file))
			var bytes float64
			if _, err := fmt.Sscan(string(text), &bytes); err == nil {
				maxBytes = min(maxBytes, bytes)
			}
		}
	}
	return maxBytes
}
