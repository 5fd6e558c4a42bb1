package markov

import (
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// impulsePeriodCount is the number of periods from a forced deviation on. Punishments that learners find last about ten.
const impulsePeriodCount = 30

// Coordinate is a number that describes each choice of a player, such as its price.
type Coordinate struct {
	Name   string
	Values []float64 // by choice
}

// listCoordinates returns spec.Coordinates if it is set. Otherwise a player's one coordinate is its labels if they are
// numbers, and else it has an indicator for each choice.
func (spec Spec) listCoordinates() [][]Coordinate {
	if spec.Coordinates != nil {
		return spec.Coordinates
	}
	coordinates := make([][]Coordinate, len(spec.Players))
	for player, labels := range spec.States[0].Choices {
		var numbers []float64
		for _, label := range labels {
			if number, err := strconv.ParseFloat(label, 64); err == nil && tape.IsFinite(number) {
				numbers = append(numbers, number)
			}
		}
		if len(numbers) == len(labels) {
			coordinates[player] = []Coordinate{{Values: numbers}}
			continue
		}
		for choice, label := range labels {
			indicator := make([]float64, len(labels))
			indicator[choice], coordinates[player] = 1, append(coordinates[player], Coordinate{label, indicator})
		}
	}
	return coordinates
}

// listCoordinateColumns names each coordinate by its player, followed by its own name if the player has several.
func (g *Game) listCoordinateColumns() (columns []string) {
	for player, coordinates := range g.coordinates {
		for _, coordinate := range coordinates {
			if columns = append(columns, g.groups[player].Name); len(coordinates) > 1 {
				columns[len(columns)-1] += ": " + coordinate.Name
			}
		}
	}
	return columns
}

// appendMeanCoordinates appends the mean of each coordinate under profile and the distribution of states.
func (g *Game) appendMeanCoordinates(means []float64, profile [][]float64, distribution []float64) []float64 {
	for player, coordinates := range g.coordinates {
		shares := make([]float64, g.countChoices(player, 0))
		for state, share := range distribution {
			if share > 0 {
				for choice, probability := range g.SliceState(profile[player], player, state) {
					shares[choice] += float64(share * probability)
				}
			}
		}
		for _, coordinate := range coordinates {
			mean := 0.0
			for choice, share := range shares {
				mean += float64(share * coordinate.Values[choice])
			}
			means = append(means, mean)
		}
	}
	return means
}

// computeImpulseResponse returns the mean coordinates, period by period. Period 0 is on the path from the distribution
// start. In period 1 the first player takes its static best response, and from then on all follow profile.
func (g *Game) computeImpulseResponse(profile [][]float64, start []float64) []float64 {
	chain := g.buildProfileChain(profile)
	distribution := chain.computeLongRun(start)
	forced := slices.Clone(profile)
	forced[0] = slices.Clone(profile[0])
	for state, share := range distribution {
		if share > 0 {
			choice, strategy := g.findStaticBestResponse(profile, state, 0), g.SliceState(forced[0], 0, state)
			clear(strategy)
			strategy[choice] = 1
		}
	}
	means := g.appendMeanCoordinates(g.appendMeanCoordinates(nil, profile, distribution), forced, distribution)
	distribution = g.buildProfileChain(forced).advance(distribution)
	for range impulsePeriodCount - 1 {
		means, distribution = g.appendMeanCoordinates(means, profile, distribution), chain.advance(distribution)
	}
	return means
}

// buildPathTables returns the tables cycle and, in a game with memory, impulse.
func (g *Game) buildPathTables(profile [][]float64, start []float64) []game.Table {
	chain := g.buildProfileChain(profile)
	longRun := chain.computeLongRun(start)
	cycle := game.Table{Name: "cycle", Columns: []string{"state", "share", "mean_reward"}}
	for _, state := range chain.listPathStates(longRun) {
		cycle.Rows = append(cycle.Rows, []any{g.groups[0].Actions[state].Name, longRun[state], g.computeMeanReward(profile, state)})
	}
	if g.coordinates == nil {
		return []game.Table{cycle}
	}
	impulse := game.Table{Name: "impulse", Columns: append([]string{"period"}, g.listCoordinateColumns()...), IsMean: true}
	for means := range slices.Chunk(g.computeImpulseResponse(profile, start), len(impulse.Columns)-1) {
		row := []any{len(impulse.Rows)}
		for _, mean := range means {
			row = append(row, mean)
		}
		impulse.Rows = append(impulse.Rows, row)
	}
	return []game.Table{cycle, impulse}
}

// getPathStart returns the distribution from which the path of the replicate in lane starts: its current state in
// continuing play.
func (a *arena) getPathStart(lane int) []float64 {
	if a.state == nil {
		return a.start
	}
	start := make([]float64, a.StateCount())
	start[int(a.state.Array().Data[lane])] = 1
	return start
}

// ComputeMeanCells implements [game.MeanTableSource].
func (a *arena) ComputeMeanCells(profile []tape.Array, lane int) []float64 {
	if a.coordinates == nil {
		return nil
	}
	a.readProfile(profile, lane)
	return a.computeImpulseResponse(a.profile, a.getPathStart(lane))
}
