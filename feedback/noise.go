package feedback

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// NoiseLaw is the distribution of the noise.
type NoiseLaw string

// Uniform noise is bounded, within √3 standard deviations. Student's t has three degrees of freedom:
// a finite variance, and no higher moment.
const (
	Gaussian     NoiseLaw = "gaussian"
	UniformNoise NoiseLaw = "uniform"
	StudentT     NoiseLaw = "student-t"
)

// NoiseLaws lists every [NoiseLaw].
var NoiseLaws = []NoiseLaw{Gaussian, UniformNoise, StudentT}

// Noise is added to every number that a player receives, independently and with mean zero.
type Noise struct {
	Law NoiseLaw // Gaussian if empty
	SD  game.PerPlayer
	// Formula, if set, replaces SD. Its sign has no effect.
	Formula game.Quantity
}

// IsEnabled reports whether any player's feedback is noisy.
func (n Noise) IsEnabled() bool {
	_, maximum := n.SD.Range()
	return maximum > 0 || n.Formula != nil
}

func (n Noise) validate(groups []game.Group) error {
	if minimum, _ := n.SD.Range(); minimum < 0 {
		return errors.New("a standard deviation cannot be negative")
	}
	if n.Law != "" && !slices.Contains(NoiseLaws, n.Law) {
		return fmt.Errorf("the law %q is not one of %q", n.Law, NoiseLaws)
	}
	return n.SD.Validate(groups, false)
}

// SetNoiseSD gives the channel the value of [Noise.Formula] at the query being recorded.
func (g *GroupChannel) SetNoiseSD(sd *tape.Value) { g.noiseSD = sd }

// AddNoise records adding noise to a message of size components. The queries of a round are independent.
func (g *GroupChannel) AddNoise(message *tape.Value, size, query int) *tape.Value {
	sd := cmp.Or(g.noiseSD, g.newPlayerTable(g.Noise.SD))
	if sd.IsLiteral(0) {
		return message
	}
	var noise *tape.Value
	switch draws := g.crowd.Draws(fmt.Sprint("noise ", query), size); g.Noise.Law {
	case UniformNoise:
		noise = draws.Uniform().Plus(-0.5).Times(math.Sqrt(12))
	case StudentT:
		// A normal over the root of a χ² with three degrees of freedom has variance 1.
		chiSquare := draws.For("two degrees").Uniform().Log().Times(-2).Add(draws.For("one degree").Normal().Square())
		noise = draws.Normal().Div(chiSquare.Sqrt())
	default:
		noise = draws.Normal()
	}
	return message.Add(noise.Mul(sd))
}
