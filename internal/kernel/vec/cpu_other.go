//go:build !amd64 || purego

package vec

// Best is the fastest set of kernels that this processor runs.
var Best = Plain

const noKernelsMessage = "vec: this build has no vector kernels"

func (*Product) runKernel(ISA)        { panic(noKernelsMessage) }
func (*EpisodeSampler) runKernel(ISA) { panic(noKernelsMessage) }
func (*Sweep) runKernel()             { panic(noKernelsMessage) }

func dotAVX2(_, _ []float64) float64              { panic(noKernelsMessage) }
func addScaledAVX2([]float64, float64, []float64) { panic(noKernelsMessage) }
