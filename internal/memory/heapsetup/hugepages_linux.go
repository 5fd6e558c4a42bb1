package heapsetup

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hasAddressSpaceLimit reports whether ulimit -v or ulimit -d is set, which count memory that is never touched.
func hasAddressSpaceLimit() bool {
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY {
			return true
		}
	}
	return false
}

// mapHeapOnHugePages advises huge pages for the next minHeapBytes of the heap.
//
// Advice is lost on addresses that the runtime has yet to map. A goroutine's stack is the one allocation that the
// runtime maps in the heap, and frees without a collection. If it stops doing so, the advice has no effect.
func mapHeapOnHugePages() {
	const hugePageBytes = 2 << 20
	stackTop := make(chan uintptr)
	go func() { stackTop <- growStack() }()
	end := <-stackTop &^ (hugePageBytes - 1)
	runtime.Gosched() // lets the goroutine exit
	start := end - minHeapBytes
	// Errors are ignored, since this is only advice. The first page is in use already, and so must be collapsed.
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, minHeapBytes, unix.MADV_HUGEPAGE)
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, hugePageBytes, unix.MADV_COLLAPSE)
}

// largeArgument needs a stack of minHeapBytes, whose size is a power of two.
type largeArgument [minHeapBytes/2 + 1]byte

// neverCalled stays nil, which the compiler cannot know.
var neverCalled func(largeArgument)

// growStack has a frame with room for a [largeArgument] that it never touches. It returns an address near the top of
// the stack.
//
//go:noinline
func growStack() uintptr {
	if neverCalled != nil {
		neverCalled(largeArgument{})
	}
	var local byte
	return uintptr(unsafe.Pointer(&local)) //nolint:gosec // the address is never dereferenced
}
