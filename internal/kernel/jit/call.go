//go:build (amd64 || arm64) && (unix || windows) && !purego

package jit

const canCallMachineCode = true

// callMachineCode runs the code at entry, with denormal numbers flushed to zero.
//
//go:noescape
func callMachineCode(entry *byte, frame *float64)
