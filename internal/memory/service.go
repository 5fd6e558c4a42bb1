package memory

import (
	"runtime"
	"runtime/debug"
	"time"
)

// Fractions of [computeLimit] in a service, which rejects requests and keeps running.
const (
	// maxRetainedFraction reserves memory for the requests that must still succeed, such as a backup.
	maxRetainedFraction = 0.45
	// serviceSoftLimitFraction bounds how far the retained bytes can pass that before a collection measures them.
	serviceSoftLimitFraction = 0.65
)

// Limit returns the bytes that the Go runtime can hold.
func Limit() float64 {
	used, _, mapped := readUsage()
	return computeLimit(used, mapped)
}

// RegulateGarbageCollector keeps garbage from exhausting the memory, for the life of the process. It is for a
// service, in place of [InstallGuard].
func RegulateGarbageCollector() {
	const interval = 100 * time.Millisecond // mapped files change the limit only slowly
	regulate := func() { debug.SetMemoryLimit(int64(max(serviceSoftLimitFraction*Limit(), 0))) }
	regulate()
	go func() {
		for range time.Tick(interval) {
			regulate()
		}
	}()
}

// IsScarce reports whether a service should refuse to retain more. It runs a collection before it
// returns true.
func IsScarce() bool {
	isAboveThreshold := func() bool {
		used, live, mapped := readUsage()
		return live > maxRetainedFraction*computeLimit(used, mapped)
	}
	if !isAboveThreshold() {
		return false
	}
	runtime.GC()
	return isAboveThreshold()
}
