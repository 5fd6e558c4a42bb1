// Package disk checks for free space before a large file is written.
package disk

import "fmt"

// CheckAvailable returns an error, worded as a predicate, if the file system of directory has fewer than
// byteCount bytes free. It returns nil if the system does not say.
func CheckAvailable(directory string, byteCount float64) error {
	const gigabyte = 1e9
	if free, isKnown := getFreeBytes(directory); isKnown && byteCount > free {
		return fmt.Errorf("needs %.4g GB of disk space, and %.4g GB is free", byteCount/gigabyte, free/gigabyte)
	}
	return nil
}
