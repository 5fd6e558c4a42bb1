package formula

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// computeBlockSize returns how many points of the lattice make one sample of the expected game.
//
// A reward that jumps at a random threshold needs far more points than a smooth one. A block of them
// is stored as components, which costs a small game little, unless the formula needs the
// components for random vectors of its own.
func (g *Game) computeBlockSize() int {
	const blockSize, maxPlayers = 32, 64 // a power of two; a larger family fills the vector kernels already
	isRandomVector := func(n *symbolic.Node) bool { return n.Size > 1 && n.DependsOn(symbolic.OnDraws) }
	hasRandomVector := func(p *group) bool {
		return containsNode(p.reward.payoff, isRandomVector) || slices.ContainsFunc(p.reward.gradient, func(part *symbolic.Node) bool { return containsNode(part, isRandomVector) })
	}
	if players, _ := game.CountPlayersAndEntries(g.Groups()); players > maxPlayers || !g.HasRandomThreshold() || slices.ContainsFunc(g.groups, hasRandomVector) {
		return 1
	}
	return blockSize
}

// recordBlockOffsets records what each point of a block adds to the sample's position. The odd stride
// and the prime number of samples make the positions the midpoints of samples × blockSize equal slices.
func (l lattice) recordBlockOffsets() *tape.Value {
	size := float64(l.blockSize)
	stride := l.draws.For("block stride").Uniform().Times(size / 2).Floor().Times(2).Plus(1)
	return l.sample.Batch().Indices(l.blockSize).Mul(stride).Times(1 / size).Plus((1/size - 1) * 0.5 / quadraturePointCount)
}

// averageOverSampleBlock records the value of n, as its mean over a block if it has one.
func (s *evaluator) averageOverSampleBlock(n *symbolic.Node) *tape.Value {
	v := s.recordNode(n)
	if v.Size == n.Size {
		return v
	}
	return v.SumComponents().Times(1 / float64(v.Size))
}
