package report

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// A figureInput extends [plot.Input] with what only the general figures read.
type figureInput struct {
	plot.Input
	run     *results.Run // nil for a solution
	groups  []results.Group
	profile [][]float64
	// equilibria are the profiles of a solution.
	equilibria [][][]float64
}

// newFigureInput takes a [results.Run] or a [results.Solution].
func newFigureInput(o results.Outcome) (in figureInput) {
	switch o := o.(type) {
	case *results.Run:
		in = figureInput{Tables: o.Tables, run: o, groups: o.ListGroups(), profile: o.Profile}
	case *results.Solution:
		in = figureInput{Tables: o.Tables, IsSolution: true, groups: o.Players, profile: o.Profile, equilibria: [][][]float64{o.Profile}}
		for _, e := range o.Equilibria[min(len(o.Equilibria), 1):] {
			in.equilibria = append(in.equilibria, e.Profile)
		}
	}
	for _, g := range in.groups {
		group := game.Group{Name: g.Name, Players: g.Count}
		for _, action := range g.Actions {
			group.Actions = append(group.Actions, game.Action(action))
		}
		in.Groups = append(in.Groups, group)
	}
	return in
}

// countEntries returns the number of entries in the profile.
func (in figureInput) countEntries() (n int) {
	for _, g := range in.groups {
		for _, a := range g.Actions {
			n += g.Count * a.Size
		}
	}
	return n
}

// listEntryLabels returns the labels of the first maxCount entries of the profile.
func (in figureInput) listEntryLabels(maxCount int) (labels []string) {
	for _, p := range in.ListFirstPlayers(maxCount) {
		for k := 0; k < p.ComponentCount() && len(labels) < maxCount; k++ {
			labels = append(labels, p.ComponentLabel(0, k))
		}
	}
	return labels
}

func formatMemberName(g results.Group, member int) string {
	return game.Group{Name: g.Name, Players: g.Count}.PlayerName(member)
}
