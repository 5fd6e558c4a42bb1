//go:build !amd64 || purego

package qtable

func findKernel(int) func(frame *byte) { return nil }
