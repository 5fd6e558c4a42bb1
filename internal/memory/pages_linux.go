package memory

import "golang.org/x/sys/unix"

// preferHugePages avoids most page faults of a large new slice, which cost more than filling it.
func preferHugePages(data []byte) {
	const minHugePageBytes = 4 << 20
	if len(data) >= minHugePageBytes {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only advice
	}
}
