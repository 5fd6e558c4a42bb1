package plot

import (
	"slices"

	"example.com/settle.git/game"
)

// A Builder builds the figures of one kind for a report.
type Builder struct {
	Section Section
	// Build returns nil if the input lacks what the figures need. A results directory does not record
	// its game's family, so every builder is called on every run and solution.
	Build func(Input) []Figure
}

// Section orders the figures of a report. Within a section the general figures come first, and then
// those of the families in catalog order.
type Section int

// The sections, in page order. The gap precedes them all, and the other metrics follow them.
const (
	SectionOverview Section = iota // the outcome at a glance
	SectionProfile                 // the final profile and the joint play
	SectionDetail                  // other views of the outcome
	SectionLearning                // what the learners estimated and earned
)

// Input is the part of a run or a solution that a [Builder] reads. It holds only what a results
// directory stores, so that figures can be rebuilt without the game.
type Input struct {
	// Groups have only Name, Players and Actions.
	Groups []game.Group
	Tables []game.Table
	// IsSolution is true for a solver's result, and false for a run of learners.
	IsSolution bool
}

// FindTable returns the named table, if it is non-empty and has all the given columns.
func (in Input) FindTable(name string, columns ...string) (Frame, bool) {
	for _, t := range in.Tables {
		f := Frame{t}
		if t.Name == name && len(t.Rows) > 0 && !slices.ContainsFunc(columns, func(c string) bool { return !f.HasColumn(c) }) {
			return f, true
		}
	}
	return Frame{}, false
}

// Player is one member of a group, described as a group of one.
type Player struct{ game.Group }

// ListFirstPlayers returns at most maxCount players, in profile order.
func (in Input) ListFirstPlayers(maxCount int) (players []Player) {
	for _, g := range in.Groups {
		for member := 0; member < g.Players && len(players) < maxCount; member++ {
			players = append(players, Player{game.Group{Name: g.PlayerName(member), Players: 1, Actions: g.Actions}})
		}
	}
	return players
}

// GetChoices returns the names of the player's choices, or nil unless its only action is finite.
func (p Player) GetChoices() []string {
	if len(p.Actions) != 1 || len(p.Actions[0].Choices) != p.ComponentCount() {
		return nil
	}
	return p.Actions[0].Choices
}
