package driving

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

func (s *Scenario) validate() error {
	const maxLanes, maxClosures = 8, 8
	var first error
	require := func(condition bool, key, format string, args ...any) {
		if !condition && first == nil {
			first = game.NewInputError("game.scenario."+key, format, args...)
		}
	}
	require(s.Lanes >= 1 && s.Lanes <= maxLanes, "lanes", "must be from 1 to %d", maxLanes)
	require(s.Step > 0 && s.Step <= 0.5, "step", "must be above 0 and at most 0.5 seconds, or cars could jump through one another")
	require(s.Seconds >= s.Step && tape.IsFinite(s.Seconds), "seconds", "must be at least one step")
	require(s.Seconds/s.Step < rollout.MaxSteps+0.5, "seconds", "an episode has %.4g steps, and may have from 1 to %d", s.Seconds/s.Step, rollout.MaxSteps)
	require(len(s.Closures) <= maxClosures, "closed", "may have %d entries", maxClosures)
	require(len(s.Cars) > 0, "cars", "needs a car")
	for i, c := range s.Closures {
		key := fmt.Sprintf("closed[%d]", i)
		require(c.Lane >= 1 && c.Lane <= s.Lanes, key, "is in lane %d, and the lanes go from 1 to %d", c.Lane, s.Lanes)
		require(c.From < c.To && tape.IsFinite(c.To-c.From), key, "must end after it begins")
		require(c.Lane != s.Human.Lane, key, "is in the lane of the human, who never leaves it")
	}
	starts, names := []Start{s.Human.Start}, []string{humanName}
	checkStart := func(key string, start Start) {
		require(start.Lane >= 1 && start.Lane <= s.Lanes, key, "is in lane %d, and the lanes go from 1 to %d", start.Lane, s.Lanes)
		require(start.Position.Low <= start.Position.High && start.Speed.Low <= start.Speed.High, key, "has a range whose low end is above its high end")
		require(start.Speed.Low >= 0, key, "has a negative speed")
	}
	checkStart("human", s.Human.Start)
	for i, c := range s.Cars {
		key := fmt.Sprintf("cars[%d]", i)
		checkStart(key, c.Start)
		require(!slices.Contains(names, c.Name), key, "the name %q is taken", c.Name)
		require(c.TopSpeed > 0 && c.TopSpeed >= c.Speed.High, key, "starts faster than its top speed of %g", c.TopSpeed)
		for j, other := range starts {
			require(!c.overlaps(other.Lane, other.Position, carLength), key, "may start on top of %s; cars are %g m long", names[j], carLength)
		}
		for _, closure := range s.Closures {
			require(!c.overlaps(closure.Lane, Range{closure.From, closure.To}, carLength/2), key, "may start where its lane is closed")
		}
		starts, names = append(starts, c.Start), append(names, c.Name)
	}
	h := s.Human
	require(h.DesiredSpeed > 0 && min(h.SpeedIncrease, h.PressureRange, h.Headway, h.Noise) >= 0, "human", "wants must be positive, and hurry, hurry_distance, headway and noise not negative")
	require(h.YieldFraction >= 0 && h.YieldFraction <= 1, "human.courtesy", "must be from 0 to 1")
	require(min(s.Penalties.Collision, s.Penalties.Proximity, s.Penalties.OffLane) >= 0, "penalties", "cannot be negative")
	return first
}

func (s Start) overlaps(lane int, at Range, margin float64) bool {
	return s.Lane == lane && s.Position.Low < at.High+margin && at.Low < s.Position.High+margin
}
