package field

import (
	"slices"

	"example.com/settle.git/game"
)

// PlayerView locates a player's action in the vectors of a [Field].
type PlayerView struct {
	group         game.Group
	player, first int // within its group, and its first entry
}

// Player returns the view of a player, indexed from 0 over all groups.
func (f *Field) Player(player int) PlayerView {
	group := 0
	for ; player >= f.Groups[group].Players; group++ {
		player -= f.Groups[group].Players
	}
	return PlayerView{f.Groups[group], player, f.groupOffsets[group] + player}
}

// FindOwner returns the player whose action an entry is part of.
func (f *Field) FindOwner(entry int) int {
	group, _ := slices.BinarySearch(f.groupOffsets, entry+1)
	crowd := f.Arena.Sets()[group-1].Crowd
	return crowd.FirstPlayer() + (entry-f.groupOffsets[group-1])%crowd.PlayerCount()
}

// Name names the player.
func (s PlayerView) Name() string { return s.group.PlayerName(s.player) }

// Label names a component of its action.
func (s PlayerView) Label(component int) string { return s.group.ComponentLabel(s.player, component) }

// Size returns the number of components.
func (s PlayerView) Size() int { return s.group.ComponentCount() }

// Action returns the player's part of z.
func (s PlayerView) Action(z []float64) []float64 {
	action := make([]float64, s.Size())
	for k := range action {
		action[k] = z[s.first+k*s.group.Players]
	}
	return action
}

// WithAction returns a copy of z in which the player takes another action.
func (s PlayerView) WithAction(z, action []float64) []float64 {
	z = slices.Clone(z)
	for k, x := range action {
		z[s.first+k*s.group.Players] = x
	}
	return z
}

// SplitByPlayer returns z's actions as a vector for each player.
func (f *Field) SplitByPlayer(z []float64) [][]float64 {
	players, _ := game.CountPlayersAndEntries(f.Groups)
	rows, entries := make([][]float64, 0, players), make([]float64, f.ActionCount)
	for i, g := range f.Groups {
		size := g.ComponentCount()
		for p := range g.Players {
			for k := range size {
				entries[k] = z[f.groupOffsets[i]+k*g.Players+p]
			}
			rows, entries = append(rows, entries[:size:size]), entries[size:]
		}
	}
	return rows
}

// Flatten is the inverse of [Field.SplitByPlayer], with zero prices.
func (f *Field) Flatten(rows [][]float64) []float64 {
	z := f.NewVector()
	for i, g := range f.Groups {
		for p, row := range rows[:g.Players] {
			for k, x := range row {
				z[f.groupOffsets[i]+k*g.Players+p] = x
			}
		}
		rows = rows[g.Players:]
	}
	return z
}
