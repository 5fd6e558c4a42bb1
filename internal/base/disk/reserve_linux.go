package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// Reserve allocates the first byteCount bytes of file if the system can, which makes writing them faster.
func Reserve(file *os.File, byteCount int64) {
	_ = unix.Fallocate(int(file.Fd()), 0, 0, byteCount) // the writes report a lack of space
}
