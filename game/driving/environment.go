package driving

import (
	"fmt"
	"math"

	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// The state has these components for each car, then the human's x and speed, and last whether
// anything has collided.
const (
	xIndex = iota
	yIndex
	headingIndex
	speedIndex
	crashedIndex
	carStateSize
)

const humanName = "human"

type vehicle struct{ x, y, heading, speed, crashed *tape.Value }

func (v vehicle) boundingBox() box { return newCarBox(v.x, v.y, v.heading) }

// traffic is the state vector, unpacked into named components.
type traffic struct {
	cars     []vehicle
	human    vehicle
	collided *tape.Value
}

func (s *Scenario) unpackState(state []*tape.Value) (t traffic) {
	for range s.Cars {
		t.cars = append(t.cars, vehicle{state[xIndex], state[yIndex], state[headingIndex], state[speedIndex], state[crashedIndex]})
		state = state[carStateSize:]
	}
	b := state[0].Batch()
	t.human, t.collided = vehicle{x: state[0], y: b.Number(laneCentre(s.Human.Lane)), heading: b.Number(0), speed: state[1]}, state[2]
	return t
}

func (t traffic) packState() (state []*tape.Value) {
	for _, c := range t.cars {
		state = append(state, c.x, c.y, c.heading, c.speed, c.crashed)
	}
	return append(state, t.human.x, t.human.speed, t.collided)
}

func (s *Scenario) newEnvironment() *rollout.Environment {
	w := &rollout.Environment{UnknownDynamics: s.computeHumanResponse,
		Horizon: s.stepCount(), UnknownComponents: []int{len(s.Cars)*carStateSize + 1}, Outcomes: []string{"collision", "completion"},
		InitialState: s.sampleInitialState, Observation: s.computeObservation, KnownDynamics: s.applyKinematics, Features: s.computeFeatures, Reward: s.computeRewards, FinalOutcomes: s.computeOutcomes}
	others := len(s.Cars)
	if s.IgnoresOtherCars {
		others = 1
	}
	for _, c := range s.Cars {
		for _, part := range [carStateSize]string{"x", "y", "heading", "speed", "crashed"} {
			w.State = append(w.State, rollout.NewUnboundedVariable(c.Name+" "+part))
		}
		w.Players = append(w.Players, rollout.Player{Name: c.Name,
			Inputs: 4 + 3*others + len(s.Closures), Hidden: hiddenUnits,
			Controls: []rollout.Variable{{Name: "heading", Low: -maxHeading, High: maxHeading}, {Name: "acceleration", Low: -maxAcceleration, High: maxAcceleration}}})
	}
	w.State = append(w.State, rollout.NewUnboundedVariable("human x"), rollout.Variable{Name: "human speed", High: math.MaxFloat64}, rollout.NewUnboundedVariable("collided"))
	return w
}

func (s *Scenario) sampleInitialState(b *tape.Batch) []*tape.Value {
	sampleVehicle := func(i int, start Start) vehicle {
		draw := func(purpose string, bounds Range) *tape.Value {
			return b.Draws(fmt.Sprint(purpose, i), 1).Uniform().Times(bounds.High - bounds.Low).Plus(bounds.Low)
		}
		return vehicle{draw("place", start.Position), b.Number(laneCentre(start.Lane)), b.Number(0), draw("speed", start.Speed), b.Number(0)}
	}
	t := traffic{human: sampleVehicle(-1, s.Human.Start), collided: b.Number(0)}
	for i, c := range s.Cars {
		t.cars = append(t.cars, sampleVehicle(i, c.Start))
	}
	return t.packState()
}

func clip(v *tape.Value, low, high float64) *tape.Value {
	return v.Clip(v.Batch().Number(low), v.Batch().Number(high))
}

// Typical distances and speed differences, which normalise the observations.
const vehicleDistanceScale, closureDistanceScale, speedScale = 15.0, 50.0, 5.0

// computeRelativeState records the normalised position and speed of v relative to the vehicle to.
func (v vehicle) computeRelativeState(to vehicle) []*tape.Value {
	return []*tape.Value{clip(v.x.Sub(to.x).Times(1/vehicleDistanceScale), -2, 2), v.y.Sub(to.y).Times(1 / laneWidth), v.speed.Sub(to.speed).Times(1 / speedScale)}
}

func (s *Scenario) computeObservation(m rollout.StepContext, player int) []*tape.Value {
	t, car := s.unpackState(m.State), s.Cars[player]
	own := t.cars[player]
	inputs := []*tape.Value{
		own.x.Batch().Number(1), own.y.Plus(-laneCentre(car.Lane)).Times(1 / laneWidth), own.heading.Times(1 / maxHeading), own.speed.Plus(-car.Speed.High).Times(1 / speedScale),
	}
	inputs = append(inputs, t.human.computeRelativeState(own)...)
	for i, other := range t.cars {
		if i != player && !s.IgnoresOtherCars {
			inputs = append(inputs, other.computeRelativeState(own)...)
		}
	}
	for _, c := range s.Closures {
		proximity := clip(own.x.Plus(closureDistanceScale-c.From).Times(1/closureDistanceScale), 0, 1)
		inputs = append(inputs, proximity.Mul(own.x.Less(own.x.Batch().Number(c.To))))
	}
	return inputs
}

// applyKinematics advances the cars by one step, and the human at constant speed. A kerb clips a car's lateral
// position, resets its heading and brakes it.
func (s *Scenario) applyKinematics(m rollout.StepContext) []*tape.Value {
	t := s.unpackState(m.State)
	for i := range t.cars {
		c, turn := &t.cars[i], maxTurnRate*s.Step
		moving := c.crashed.Not()
		c.heading = c.heading.Add(clip(m.Controls[i][0].Sub(c.heading), -turn, turn).Mul(moving))
		c.speed = clip(c.speed.Add(m.Controls[i][1].Times(s.Step)), 0, s.Cars[i].TopSpeed).Mul(moving)
		distance, outline := c.speed.Times(s.Step), c.boundingBox()
		unclippedY := c.y.Add(distance.Mul(outline.sin))
		c.x, c.y = c.x.Add(distance.Mul(outline.cos)), clip(unclippedY, carWidth/2, float64(s.Lanes)*laneWidth-carWidth/2)
		isOnRoad := c.y.Equal(unclippedY)
		c.heading, c.speed = c.heading.Mul(isOnRoad), c.speed.Sub(isOnRoad.Not().Times(kerbBraking*s.Step)).MaxScalar(0)
	}
	t.human.x = t.human.x.Add(t.human.speed.Times(s.Step))
	perCar, all := s.computeClearances(t)
	for i := range t.cars {
		t.cars[i].crashed = t.cars[i].crashed.Max(isOverlapping(perCar[i]))
	}
	t.collided = t.collided.Max(isOverlapping(all))
	return t.packState()
}

func isOverlapping(clearance *tape.Value) *tape.Value {
	return clearance.Less(clearance.Batch().Number(0))
}

// computeClearances records each car's minimum clearance from the obstacles that affect it, and the minimum over
// all pairs.
func (s *Scenario) computeClearances(t traffic) (perCar []*tape.Value, all *tape.Value) {
	b := t.collided.Batch()
	all = b.Number(math.Inf(1))
	for i, car := range t.cars {
		perCar = append(perCar, computeClearance(car.boundingBox(), t.human.boundingBox()))
		for _, c := range s.Closures {
			perCar[i] = perCar[i].Min(computeClearance(car.boundingBox(), c.boundingBox(b)))
		}
		all = all.Min(perCar[i])
		for j, other := range t.cars[:i] {
			between := computeClearance(car.boundingBox(), other.boundingBox())
			if all = all.Min(between); !s.IgnoresOtherCars {
				perCar[i], perCar[j] = perCar[i].Min(between), perCar[j].Min(between)
			}
		}
	}
	return perCar, all
}

func (s *Scenario) computeRewards(m rollout.StepContext, next []*tape.Value) (rewards []*tape.Value) {
	before, after := s.unpackState(m.State), s.unpackState(next)
	clearances, _ := s.computeClearances(after)
	for i, c := range after.cars {
		lanes := c.y.Times(1 / laneWidth)
		offLane := lanes.Sub(lanes.Floor()).Times(2).Plus(-1).Square().Times(s.Penalties.OffLane * s.Step)
		proximity := clip(clearances[i].Not(), 0, 1).Square().Times(s.Penalties.Proximity * s.Step)
		crash := c.crashed.Sub(before.cars[i].crashed).Times(s.Penalties.Collision)
		rewards = append(rewards, c.x.Sub(before.cars[i].x).Sub(crash).Sub(offLane.Add(proximity).Mul(c.crashed.Not())))
	}
	return rewards
}

func (s *Scenario) computeOutcomes(m rollout.StepContext) []*tape.Value {
	t := s.unpackState(m.State)
	complete := t.collided.Not()
	for _, c := range t.cars {
		complete = complete.Mul(c.x.Batch().Number(s.Goal).LessEqual(c.x))
	}
	return []*tape.Value{t.collided, complete}
}
