package memory

import "slices"

// ResizeBuffer returns a slice of length n, reusing buffer if its capacity suffices. The contents are unspecified.
func ResizeBuffer[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
