package driving

import (
	"cmp"

	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// computeFeatures records the inputs of the learners' model of the human: its speed, and the relative state of
// each car.
func (s *Scenario) computeFeatures(m rollout.StepContext) []*tape.Value {
	t := s.unpackState(m.State)
	features := []*tape.Value{t.human.speed.Plus(-s.Human.Speed.High).Times(1 / speedScale)}
	for _, c := range t.cars {
		features = append(features, c.computeRelativeState(t.human)...)
	}
	return features
}

// computeHumanResponse records the human's change of speed. It accelerates towards DesiredSpeed, plus
// SpeedIncrease when a car is close behind, and brakes for a car ahead as that car enters its lane.
func (s *Scenario) computeHumanResponse(m rollout.StepContext) []*tape.Value {
	const (
		relaxationTime       = 1.5 // seconds to reach the desired speed
		standstillGap        = 2   // metres to a stationary car ahead
		closingTime          = 2   // seconds over which the closing speed is extrapolated
		defaultPressureRange = 20  // metres
	)
	t, h, b := s.unpackState(m.State), s.Human, m.Step.Batch()
	pressure, braking := b.Number(0), b.Number(0)
	for _, c := range t.cars {
		lead := c.x.Sub(t.human.x)
		ahead := clip(lead.Times(1/carLength), 0, 1)
		pressure = pressure.Max(clip(lead.Times(1/cmp.Or(h.PressureRange, defaultPressureRange)).Plus(1), 0, 1).Mul(ahead.Not()))

		intrusion := c.y.Sub(t.human.y).Abs().Times(-1 / laneWidth).Plus(1)
		inLane := clip(intrusion.Times(2).Plus(h.YieldFraction), 0, 1)
		desiredGap := t.human.speed.Times(h.Headway).Add(t.human.speed.Sub(c.speed).Times(closingTime)).MaxScalar(0).Plus(standstillGap)
		shortfall := clip(lead.Plus(-carLength).Div(desiredGap).Not(), 0, 1)
		braking = braking.Max(shortfall.Mul(inLane).Mul(ahead))
	}
	freeAcceleration := clip(pressure.Times(h.SpeedIncrease).Plus(h.DesiredSpeed).Sub(t.human.speed).Times(1/relaxationTime), -maxAcceleration, maxAcceleration)
	acceleration := freeAcceleration.Mul(braking.Not()).Sub(braking.Times(maxBraking)).Add(b.Draws("human", 1).Normal().Times(h.Noise))
	return []*tape.Value{acceleration.Times(s.Step)}
}
