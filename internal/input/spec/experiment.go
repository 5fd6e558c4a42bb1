package spec

import (
	"context"
	"slices"
	"strconv"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
)

var experimentKeys = []string{"game", "start", "reference", "feedback", "learner", "updates", "rounds", "until", "stable_rounds", "replicates", "seed", "record", "iterates", "efficiency", "design", "sweep", "figures"}

// ReadExperiment reads the sections other than game, and applies their defaults.
func (d *Document) ReadExperiment(ctx context.Context) (settle.Experiment, error) {
	root, e := d.Root(), settle.Experiment{Game: d.Game, Seed: d.Seed}
	if start := root.GetOrDefault("start", "centre"); start.HasText("random") {
		e.RandomStart = true
	} else if start.HasText("equilibrium") {
		d.startAtEquilibrium(ctx, start, &e)
	} else if !start.HasText("centre") && !start.HasText("center") {
		e.Start = readPerPlayer(start)
	}
	e.Reference = readPerPlayer(root.Get("reference"))
	e.Feedback = d.readChannel(ctx)
	if until := root.Get("until"); until.IsSet() {
		if e.Until = until.Number(); e.Until <= 0 {
			until.Failf("must be a positive gap")
		}
	}
	if rounds := root.Get("rounds"); rounds.IsSet() {
		e.Rounds = rounds.Integer(1, settle.MaxRounds)
	}
	if stableRounds := root.Get("stable_rounds"); stableRounds.IsSet() {
		e.StableRounds = stableRounds.Integer(1, settle.MaxRounds)
	}
	e.Replicates = root.GetOrDefault("replicates", "1").Integer(1, settle.MaxReplicates)
	e.RecordExact = ReadEnum(root.GetOrDefault("record", "sampled"), "sampled", "exact") == "exact"
	if iterates := root.Get("iterates").ExpandShorthand("every"); iterates.IsSet() {
		iterates.AllowKeys("every")
		e.Iterates.Every = iterates.GetOrDefault("every", "1").Integer(1, settle.MaxRounds)
	}
	d.readEfficiencySetting()
	e.Learners = d.readLearners(ctx, root.GetOrDefault("learner", "{}"), e)
	if updates := root.Get("updates"); updates.IsSet() { // writing its default would change the fingerprint of stored work
		e.Updates = ReadEnum(updates, settle.Simultaneous, settle.Alternating)
	}
	if e.Rounds == 0 && (e.Until == 0 || e.StableRounds > 0) {
		e.Rounds = e.DefaultRoundCount()
		root.GetOrDefault("rounds", strconv.Itoa(e.Rounds))
	}
	if d.err == nil {
		_, d.err = e.WithDefaults()
	}
	if d.err == nil && !e.Reference.IsSet() {
		e.Reference = d.getUniqueEquilibrium(ctx, e)
	}
	return e, d.LocateError(d.err)
}

// expandClassRows repeats each of rows for the players of its group, if there is one for each group of a nonatomic
// game, whose players are too many to list. It returns any other rows unchanged.
func (d *Document) expandClassRows(rows [][]float64) (expanded [][]float64) {
	if d.Game == nil || len(rows) != len(d.Game.Groups()) || !game.ResolveTraits(d.Game).Nonatomic {
		return rows
	}
	for i, group := range d.Game.Groups() {
		expanded = append(expanded, slices.Repeat(rows[i:i+1], group.Players)...)
	}
	return expanded
}

// readPerPlayer reads one value, a list with an entry for each player, {from, to}, or {file}.
func readPerPlayer(n Node) game.PerPlayer {
	switch {
	case !n.IsSet():
		return game.PerPlayer{}
	case n.IsList() && len(n.yaml.Content) == 0:
		n.Failf("the list is empty")
	case n.IsList():
		return game.Rows(n.doc.expandClassRows(n.ReadRows()))
	case n.Get("file").IsSet():
		n.AllowKeys("file")
		return game.Rows(n.Get("file").ReadPlayerRows(n.doc.listPlayerKeys()))
	case n.IsMapping():
		n.AllowKeys("from", "to", "file")
		return game.SpaceLinearly(n.Get("from").Number(), n.Get("to").Number())
	}
	return game.Same(n.Number())
}
