//go:build !purego

package qtable

import "golang.org/x/sys/cpu"

//go:generate go run -C gen -tags purego . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg qtable

var kernels = [MaxPlayers]func(frame *byte){playPeriods1, playPeriods2, playPeriods3, playPeriods4}

// findKernel returns the kernel for playerCount players, or nil.
func findKernel(playerCount int) func(frame *byte) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 || playerCount > MaxPlayers {
		return nil
	}
	return kernels[playerCount-1]
}
