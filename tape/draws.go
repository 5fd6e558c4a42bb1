package tape

import (
	"math"

	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/random"
)

// Draws is a source of random numbers. Each is a pure function of the seed, the purpose, and the
// replicate, player, component and round it belongs to. Take one kind of draw from a source, and
// use [Draws.For] for another.
type Draws struct {
	batch   *Batch
	source  keySource
	purpose random.Key
	isFixed bool // the same in every round
}

type keySource struct {
	crowd                *Crowd // nil for draws that all players share
	size                 int
	isSharedByReplicates bool // the same in every replicate
}

// Draws returns size draws a round that all players share.
func (b *Batch) Draws(purpose string, size int) Draws {
	return Draws{batch: b, source: keySource{size: size}}.For(purpose)
}

// Draws returns size draws a round for each player.
func (c *Crowd) Draws(purpose string, size int) Draws {
	return Draws{batch: c.batch, source: keySource{crowd: c, size: size}}.For(purpose)
}

// For returns independent draws of the same shape.
func (d Draws) For(purpose string) Draws {
	d.purpose = d.purpose.For(purpose)
	return d
}

// FixedPerReplicate returns draws that stay the same from round to round.
func (d Draws) FixedPerReplicate() Draws {
	d.isFixed = true
	return d
}

// FixedPerRun returns draws that stay the same in every round and replicate.
func (d Draws) FixedPerRun() Draws {
	d.isFixed, d.source.isSharedByReplicates = true, true
	return d
}

// Uniform returns draws from the open interval (0, 1).
func (d Draws) Uniform() *Value { return d.recordDraw(lanewise.Uniform) }

// Normal returns standard normal draws.
func (d Draws) Normal() *Value { return d.recordDraw(lanewise.Normal) }

// Bernoulli returns 1 where the uniform draw is below p, and 0 elsewhere.
func (d Draws) Bernoulli(p *Value) *Value {
	if p.IsLiteral(0) || p.IsLiteral(1) {
		return p
	}
	return d.recordDraw(lanewise.Bernoulli, p.SafeReciprocal())
}

// SafeReciprocal returns 1 / v for a probability, with a floor on v that keeps the result finite.
// [Draws.Bernoulli] draws from the same value, so an importance weight reads no more memory than the draw did.
func (v *Value) SafeReciprocal() *Value {
	const minProbability = 1e-280 // leaves the reciprocal a factor of 1e28 below overflow
	return v.MaxScalar(minProbability).Reciprocal()
}

// keyBlockSize is the number of players that share one table of keys. All blocks of a large crowd use the
// first block's keys, which stay in the cache, and each block has its own round key.
const (
	keyBlockBits = 9
	keyBlockSize = 1 << keyBlockBits // a multiple of every tile size
)

func (d Draws) recordDraw(op lanewise.Op, args ...*Value) *Value {
	b, crowd := d.batch, d.source.crowd
	roundKey := b.newKeyLiteral(d.purpose)
	if !d.isFixed {
		roundKey = recordElementwise(lanewise.Mix, roundKey, b.round)
	}
	if crowd == nil || crowd.playerCount <= keyBlockSize {
		return recordElementwise(op, append([]*Value{d.getKeyTable(), roundKey}, args...)...)
	}
	blockIndices := make([]float64, (crowd.playerCount+keyBlockSize-1)/keyBlockSize)
	for i := range blockIndices {
		blockIndices[i] = float64(i)
	}
	roundKeys := b.recordOp(Value{kind: elementwise, op: lanewise.Mix, Size: len(blockIndices), layout: perKeyBlock, args: []*Value{roundKey, b.Vector(blockIndices)}})
	shape := joinShapes(append(args, &Value{Shape: crowd.Shape(d.source.size)})...)
	return b.recordOp(Value{kind: elementwise, op: op, Shape: shape, args: append([]*Value{d.getKeyTable(), roundKeys}, args...)})
}

// getKeyTable returns an odd key for each replicate, player and component, which all purposes share.
func (d Draws) getKeyTable() *Value {
	b, source := d.batch, d.source
	if b.keys[source] != nil {
		return b.keys[source]
	}
	key := func(p, k, r int) float64 {
		return source.deriveKey(random.Seed(b.options.Seed), b.options.FirstReplicate+r, p, k)
	}
	switch {
	case source.crowd == nil:
		b.keys[source] = b.newReplicateTable(Shape{Size: source.size}, key)
	case source.crowd.playerCount <= keyBlockSize:
		b.keys[source] = b.newReplicateTable(source.crowd.Shape(source.size), key)
	default:
		b.keys[source] = b.newReplicateTable(Shape{Size: source.size * keyBlockSize}, func(_, i, r int) float64 { return key(i%keyBlockSize, i/keyBlockSize, r) })
		b.keys[source].layout = keyTable
	}
	b.keys[source].isPerReplicate = !source.isSharedByReplicates
	return b.keys[source]
}

func (s keySource) deriveKey(seed random.Key, replicate, player, component int) float64 {
	const sharedIndex = math.MaxUint64
	r, p := uint64(replicate), uint64(sharedIndex)
	if s.isSharedByReplicates {
		r = sharedIndex
	}
	if s.crowd != nil {
		p = uint64(s.crowd.firstPlayer + player)
	}
	return math.Float64frombits(uint64(seed.With(r).With(p).With(uint64(component))) | 1)
}

// RekeyDraws gives a batch of one replicate and one player the draws of the given seed and player. Draws that
// are fixed over the rounds are constants, and do not change.
func (b *Batch) RekeyDraws(seed uint64, player int) {
	root := random.Seed(seed)
	for source, keys := range b.keys {
		a := keys.newArray(keys.data)
		for k := range a.Size {
			a.Data[k] = source.deriveKey(root, b.options.FirstReplicate, player, k)
		}
	}
}
