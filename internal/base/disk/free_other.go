//go:build !(linux || darwin || freebsd || windows)

package disk

func getFreeBytes(string) (byteCount float64, isKnown bool) { return 0, false }
