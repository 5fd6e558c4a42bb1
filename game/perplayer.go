package game

import (
	"fmt"

	"example.com/settle.git/tape"
)

// PerPlayer is a number, or a vector, for each player. The zero value is unset, and reads as 0.
type PerPlayer struct {
	rows             [][]float64
	isPerPlayer      bool // there is a row for each player
	isLinearlySpaced bool // the two rows are the first and the last player's
}

// Same gives every player the same number or vector.
func Same(components ...float64) PerPlayer { return PerPlayer{rows: [][]float64{components}} }

// Each gives each player its own number.
func Each(numbers ...float64) PerPlayer {
	rows := make([][]float64, len(numbers))
	for i := range numbers {
		rows[i] = numbers[i : i+1]
	}
	return Rows(rows)
}

// Rows gives each player its own vector. A row of one number serves for every component.
func Rows(rows [][]float64) PerPlayer { return PerPlayer{rows: rows, isPerPlayer: true} }

// SpaceLinearly spaces the players evenly from the first number to the last.
func SpaceLinearly(from, to float64) PerPlayer {
	return PerPlayer{rows: [][]float64{{from}, {to}}, isLinearlySpaced: true}
}

// IsSet reports whether v is not the zero value.
func (v PerPlayer) IsSet() bool { return v.rows != nil }

// Range returns the minimum and the maximum number.
func (v PerPlayer) Range() (minimum, maximum float64) {
	if len(v.rows) > 0 && len(v.rows[0]) > 0 {
		minimum, maximum = v.rows[0][0], v.rows[0][0]
	}
	for _, row := range v.rows {
		for _, x := range row {
			minimum, maximum = min(minimum, x), max(maximum, x)
		}
	}
	return minimum, maximum
}

// All reports whether every number satisfies predicate.
func (v PerPlayer) All(players int, predicate func(float64) bool) bool {
	for p := range players {
		if !predicate(v.At(p, players, 0)) {
			return false
		}
		if !v.isPerPlayer && !v.isLinearlySpaced {
			break
		}
	}
	return true
}

// MaxVectorLength returns the length of the longest vector.
func (v PerPlayer) MaxVectorLength() int {
	size := 1
	for _, row := range v.rows {
		size = max(size, len(row))
	}
	return size
}

// Validate returns an error unless v has a finite number for each player of the groups or, if
// allowsVectors, a vector of the size of its action.
func (v PerPlayer) Validate(groups []Group, allowsVectors bool) error {
	if players, _ := CountPlayersAndEntries(groups); v.isPerPlayer && len(v.rows) != players {
		return fmt.Errorf("the list has %d entries for %d players", len(v.rows), players)
	}
	if minimum, maximum := v.Range(); !tape.IsFinite(minimum) || !tape.IsFinite(maximum) {
		return fmt.Errorf("the numbers must be finite")
	}
	first := 0
	for _, g := range groups {
		rows := v.rows
		if v.isPerPlayer {
			rows, first = rows[first:first+g.Players], first+g.Players
		}
		for _, row := range rows {
			if len(row) != 1 && !allowsVectors {
				return fmt.Errorf("%q needs one number, not %d", g.Name, len(row))
			} else if len(row) != 1 && len(row) != g.ComponentCount() {
				return fmt.Errorf("%q chooses %d numbers, not %d", g.Name, g.ComponentCount(), len(row))
			}
		}
	}
	return nil
}

// At returns a component of the value of player, in a game that has players in all.
func (v PerPlayer) At(player, players, component int) float64 {
	switch {
	case v.rows == nil:
		return 0
	case v.isLinearlySpaced && player == players-1 && players > 1:
		return v.rows[1][0]
	case v.isLinearlySpaced:
		from, to := v.rows[0][0], v.rows[1][0]
		return from + float64(float64(player)*((to-from)/float64(max(players-1, 1))))
	case !v.isPerPlayer:
		player = 0
	}
	return v.rows[player][min(component, len(v.rows[player])-1)]
}

// RecordForCrowd returns the part of v that belongs to a crowd, in a game of the given number of players.
func (v PerPlayer) RecordForCrowd(c *tape.Crowd, players, size int) *tape.Value {
	if !v.isPerPlayer && !v.isLinearlySpaced && v.MaxVectorLength() == 1 {
		return c.Batch().Number(v.At(0, players, 0))
	}
	return c.Table(min(size, v.MaxVectorLength()), func(p, k int) float64 { return v.At(c.FirstPlayer()+p, players, k) })
}
