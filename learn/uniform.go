package learn

import (
	"fmt"

	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Uniform is the rule of a player who learns nothing, and plays at random: a new point of a box or a ball in each
// round, and an even split of a simplex. On any other set it plays the point nearest to a draw from the box around
// it. Its strategy is the centre.
type Uniform struct{}

// Name implements [Rule].
func (Uniform) Name() string { return "uniform" }

// Traits implements [TraitSource].
func (Uniform) Traits() Traits { return Traits{NeverLearns: true} }

// Needs implements [Rule].
func (Uniform) Needs() Needs { return Needs{} }

// Start implements [Rule].
func (Uniform) Start(seat Seat) (Learner, error) { return uniformLearner{seat.Set}, nil }

type uniformLearner struct{ set *space.Set }

func (w uniformLearner) Decide() Decision {
	return Decision{Action: w.set.JoinFactors(func(i int, f space.Factor) *tape.Value {
		purpose := fmt.Sprint("uniform ", i)
		draws := w.set.Crowd.Draws(purpose, f.Size())
		switch f := f.(type) {
		case space.Simplex, *space.Policy, *space.Behavior:
			return f.Centre()
		case space.Ball:
			return f.MapVariates(draws.Normal(), w.set.Crowd.Draws(purpose, 1).For("reach").Uniform())
		}
		return space.MapUnitCube(f, draws.Uniform())
	})}
}

func (uniformLearner) Learn([]*tape.Value, Outcome) {}

func (w uniformLearner) Strategy() *tape.Value { return w.set.Centre() }
