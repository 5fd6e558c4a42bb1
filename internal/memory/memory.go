// Package memory rejects work that would not fit, because Go cannot recover once an allocation fails.
package memory

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// Fractions of [computeLimit]. The remainder is for garbage, and for growth between two checks.
const (
	usableFraction           = 0.75
	softLimitFraction        = 0.85 // the garbage collector's soft limit
	forcedCollectionFraction = 0.9  // above it, a collection runs to measure the live heap
)

// configuredLimit is GOMEMLIMIT, before [InstallGuard] changes it.
var configuredLimit = float64(debug.SetMemoryLimit(-1))

// computeLimit returns the maximum bytes that the Go runtime can hold, given the bytes used and mapped. Half
// of the mapped but unused bytes are assumed lost to fragmentation.
func computeLimit(used, mapped float64) float64 {
	return min(configuredLimit, queryProcessLimit((used+mapped)/2))
}

// readUsage returns the bytes that are in use, garbage included, those that the last collection left,
// and those that are mapped.
func readUsage() (used, live, mapped float64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	mapped = float64(samples[0].Value.Uint64())
	return mapped - float64(samples[1].Value.Uint64()+samples[2].Value.Uint64()), float64(samples[3].Value.Uint64()), mapped
}

// CheckAvailable returns an error if the given number of additional bytes would not fit. Its text starts with
// "needs".
func CheckAvailable(bytes float64) error {
	if bytes < minCheckedBytes {
		return nil
	}
	return checkHeadroom(bytes)
}

// ReleaseGarbage returns unreachable memory to the system if the heap is large. The collector would otherwise let the
// heap double before it freed the arrays that the caller has just replaced.
func ReleaseGarbage() {
	const minUsedBytes = 256 << 20 // below this a collection costs more than the memory is worth
	if used, _, _ := readUsage(); used >= minUsedBytes {
		debug.FreeOSMemory()
	}
}

// minCheckedBytes is the smallest allocation that justifies the cost of a check.
const minCheckedBytes = 4 << 20

func checkHeadroom(bytes float64) error {
	used, live, mapped := readUsage()
	maxBytes := computeLimit(used, mapped)
	if used+bytes <= forcedCollectionFraction*maxBytes && live+bytes <= usableFraction*maxBytes {
		return nil
	}
	runtime.GC()
	used, _, mapped = readUsage()
	if maxBytes = computeLimit(used, mapped); used+bytes <= usableFraction*maxBytes {
		return nil
	}
	return fmt.Errorf("needs at least %s of memory, and the limit is %s", formatBytes(used+bytes), formatBytes(usableFraction*maxBytes))
}

func formatBytes(bytes float64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.0f MB", max(bytes, 0)/(1<<20))
	}
	return fmt.Sprintf("%.1f GB", bytes/(1<<30))
}

var (
	guard          atomic.Pointer[func(error)]
	uncheckedBytes atomic.Int64 // announced since the last check
)

// InstallGuard calls stop, with an error like that of [CheckAvailable], when the process is about to run out of
// memory. stop must end the process, so only a command installs a guard.
func InstallGuard(stop func(error)) (uninstall func()) {
	const interval = 10 * time.Millisecond
	var stopLock sync.Mutex
	stopOnce := func(err error) {
		stopLock.Lock()
		stop(err)
	}
	guard.Store(&stopOnce)
	ticker, done := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			used, _, mapped := readUsage()
			debug.SetMemoryLimit(int64(max(softLimitFraction*computeLimit(used, mapped), 0)))
			if err := checkHeadroom(0); err != nil {
				stopOnce(err)
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		guard.Store(nil)
	}
}

// AnnounceAllocation notifies the guard, if there is one, of an imminent allocation of bytes.
func AnnounceAllocation(bytes int) {
	if stop := guard.Load(); stop != nil && uncheckedBytes.Add(int64(bytes)) >= minCheckedBytes {
		uncheckedBytes.Store(0)
		if err := checkHeadroom(float64(bytes)); err != nil {
			(*stop)(err)
		}
	}
}
