package driving

import (
	"fmt"

	"example.com/settle.git/examples"
	"example.com/settle.git/game"
	"example.com/settle.git/game/driving"
	"example.com/settle.git/internal/input/spec"
)

func readGame(section spec.Node) game.Game {
	n := section.Get("scenario")
	if n.IsScalar() {
		expandScenario(n)
	}
	n.Require(n.IsMapping(), "merge, overtake, or a mapping; `settle examples driving-merge` prints one to edit")
	n.AllowKeys("lanes", "closed", "goal", "seconds", "step", "cars", "human", "penalties", "heedless")
	penalties := n.GetOrDefault("penalties", "{}")
	penalties.Require(penalties.IsMapping(), "a mapping")
	penalties.AllowKeys("collision", "closeness", "off_lane")
	s := driving.Scenario{
		Lanes: n.GetOrDefault("lanes", "2").Integer(1, 1<<20), Goal: n.Get("goal").Number(), Seconds: n.GetOrDefault("seconds", "10").Number(), Step: n.GetOrDefault("step", "0.4").Number(),
		Human: readHumanDriver(n.Get("human")), IgnoresOtherCars: n.GetOrDefault("heedless", "false").Bool(),
		Penalties: driving.Penalties{
			Collision: penalties.GetOrDefault("collision", "100").Number(), Proximity: penalties.GetOrDefault("closeness", "20").Number(), OffLane: penalties.GetOrDefault("off_lane", "4").Number(),
		},
	}
	for _, closed := range n.Get("closed").Items() {
		closed.Require(closed.IsMapping(), "a mapping with lane, from and to")
		closed.AllowKeys("lane", "from", "to")
		s.Closures = append(s.Closures, driving.Closure{Lane: closed.Get("lane").Integer(1, s.Lanes), From: closed.Get("from").Number(), To: closed.GetOrDefault("to", "10000").Number()})
	}
	for i, car := range n.Get("cars").Items() {
		start := readVehicleStart(car, "name", "top_speed")
		s.Cars = append(s.Cars, driving.Car{Name: car.GetOrDefault("name", fmt.Sprint("car", i+1)).Text(), Start: start, TopSpeed: car.GetOrDefault("top_speed", "20").Number()})
	}
	if section.HasFailed() {
		return nil
	}
	g, err := driving.New(s)
	if !section.RecordError(err) {
		return nil
	}
	return g
}

// expandScenario replaces the name of an example's scenario by that scenario.
func expandScenario(n spec.Node) {
	if example, isFound := examples.Find("driving-" + spec.ReadEnum(n, "merge", "overtake")); isFound {
		n.SetFromYAML(example.Text, "game", "scenario")
	}
}

func readHumanDriver(n spec.Node) driving.Human {
	start := readVehicleStart(n, "wants", "hurry", "hurry_distance", "headway", "courtesy", "noise")
	pressureRange := 0.0 // its default is not written, since that would change the fingerprint of stored results
	if distance := n.Get("hurry_distance"); distance.IsSet() {
		if pressureRange = distance.Number(); !(pressureRange > 0) {
			distance.Failf("must be positive")
		}
	}
	return driving.Human{
		Start: start, PressureRange: pressureRange, DesiredSpeed: n.GetOrDefault("wants", fmt.Sprint(start.Speed.High)).Number(), SpeedIncrease: n.GetOrDefault("hurry", "3").Number(),
		Headway: n.GetOrDefault("headway", "1").Number(), YieldFraction: n.GetOrDefault("courtesy", "0").Number(), Noise: n.GetOrDefault("noise", "0.3").Number(),
	}
}

func readVehicleStart(n spec.Node, otherKeys ...string) driving.Start {
	n.Require(n.IsMapping(), "a mapping with lane, at and speed")
	n.AllowKeys(append(otherKeys, "lane", "at", "speed")...)
	return driving.Start{Lane: n.Get("lane").Integer(1, 1<<20), Position: readSpan(n.Get("at")), Speed: readSpan(n.Get("speed"))}
}

func readSpan(n spec.Node) driving.Range {
	endpoints := n.Numbers()
	if !n.Require(len(endpoints) == 1 || len(endpoints) == 2, "a number, or a range such as [0, 5]") {
		return driving.Range{}
	}
	return driving.Range{Low: endpoints[0], High: endpoints[len(endpoints)-1]}
}
