package game

import (
	"math"
	"slices"

	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Plain is a game written in ordinary Go, for players who choose from boxes. It is called once for
// each player in each round, so it is simpler and slower than a game that records on the tape.
type Plain []PlainPlayer

// PlainPlayer is a player of a [Plain] game.
type PlainPlayer struct {
	Name      string
	Low, High []float64
	Curvature Curvature
	// Reward returns the player's payoff and fills in its gradient in the player's own action. Entries that
	// it leaves unset are found by finite differences, with two more calls each. It must be safe for
	// concurrent use.
	Reward func(profile [][]float64, gradient []float64) float64
}

// Groups implements [Game].
func (g Plain) Groups() []Group {
	groups := make([]Group, len(g))
	for i, p := range g {
		groups[i] = Group{Name: p.Name, Players: 1, Actions: []Action{{Name: "action", Size: len(p.Low)}}, Curvature: p.Curvature}
	}
	return groups
}

// Open implements [Game].
func (g Plain) Open(b *tape.Batch) (Arena, error) {
	a := plainArena{game: g}
	for i, crowd := range NewCrowds(b, g.Groups()) {
		p := g[i]
		isValid := len(p.Low) == len(p.High) && p.Reward != nil
		for k := 0; isValid && k < len(p.Low); k++ {
			isValid = p.Low[k] <= p.High[k] && tape.IsFinite(p.High[k]-p.Low[k])
		}
		if !isValid {
			return nil, NewInputError("game", "%q needs a reward, and finite bounds with Low no higher than High", p.Name)
		}
		a.sets = append(a.sets, space.Product(crowd, space.Box{Components: len(p.Low), Low: b.Vector(p.Low), High: b.Vector(p.High)}))
	}
	return a, nil
}

type plainArena struct {
	game Plain
	sets []*space.Set
}

func (a plainArena) Sets() []*space.Set { return a.sets }

func (a plainArena) Play(actions Profile) []Reply {
	var shapes []tape.Shape
	profile, gradients := make([][]float64, len(a.sets)), make([][]float64, len(a.sets))
	for i, set := range a.sets {
		shapes = append(shapes, set.Crowd.Shape(1), set.Crowd.Shape(set.Size()))
		profile[i], gradients[i] = make([]float64, set.Size()), make([]float64, set.Size())
	}
	b := actions[0].Batch()
	outputs := b.Apply(actions, shapes, func(_ int, in, out []tape.Array) error {
		for r := range b.ReplicateCount() {
			for i := range profile {
				in[i].ReadPlayer(profile[i], 0, r)
			}
			for i, p := range a.game {
				out[2*i].Data[r] = p.evaluateReward(i, profile, gradients[i])
				out[2*i+1].WritePlayer(gradients[i], 0, r)
			}
		}
		return nil
	})
	replies := make([]Reply, len(a.sets))
	for i := range replies {
		replies[i] = Reply{Payoff: outputs[2*i], Gradient: outputs[2*i+1]}
	}
	return replies
}

// unsetGradientBits is a NaN that no arithmetic makes, and marks the entries of a gradient until they are set.
const unsetGradientBits = 0x7ff8_5e77_1e00_0000

// evaluateReward returns the payoff of the player at index player, and fills in all of its gradient.
func (p PlainPlayer) evaluateReward(player int, profile [][]float64, gradient []float64) float64 {
	const relativeStep = 1e-6 // of the range
	for k := range gradient {
		gradient[k] = math.Float64frombits(unsetGradientBits)
	}
	payoff, own := p.Reward(profile, gradient), profile[player]
	for k, x := range own {
		if math.Float64bits(gradient[k]) != unsetGradientBits {
			continue
		}
		step, scratchGradient := relativeStep*(p.High[k]-p.Low[k]), slices.Clone(gradient)
		above, below := min(x+step, max(x, p.High[k])), max(x-step, min(x, p.Low[k]))
		own[k] = above
		difference := p.Reward(profile, scratchGradient)
		own[k] = below
		difference -= p.Reward(profile, scratchGradient)
		if own[k], gradient[k] = x, 0; above > below {
			gradient[k] = difference / (above - below)
		}
	}
	return payoff
}
