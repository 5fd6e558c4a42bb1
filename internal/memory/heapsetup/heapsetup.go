// Package heapsetup prepares the heap of a command, which imports it for that effect. Page faults and garbage
// collections would otherwise take half of a short run.
//
// It acts in an init function, because the initialisation of other packages allocates megabytes.
package heapsetup

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minHeapBytes is the heap size below which no garbage is collected.
const minHeapBytes = 32 << 20

const defaultGCPercent = 100

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && !hasAddressSpaceLimit() {
		setCollectionGoal(0)
		mapHeapOnHugePages()
	}
}

// setCollectionGoal makes the next collection start at twice liveBytes or at minHeapBytes, whichever is more. It
// repeats itself after that collection, while the live heap is small.
func setCollectionGoal(liveBytes uint64) {
	percent := computeGCPercent(liveBytes)
	if debug.SetGCPercent(percent); percent > defaultGCPercent {
		// A finalizer is queued as soon as its object is swept, and a cleanup only when the whole heap is.
		runtime.SetFinalizer(new(*byte), func(**byte) { setCollectionGoal(readLiveBytes()) })
	}
}

func computeGCPercent(liveBytes uint64) int {
	const maxPercent = defaultGCPercent * minHeapBytes / (4 << 20) // the runtime scales its own minimum of 4 MB by it
	percent := int(defaultGCPercent*minHeapBytes/max(liveBytes, 1<<20)) - defaultGCPercent
	return min(max(percent, defaultGCPercent), maxPercent)
}

func readLiveBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
