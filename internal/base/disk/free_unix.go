//go:build linux || darwin || freebsd

package disk

import "golang.org/x/sys/unix"

func getFreeBytes(directory string) (byteCount float64, isKnown bool) {
	var status unix.Statfs_t
	err := unix.Statfs(directory, &status)
	return float64(status.Bavail) * float64(status.Bsize), err == nil && status.Blocks > 0
}
