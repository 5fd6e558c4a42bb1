//go:build !(amd64 || arm64) || !(unix || windows) || purego

package jit

const canCallMachineCode = false

func callMachineCode(*byte, *float64) { panic("jit: this build cannot call machine code") }
