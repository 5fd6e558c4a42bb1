// Package driving simulates cars that learn to share a straight road with a human driver, whose
// behaviour they do not know. Lengths are in metres and times in seconds.
package driving

import (
	"math"
	"slices"

	"example.com/settle.git/game/dynamic"
)

// Scenario describes a road and the initial state of its vehicles.
type Scenario struct {
	Lanes    int // numbered from 1, on the right
	Closures []Closure
	// Goal is the position that every car must pass without a collision for an episode to be complete.
	Goal          float64
	Seconds, Step float64
	Cars          []Car
	Human         Human
	Penalties     Penalties
	// IgnoresOtherCars makes the cars neither observe nor block one another. Their collisions are still counted.
	IgnoresOtherCars bool
}

// Closure is a stretch of a lane that is blocked.
type Closure struct {
	Lane     int
	From, To float64
}

// Range is a range from which a number is drawn uniformly in each episode.
type Range struct{ Low, High float64 }

// Start is the initial state of a vehicle, which begins at the centre of Lane with a heading of zero.
type Start struct {
	Lane            int
	Position, Speed Range
}

// Car is a learner's car. At each step it chooses a heading and a change of speed.
type Car struct {
	Name string
	Start
	TopSpeed float64
}

// Human is a driver who keeps its lane, and whose speed depends on the cars.
type Human struct {
	Start
	DesiredSpeed  float64 // its speed on an empty road
	SpeedIncrease float64 // added to DesiredSpeed when a car is close behind or beside it
	PressureRange float64 // the distance between centres from which that increase grows; 20 if it is 0
	Headway       float64 // the desired time gap to a car ahead
	// YieldFraction is the fraction of a lane change that a car may have left when the human fully yields to it.
	YieldFraction float64
	Noise         float64 // the standard deviation of its acceleration
}

// Penalties are subtracted from a car's reward, which is 1 for each metre of progress.
type Penalties struct {
	Collision float64 // applied once; the car then stops
	Proximity float64 // per second, at zero clearance
	OffLane   float64 // per second, on the line between two lanes
}

// The sizes and the limits of motion that all scenarios share.
const (
	laneWidth           = 3.7
	carLength, carWidth = 4.5, 1.9
	maxHeading          = 0.2 // radians from the road's direction
	maxTurnRate         = 0.5 // radians a second
	maxAcceleration     = 4
	maxBraking          = 6 // of the human
	kerbBraking         = 6
	hiddenUnits         = 8
)

// New returns the game of a scenario, or a [game.InputError].
func New(s Scenario) (*dynamic.Game, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	s.Cars, s.Closures = slices.Clone(s.Cars), slices.Clone(s.Closures)
	return dynamic.New(s.newEnvironment(), s.buildTables)
}

func (s *Scenario) stepCount() int { return int(math.Round(s.Seconds / s.Step)) }
