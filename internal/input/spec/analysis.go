package spec

import (
	"context"
	"fmt"
	"sync"
	"time"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
)

// Analysis has the properties of an experiment's game, and the learners that they guarantee.
type Analysis struct {
	Properties map[game.Property]certify.Assessment `json:"properties"`
	// Recommended lists the learners with a guarantee for the game and feedback, the best first.
	Recommended []string `json:"recommended"`
	Reason      string   `json:"why"`
	// Facts has the sizes and other figures that a family adds, or is nil.
	Facts fmt.Stringer `json:"facts,omitzero"`
}

// Evidence is what [Document.Analyze] has established about a game.
type Evidence struct {
	settle.Experiment // only Game and Feedback are set

	Document *Document
	// Properties is also the result of the analysis, so a family may refine its entries.
	Properties map[game.Property]certify.Assessment
	// FindEquilibria runs the game's solver on the first call, and returns the profiles that it found.
	FindEquilibria func() [][][]float64
}

// IsProved reports whether the game is proved to have a property.
func (e Evidence) IsProved(property game.Property) bool {
	return e.Properties[property].Verdict == certify.Proved || property == game.RescaledMonotone && game.ProveProperties(e.Game, property, true).Holds
}

// Analyze assesses the game's properties, and lists the learners with a guarantee under the experiment's feedback.
func (d *Document) Analyze(ctx context.Context, threads int) (*Analysis, error) {
	channel := d.readChannel(ctx)
	if d.err != nil {
		return nil, d.LocateError(d.err)
	}
	for _, family := range d.Catalog.Families {
		if family.Analyze == nil {
			continue
		}
		if a := family.Analyze(d.Game, channel); a != nil {
			return a, nil
		}
	}
	equilibria := sync.OnceValue(func() [][][]float64 { return d.findEquilibria(ctx, threads) })
	properties, err := certify.Check(ctx, d.Game, certify.Options{Seed: d.Seed, Threads: threads}, equilibria)
	if err != nil {
		return nil, d.LocateError(err)
	}
	a := &Analysis{Properties: properties}
	evidence := Evidence{Game: d.Game, Feedback: channel, Document: d, Properties: properties, FindEquilibria: equilibria}
	for _, family := range d.Catalog.Families {
		if family.ListGuarantees != nil && a.Reason == "" {
			a.Recommended, a.Reason = family.ListGuarantees(ctx, evidence)
		}
	}
	return a, ctx.Err() // an interrupted search may have changed the recommendation
}

// findEquilibria returns the equilibria that the game's solver finds before a timeout, or nil.
func (d *Document) findEquilibria(ctx context.Context, threads int) (profiles [][][]float64) {
	const timeout = 20 * time.Second
	// The maximum total action entries for which the solver searches for all equilibria.
	const maxExhaustiveChoices, maxExhaustiveEntries = 16, 1000
	_, entries := game.CountPlayersAndEntries(d.Game.Groups())
	all := entries <= maxExhaustiveChoices || entries <= maxExhaustiveEntries && !game.HasFiniteActionSets(d.Game.Groups())
	options := solve.Options{All: all, Seed: d.Seed, Threads: threads}
	for _, family := range d.Catalog.Families {
		if family.LimitSearch != nil && family.LimitSearch(d.Game, &options) {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := d.Solve(ctx, options)
	if err != nil || found.Status != certify.Converged || found.Profile == nil {
		return nil
	}
	for _, e := range found.Equilibria {
		profiles = append(profiles, e.Profile)
	}
	if profiles == nil {
		return [][][]float64{found.Profile}
	}
	return profiles
}
