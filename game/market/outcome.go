package market

import (
	"context"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// A choiceLog has the latest rounds' choices, counted from 1, by round and then firm. Where demand varies,
// they describe the outcome in place of the strategies, which cannot say what is bid in which period.
type choiceLog []uint16

// countOutcomeScenarios returns how many scenarios describe an outcome.
func (g *Game) countOutcomeScenarios() int {
	return g.countScenariosPerPeriod(g.countAffordableClearings(1<<13, 32, 256)) * len(g.Demand)
}

// buildOutcomeScenarios returns the scenarios that describe some strategies, and the play that led to them.
func (g *Game) buildOutcomeScenarios(strategies [][]float64, played choiceLog) []scenario {
	if played == nil {
		count := g.countOutcomeScenarios()
		if g.isSmallEnoughToTabulate() {
			count = int(g.countProfiles()) * len(g.Demand)
		}
		scenarios, _ := g.buildScenarios(strategies, count)
		return scenarios
	}
	scenarios := g.sampleScenarios(strategies, g.newStrata(g.countOutcomeScenarios()))
	for at, choice := range played {
		if choice > 0 {
			scenarios[at/len(g.firms)].bids[at%len(g.firms)] = g.choiceBids[choice-1]
		}
	}
	return scenarios
}

// buildMetricEvaluator returns the names of an outcome's metrics, and a function for their values.
func (g *Game) buildMetricEvaluator() (names []string, values func(strategies [][]float64, played choiceLog) ([]float64, error)) {
	readings, c := g.listMetricDefinitions(), g.newMarketClearing()
	for _, r := range readings {
		names = append(names, r.name)
	}
	return append(names, PivotalFirmsMetric), func(strategies [][]float64, played choiceLog) (values []float64, err error) {
		var mean outcomeTotals
		if small, _ := g.getSmallTable(); small != nil && played == nil {
			mean = small.computeExpectedTotals(strategies)
		} else if err := c.forEachScenario(g.buildOutcomeScenarios(strategies, played), func(weight float64) error {
			mean.add(weight, c.computeTotals())
			return nil
		}); err != nil {
			return nil, err
		}
		for _, r := range readings {
			values = append(values, r.compute(mean))
		}
		return append(values, float64(len(slices.DeleteFunc(slices.Clone(g.getPivotalFirms()), func(is bool) bool { return !is })))), nil
	}
}

// ComputeOutcome returns the metrics and the tables of a profile of mixed strategies.
func (g *Game) ComputeOutcome(ctx context.Context, strategies [][]float64) (map[string]float64, []game.Table, error) {
	names, measure := g.buildMetricEvaluator()
	values, err := measure(strategies, nil)
	if err != nil {
		return nil, nil, err
	}
	metrics := map[string]float64{}
	for i, name := range names {
		metrics[name] = values[i]
	}
	tables, err := g.buildTables(ctx, g.buildOutcomeScenarios(strategies, nil))
	return metrics, tables, err
}

// recordNamedMetrics records a call whose outputs are metrics.
func (a *arena) recordNamedMetrics(names []string, inputs []*tape.Value, f func(round int, in []tape.Array) ([]float64, error)) []game.Metric {
	outputs := a.batch.Apply(inputs, slices.Repeat([]tape.Shape{{Size: 1}}, len(names)), func(round int, in, out []tape.Array) error {
		values, err := f(round, in)
		for i, x := range values {
			out[i].Data[0] = x
		}
		return err
	})
	metrics := make([]game.Metric, len(names))
	for i, name := range names {
		metrics[i] = game.Metric{Name: name, Value: outputs[i]}
	}
	return metrics
}

// ProfileMetrics implements [game.ProfileMetricSource].
func (a *arena) ProfileMetrics(profile game.Profile) []game.Metric {
	names, measure := a.buildMetricEvaluator()
	var last [][]float64
	var values []float64
	return a.recordNamedMetrics(names, a.broadcastProfileToPlayers(profile, len(a.choiceBids)), func(_ int, in []tape.Array) (_ []float64, err error) {
		if strategies := tape.CopyRows(in, 0); a.choiceLog != nil || !slices.EqualFunc(strategies, last, slices.Equal) {
			last = strategies
			values, err = measure(strategies, a.choiceLog)
		}
		return values, err
	})
}

// RoundMetrics implements [game.RoundMetricSource], and updates the choice log.
func (a *arena) RoundMetrics(actions game.Profile) []game.Metric {
	values := make([]float64, 2)
	return a.recordNamedMetrics([]string{game.TotalCostMetric, ConsumerPaymentMetric}, a.broadcastProfileToPlayers(a.drawChoices(actions), 1), func(round int, in []tape.Array) ([]float64, error) {
		a.setChoices(a.findPeriod(round), in)
		for i := 0; a.choiceLog != nil && i < len(a.choices); i++ {
			a.choiceLog[((round-1)*len(a.choices)+i)%len(a.choiceLog)] = uint16(a.choices[i]) + 1
		}
		f, err := a.computeRoundTotals()
		values[0], values[1] = f[totalCost], f[payment]
		return values, err
	})
}

// computeRoundTotals returns the totals of the evaluator's choices.
func (a *arena) computeRoundTotals() (outcomeTotals, error) {
	if !a.usesTable() {
		err := a.clearBaseMarket()
		return a.base.computeTotals(), err
	}
	profile := 0
	for _, choice := range a.choices {
		profile = profile*len(a.choiceBids) + int(choice)
	}
	return a.table.totals[profile], nil
}

// BuildResultTables implements [game.TableSource].
func (a *arena) BuildResultTables(profile []tape.Array) []game.Table {
	tables, _ := a.base.buildTables(context.Background(), a.buildOutcomeScenarios(tape.CopyRows(profile, 0), a.choiceLog)) // Describe has cleared the same scenarios, and reported any error
	return tables
}
