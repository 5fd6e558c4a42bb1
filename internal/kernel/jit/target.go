package jit

import (
	"os"
	"runtime"

	"golang.org/x/sys/cpu"
)

// Target is a vector instruction set.
type Target struct {
	Name  string
	Lanes int // in a vector
	// Parts is how many vectors to process together, so that their latencies overlap without many spills.
	Parts int

	hasMulInt  bool
	newEncoder func() encoder // nil for the interpreter
	isEager    bool           // assembles a kernel before its first run
}

// MaxLanes is the length of the longest vector.
const MaxLanes = 8

var (
	interpreter = &Target{Name: "plain Go", Lanes: MaxLanes, Parts: 2, hasMulInt: true}
	avx2        = &Target{Name: "AVX2", Lanes: 4, Parts: 4, newEncoder: func() encoder { return &x86Encoder{} }}
	avx512      = &Target{Name: "AVX-512", Lanes: 8, Parts: 4, hasMulInt: true, newEncoder: func() encoder { return &x86Encoder{isAVX512: true} }}
	neon        = &Target{Name: "NEON", Lanes: 2, Parts: 4, newEncoder: func() encoder { return &neonEncoder{} }}
)

var supportedTargets = detectTargets()

// Best is the fastest target that this processor runs, or the interpreter if the environment has SETTLE_JIT=off.
var Best = supportedTargets[len(supportedTargets)-1]

func detectTargets() []*Target {
	x86 := &cpu.X86
	switch {
	case !canCallMachineCode || os.Getenv("SETTLE_JIT") == "off":
		return []*Target{interpreter}
	case runtime.GOARCH == "arm64":
		return []*Target{interpreter, neon}
	case !x86.HasAVX2 || !x86.HasFMA:
		return []*Target{interpreter}
	case !x86.HasAVX512F || !x86.HasAVX512DQ:
		return []*Target{interpreter, avx2}
	}
	return []*Target{interpreter, avx2, avx512}
}

// ListEagerTargets returns the targets that this processor runs, the interpreter first. They assemble a kernel
// before its first run, so that a comparison of targets does compare machine code.
func ListEagerTargets() []*Target {
	targets := make([]*Target, len(supportedTargets))
	for i, target := range supportedTargets {
		eager := *target
		eager.isEager, targets[i] = true, &eager
	}
	return targets
}
