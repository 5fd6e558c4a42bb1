package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapExecutable copies code to new pages, which are never writable and executable at once.
func mapExecutable(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	mapped := unsafe.Slice((*byte)(unsafe.Add(nil, address)), len(code)) //nolint:gosec // the pages are outside Go's heap
	copy(mapped, code)
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, new(uint32)); err != nil {
		unmapExecutable(mapped)
		return nil, err
	}
	if isFlushed, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address, size); isFlushed == 0 {
		unmapExecutable(mapped)
		return nil, err
	}
	return mapped, nil
}

func unmapExecutable(mapped []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&mapped[0])), 0, windows.MEM_RELEASE) //nolint:gosec // a failure leaks the pages, and nothing else
}
