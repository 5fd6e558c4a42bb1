package driving

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/dynamic"
)

// buildTables returns the road geometry and the vehicles' motion in episodes, which suffice for an animation.
func (s *Scenario) buildTables(episodes []dynamic.Episode) []game.Table {
	motion := game.Table{Name: "motion", Columns: []string{"episode", "car", "time", "x", "y", "heading", "speed", "crashed", "length", "width"}}
	size, first, last := len(s.Cars)*carStateSize+3, s.Goal, s.Goal
	for _, e := range episodes {
		add := func(name string, read func(state []float64) []float64) {
			for step := range s.stepCount() + 1 {
				c := read(e.States[step*size:])
				first, last = min(first, c[xIndex]), max(last, c[xIndex])
				motion.Rows = append(motion.Rows, []any{e.Round, name, float64(step) * s.Step, c[xIndex], c[yIndex], c[headingIndex], c[speedIndex], c[crashedIndex], carLength, carWidth})
			}
		}
		for i, car := range s.Cars {
			add(car.Name, func(state []float64) []float64 { return state[i*carStateSize:] })
		}
		add(humanName, func(state []float64) []float64 {
			return []float64{xIndex: state[size-3], yIndex: laneCentre(s.Human.Lane), speedIndex: state[size-2], crashedIndex: 0}
		})
	}
	road := game.Table{Name: "road", Columns: []string{"part", "from", "to", "right", "left"}}
	addSegment := func(part string, from, to float64, lane int) {
		road.Rows = append(road.Rows, []any{part, from, to, float64(lane-1) * laneWidth, float64(lane) * laneWidth})
	}
	first, last = first-carLength, last+carLength
	for lane := 1; lane <= s.Lanes; lane++ {
		addSegment("lane", first, last, lane)
		addSegment("goal", s.Goal, s.Goal, lane)
	}
	for _, c := range s.Closures {
		if c.From < last && c.To > first {
			addSegment("closed", max(c.From, first), min(c.To, last), c.Lane)
		}
	}
	return []game.Table{motion, road}
}
