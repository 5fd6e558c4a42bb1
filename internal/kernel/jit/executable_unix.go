//go:build unix

package jit

import "golang.org/x/sys/unix"

// mapExecutable copies code to new pages, which are never writable and executable at once. Making them executable
// also synchronises the instruction cache.
func mapExecutable(code []byte) ([]byte, error) {
	mapped, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(mapped, code)
	if err := unix.Mprotect(mapped, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmapExecutable(mapped)
		return nil, err
	}
	return mapped, nil
}

func unmapExecutable(mapped []byte) {
	_ = unix.Munmap(mapped) // a failure leaks the pages, and nothing else
}
