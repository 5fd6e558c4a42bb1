package lanewise

import (
	"slices"
	"sync"

	"example.com/settle.git/internal/kernel/jit"
)

// A sliceKernel works on a buffer of its own, since a kernel is bound to its addresses.
type sliceKernel struct {
	*jit.Kernel
	buffer     []float64
	stepLength int // the lanes of an iteration
}

var expKernels = sync.Pool{New: func() any {
	const bufferLength = 1024 // stays in the first-level cache, and hides the cost of a call
	target := jit.Best
	k := &sliceKernel{buffer: make([]float64, bufferLength), stepLength: target.Lanes * target.Parts}
	k.Kernel = jit.Build(target, func(b *jit.Builder, iteration jit.Position) {
		address := b.Offset(b.Buffer(k.buffer), iteration, k.stepLength)
		b.Store(address, Exp.Record([3]value{b.Load(address, target.Parts)}), target.Parts)
	})
	return k
}}

// ExpInPlace replaces each entry of x by its exponential.
func ExpInPlace(x []float64) {
	k := expKernels.Get().(*sliceKernel)
	for chunk := range slices.Chunk(x, len(k.buffer)) {
		copy(k.buffer, chunk)
		k.Run(0, (len(chunk)+k.stepLength-1)/k.stepLength)
		copy(chunk, k.buffer)
	}
	expKernels.Put(k)
}
