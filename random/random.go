// Package random makes draws that are pure functions of a key.
//
// A key is derived from a seed and the coordinates of a draw: its purpose, replicate, player, round and index.
// No draw depends on an earlier one, so results do not depend on the order of evaluation, and two learners
// under one seed receive the same draws (common random numbers).
package random

import (
	"hash/fnv"
	"math"
)

// Key identifies one draw, or a family of draws that [Key.With] indexes.
type Key uint64

// The constants of SplitMix64's output function, which the vector kernels share.
const (
	Increment        = 0x9e3779b97f4a7c15
	FirstMultiplier  = 0xbf58476d1ce4e5b9
	SecondMultiplier = 0x94d049bb133111eb
)

// Seed returns the root key of an experiment.
func Seed(seed uint64) Key { return Key(Increment).With(seed) }

// With returns the key of the n-th member of k's family.
func (k Key) With(n uint64) Key {
	z := uint64(k) + n
	z = (z ^ z>>30) * FirstMultiplier
	z = (z ^ z>>27) * SecondMultiplier
	return Key(z ^ z>>31)
}

// For returns the key for a named purpose, such as "loss".
func (k Key) For(purpose string) Key {
	name := fnv.New64a()
	_, _ = name.Write([]byte(purpose)) // a hash never fails
	return k.With(name.Sum64())
}

// At returns the key of k's draw in the round that roundKey identifies. Both must be well mixed, as keys from
// [Key.With] are. Their product then needs only one more mixing step, which halves the cost of a draw.
func (k Key) At(roundKey Key) Key {
	z := uint64(k|1) * uint64(roundKey)
	return Key((z ^ z>>32) * SecondMultiplier)
}

// Uniform returns the key's draw from the open interval (0, 1).
func (k Key) Uniform() float64 { return (float64(k>>12) + 0.5) * 0x1p-52 }

// Normal returns the key's standard normal draw. It is the Box-Muller transform of the key's two
// halves, so it lies within 6.7 of zero. The vector kernels compute it to single precision.
func (k Key) Normal() float64 {
	radius := float64(float32(k>>33)+0.5) * 0x1p-31
	angle := float64(int32(k)) * 0x1p-32
	return math.Sqrt(-2*math.Log(radius)) * math.Sin(math.Pi*angle)
}
