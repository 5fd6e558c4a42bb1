package certify

import (
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// EstimateLipschitz measures how fast a game's gradients change with the actions, between a few random
// profiles. It is an estimate of the Lipschitz constant, suitable only for setting a scale.
func EstimateLipschitz(arena game.Arena) *tape.Value {
	const pairs = 3
	// This weight on the squared gradient itself gives a scale to a game in which it never changes.
	const gradientWeight = 1e-4
	b := arena.Sets()[0].Crowd.Batch()
	change, distance := b.Number(0), b.Number(space.MinDivisor)
	for pair := range pairs {
		firstProfile, secondProfile := SampleProfile(arena, fmt.Sprint("stiffness ", pair)), SampleProfile(arena, fmt.Sprint("stiffness again ", pair))
		first, second := arena.Play(firstProfile), arena.Play(secondProfile)
		for i, set := range arena.Sets() {
			gradient := set.ProjectTangent(first[i].Gradient)
			squares := gradient.Sub(set.ProjectTangent(second[i].Gradient)).Square().Add(gradient.Square().Times(gradientWeight))
			change = change.Add(set.Crowd.SumOverPlayers(squares.SumComponents()))
		}
		distance = distance.Add(RecordDistance(arena, firstProfile, secondProfile).Square())
	}
	return b.Var(1, change.Div(distance).Sqrt()).Get()
}

// SampleProfile returns a random profile, away from the edges of the sets, that is the same in every round
// and replicate.
func SampleProfile(arena game.Arena, purpose string) (profile game.Profile) {
	const centreWeight = 0.1 // avoids the poles that rewards often have on a bound
	for _, set := range arena.Sets() {
		low, high := set.Bounds()
		point := set.Nearest(low.Add(high.Sub(low).Mul(set.Crowd.Draws(purpose, set.Size()).FixedPerRun().Uniform())))
		profile = append(profile, point.Times(1-centreWeight).Add(set.Centre().Times(centreWeight)))
	}
	return profile
}
