package spec

import (
	"context"
	"maps"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/social"
)

func (d *Document) readEfficiencySetting() {
	d.efficiencyMode = "auto"
	if n := d.Root().Get("efficiency"); n.IsSet() && !n.HasText("auto") {
		d.efficiencyMode = map[bool]string{true: "always", false: "never"}[n.Bool()]
	}
}

func (d *Document) measureEfficiency(ctx context.Context, location social.Outcome, threads, effort int) *social.Efficiency {
	switch d.efficiencyMode {
	case "never":
		return nil
	case "always":
		effort = social.Unlimited
	}
	options := social.Options{Seed: d.Seed, Threads: threads, Budget: effort}
	for _, family := range d.Catalog.Families {
		if family.MeasureEfficiency == nil {
			continue
		}
		if efficiency := family.MeasureEfficiency(ctx, d.Game, location, options); efficiency != nil {
			return efficiency
		}
	}
	return nil
}

// MeasureRunEfficiency compares a run with the social optimum, if efficiency is true or the cost is small relative to
// the run. If swept, efficiency must be true.
func (d *Document) MeasureRunEfficiency(ctx context.Context, result *settle.Result, threads int, swept bool) *social.Efficiency {
	const runCostRatio = 10 // the search may cost a tenth of the run
	if swept && d.efficiencyMode == "auto" || result.Status == certify.Interrupted {
		return nil
	}
	location := social.Outcome{Metrics: map[string]float64{}, Profile: result.Profile, Averaged: result.ProfileIs == "average", Round: result.Replicates[0].Rounds}
	rounds := 0
	for _, replicate := range result.Replicates {
		rounds += replicate.Rounds
		for k, name := range result.Metrics {
			location.Metrics[name] += replicate.Trace.Last()[k] / float64(len(result.Replicates))
		}
	}
	return d.measureEfficiency(ctx, location, threads, rounds/runCostRatio)
}

// MeasureSolutionEfficiency is [Document.MeasureRunEfficiency] for a solver's first equilibrium.
func (d *Document) MeasureSolutionEfficiency(ctx context.Context, found *solve.Solution, threads int) *social.Efficiency {
	if found.Status != certify.Converged {
		return nil
	}
	location := social.Outcome{Metrics: map[string]float64{}, Profile: found.Profile}
	if groups := d.Game.Groups(); len(found.Payoffs) == len(groups) {
		for i, payoff := range found.Payoffs {
			location.Metrics[game.WelfareMetric] += payoff * float64(groups[i].Players)
		}
	}
	maps.Copy(location.Metrics, found.Metrics)
	return d.measureEfficiency(ctx, location, threads, 0)
}
