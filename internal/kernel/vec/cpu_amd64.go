//go:build !purego

package vec

import "golang.org/x/sys/cpu"

//go:generate go run -C gen -tags purego . -out ../kernels_amd64.s -pkg vec

// Best is the fastest set of kernels that this processor runs.
var Best = detectISA()

func detectISA() ISA {
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return Plain
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL:
		return AVX2
	}
	return AVX512
}

// The kernels are called by name, since a call through a table would move their arguments to the heap.

func (p *Product) runKernel(isa ISA) {
	switch isWide, isShort := p.AStride > 1, p.Columns <= Block; {
	case isWide && isa == AVX512:
		multiplyWideAVX512(p)
	case isWide:
		multiplyWideAVX2(p)
	case isShort && isa == AVX512:
		multiplyShortAVX512(p)
	case isShort:
		multiplyShortAVX2(p)
	case isa == AVX512:
		multiplyLongAVX512(p)
	default:
		multiplyLongAVX2(p)
	}
}

func (w *EpisodeSampler) runKernel(isa ISA) {
	if isa == AVX512 {
		sampleEpisodesAVX512(w)
	} else {
		sampleEpisodesAVX2(w)
	}
}

func (s *Sweep) runKernel() { sweepAVX2(s) }

//go:noescape
func multiplyShortAVX2(arguments *Product)

//go:noescape
func multiplyShortAVX512(arguments *Product)

//go:noescape
func multiplyLongAVX2(arguments *Product)

//go:noescape
func multiplyLongAVX512(arguments *Product)

//go:noescape
func multiplyWideAVX2(arguments *Product)

//go:noescape
func multiplyWideAVX512(arguments *Product)

//go:noescape
func sampleEpisodesAVX2(arguments *EpisodeSampler)

//go:noescape
func sampleEpisodesAVX512(arguments *EpisodeSampler)

//go:noescape
func sweepAVX2(arguments *Sweep)

//go:noescape
func dotAVX2(a, b []float64) float64

//go:noescape
func addScaledAVX2(dst []float64, factor float64, x []float64)
