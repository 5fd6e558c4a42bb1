// Package vec has the vector kernels that a loop of package jit cannot express, because their sizes or branches
// depend on the data: a matrix product, a sweep over a sparse matrix, and the episodes of a Markov game.
// It also has an inner product and a scaled sum, whose results do not depend on the processor.
//
// Each has a plain Go version, and generated versions for AVX2 and AVX-512 that give the same bits. The first
// three cannot be preempted, and treat denormal numbers as zero, because values that decay would otherwise become slow.
package vec

// Block is the number of lanes that a vector kernel handles at a time. It reads and writes whole
// blocks, so every slice needs capacity for its lanes rounded up by [RoundUpToBlocks].
const Block = 16

// RoundUpToBlocks rounds a number of lanes up to whole blocks.
func RoundUpToBlocks(lanes int) int { return (lanes + Block - 1) &^ (Block - 1) }

// ISA is a set of kernels.
type ISA int

// The sets of kernels, slowest first.
const (
	Plain ISA = iota
	AVX2
	AVX512
)

func (isa ISA) String() string { return [...]string{"plain Go", "AVX2", "AVX-512"}[isa] }
