package driving

import (
	"math"
	"strings"
	"testing"

	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

type point struct{ x, y float64 }

func computeCorners(x, y, heading float64) (all []point) {
	sin, cos := math.Sincos(heading)
	for _, side := range []point{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
		along, across := side.x*carLength/2, side.y*carWidth/2
		all = append(all, point{x + along*cos - across*sin, y + along*sin + across*cos})
	}
	return all
}

// outlinesIntersect reports whether two outlines meet. Neither car fits inside the other.
func outlinesIntersect(a, b []point) bool {
	left := func(p, q, r point) bool { return (q.x-p.x)*(r.y-p.y) > (q.y-p.y)*(r.x-p.x) }
	for i, p := range a {
		for j, r := range b {
			if q, s := a[(i+1)%4], b[(j+1)%4]; left(p, q, r) != left(p, q, s) && left(r, s, p) != left(r, s, q) {
				return true
			}
		}
	}
	return false
}

func TestCarsCollideWhereTheirOutlinesCross(t *testing.T) {
	const pairs = 2000
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	draw := func(purpose string, limit float64) *tape.Value {
		return b.Draws(purpose, pairs).FixedPerRun().Uniform().Times(2 * limit).Plus(-limit)
	}
	x, y, first, second := draw("x", 6), draw("y", 3), draw("first", maxHeading), draw("second", maxHeading)
	actual, hits := computeClearance(newCarBox(b.Number(0), b.Number(0), first), newCarBox(x, y, second)), 0
	for i := range pairs {
		at := func(v *tape.Value) float64 { return v.Array().At(0, i, 0) }
		expected := outlinesIntersect(computeCorners(0, 0, at(first)), computeCorners(at(x), at(y), at(second)))
		if expected {
			hits++
		}
		if at(actual) < 0 != expected {
			t.Errorf("at (%v, %v), headed %v and %v, the clearance is %v", at(x), at(y), at(first), at(second), at(actual))
		}
	}
	if hits < pairs/4 || hits > pairs*3/4 {
		t.Errorf("%d of the pairs collide, which tests little", hits)
	}
}

func newVehicleStart(lane int, x, speed float64) Start {
	return Start{lane, Range{x, x}, Range{speed, speed}}
}

func newScenario(car, human Start) Scenario {
	return Scenario{
		Lanes: 2, Goal: 30, Seconds: 4, Step: 0.25, Penalties: Penalties{Collision: 100},
		Cars: []Car{{"car", car, 20}}, Human: Human{Start: human, DesiredSpeed: 10, SpeedIncrease: 4, Headway: 1},
	}
}

// simulateConstantControls applies constant controls, given as fractions of their ranges, and returns the last
// state.
func simulateConstantControls(t *testing.T, s Scenario, heading, acceleration float64) ([]float64, rollout.EpisodeStats) {
	t.Helper()
	g, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	w := g.Environment()
	policy := make([]float64, w.Players[0].Size())
	policy[0], policy[w.Players[0].Inputs+hiddenUnits] = heading, acceleration
	trajectory, stats := rollout.NewSimulator(w).TraceEpisode(rollout.JointPolicy{policy}, 1)
	return trajectory.States[len(trajectory.States)-len(w.State):], stats
}

func TestACarMovesByItsHeadingAndSpeed(t *testing.T) {
	const distance = (10.25 + 14) / 2 * 4 // it gains 1 m/s each second, before each move
	end, stats := simulateConstantControls(t, newScenario(newVehicleStart(1, 0, 10), newVehicleStart(1, 500, 10)), 0.25, 0.25)
	if sin, cos := math.Sincos(0.05); math.Hypot(end[xIndex]-distance*cos, end[yIndex]-laneCentre(1)-distance*sin) > 1e-6 || math.Abs(stats.Rewards[0]-distance*cos) > 1e-6 {
		t.Errorf("it ends at %v with %v", end, stats)
	}
	if stats.Outcomes[0] != 0 || stats.Outcomes[1] != 1 {
		t.Errorf("collision and completion are %v", stats.Outcomes)
	}
}

func TestACrashCostsOnceAndStopsTheCar(t *testing.T) {
	s := newScenario(newVehicleStart(1, 0, 10), newVehicleStart(2, 500, 10))
	s.Closures = []Closure{{1, 21, 60}}
	if end, stats := simulateConstantControls(t, s, 0, 0); end[xIndex] != 20 || stats.Rewards[0] != 20-100 || stats.Outcomes[0] != 1 || stats.Outcomes[1] != 0 {
		t.Errorf("it ends at %v with %v", end, stats)
	}
}

func TestTheHumanReactsToTheCars(t *testing.T) {
	speed := func(car Start) float64 {
		end, _ := simulateConstantControls(t, newScenario(car, newVehicleStart(2, 0, 10)), 0, 0)
		return end[carStateSize+1]
	}
	alone, pressure, blocked, passing := speed(newVehicleStart(1, -500, 10)), speed(newVehicleStart(1, -5, 12)), speed(newVehicleStart(2, 20, 5)), speed(newVehicleStart(1, 40, 5))
	if alone != 10 || pressure < 12 || blocked > 7 || passing != 10 {
		t.Errorf("its speed is %v alone, %v pressed, %v behind a slow car and %v a lane from one", alone, pressure, blocked, passing)
	}
}

func TestInvalidScenarioIsRejected(t *testing.T) {
	for expected, mutate := range map[string]func(*Scenario){
		"may start on top of human": func(s *Scenario) { s.Cars[0].Start = newVehicleStart(2, 3, 10) },
		"where its lane is closed":  func(s *Scenario) { s.Closures = []Closure{{1, -5, 5}} },
		"the lanes go from 1 to 2":  func(s *Scenario) { s.Human.Lane = 3 },
		"jump through one another":  func(s *Scenario) { s.Step = 1 },
		"may have from 1 to 1000":   func(s *Scenario) { s.Seconds = 1e4 },
		"faster than its top speed": func(s *Scenario) { s.Cars[0].TopSpeed = 5 },
		`the name "human" is taken`: func(s *Scenario) { s.Cars[0].Name = "human" },
	} {
		s := newScenario(newVehicleStart(1, 0, 10), newVehicleStart(2, 0, 10))
		mutate(&s)
		if _, err := New(s); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
