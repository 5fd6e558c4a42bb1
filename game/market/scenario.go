package market

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
)

// A scenario is a period and a bid for each firm, with its share of an outcome.
type scenario struct {
	period int
	bids   []*bid
	weight float64
}

// countAffordableClearings returns how many clearings cost work, counted in offers, between minCount and maxCount.
func (g *Game) countAffordableClearings(work, minCount, maxCount int) int {
	each := len(g.offers) + 8
	if g.Rule == VCG {
		each *= 1 + len(g.firms)/2
	}
	return min(max(work/each, minCount), maxCount)
}

// countScenariosPerPeriod divides count scenarios among the periods.
func (g *Game) countScenariosPerPeriod(count int) int { return max(count/len(g.Demand), 1) }

// buildScenarios returns what mixed strategies lead to in every period. That is exact if it takes no more
// than about count scenarios, and otherwise a sample of that size.
func (g *Game) buildScenarios(strategies [][]float64, count int) (all []scenario, exact bool) {
	each, periods := g.countScenariosPerPeriod(count), len(g.Demand)
	profiles := g.enumerateProfiles(strategies, each)
	if profiles == nil {
		return g.sampleScenarios(strategies, g.newStrata(each*periods)), false
	}
	for period := range periods {
		for _, p := range profiles {
			all = append(all, scenario{period, p.bids, p.weight / float64(periods)})
		}
	}
	return all, true
}

// enumerateProfiles lists the profiles that may be played, with the last firm's choice varying fastest. It
// returns nil if they are too many.
func (g *Game) enumerateProfiles(strategies [][]float64, maxCount int) []scenario {
	count, supports := 1, make([][]int, len(strategies))
	for i, strategy := range strategies {
		for k, probability := range strategy {
			if probability > 0 {
				supports[i] = append(supports[i], k)
			}
		}
		if count *= len(supports[i]); count > maxCount {
			return nil
		}
	}
	profiles := make([]scenario, count)
	for at := range profiles {
		s, rest := scenario{bids: make([]*bid, len(strategies)), weight: 1}, at
		for i, support := range slices.Backward(supports) {
			k := support[rest%len(support)]
			s.bids[i], s.weight, rest = g.choiceBids[k], s.weight*strategies[i][k], rest/len(support)
		}
		profiles[at] = s
	}
	return profiles
}

// strata hold, by sample and then firm, a Latin hypercube of draws. It is the same in every run, so
// that two outcomes differ only as their strategies do.
type strata [][]float64

func (g *Game) newStrata(samples int) strata {
	s, order, uniforms := make(strata, samples), make([]int, samples), make([]float64, samples)
	for sample := range s {
		s[sample] = make([]float64, len(g.firms))
	}
	for firm := range g.firms {
		key := random.Seed(1).For("strata").With(uint64(firm))
		for sample := range order {
			order[sample], uniforms[sample] = sample, key.With(uint64(sample)).Uniform()
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(uniforms[a], uniforms[b]) })
		for rank, sample := range order {
			s[sample][firm] = (float64(rank) + key.For("offset").Uniform()) / float64(samples)
		}
	}
	return s
}

// sampleScenarios cycles through the periods.
func (g *Game) sampleScenarios(strategies [][]float64, draws strata) []scenario {
	all := make([]scenario, len(draws))
	for at, uniforms := range draws {
		all[at] = scenario{at % len(g.Demand), make([]*bid, len(uniforms)), 1 / float64(len(draws))}
		for i, draw := range uniforms {
			all[at].bids[i] = g.choiceBids[random.QuantileIndex(strategies[i], draw)]
		}
	}
	return all
}

// forEachScenario clears and pays each scenario in turn.
func (c *clearing) forEachScenario(scenarios []scenario, f func(weight float64) error) error {
	for _, s := range scenarios {
		if err := c.clearAndPay(s.period, s.bids); err != nil {
			return c.explainInfeasibility(s.period, err)
		}
		if err := f(s.weight); err != nil {
			return err
		}
	}
	return nil
}

// computeMeanPayoffs returns each firm's mean profit from each choice, against the others' in some scenarios.
func (g *Game) computeMeanPayoffs(ctx context.Context, scenarios []scenario) ([][]float64, error) {
	base, size := g.newMarketClearing(), len(g.choiceBids)
	means, profits := make([]float64, len(g.firms)*size), make([]float64, len(g.firms)*size)
	return slices.Collect(slices.Chunk(means, size)), base.forEachScenario(scenarios, func(weight float64) error {
		err := base.forEachTrial(func(t *trial, firm int) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := t.computeDeviationProfits(firm, profits[firm*size:][:size]); err != nil {
				return g.explainInfeasibility(base.period, err)
			}
			return nil
		})
		floats.AddScaled(means, weight, profits)
		return err
	})
}

// ComputeProfits returns what each firm expects from each choice, against the others' mixed strategies. That is
// an estimate if they have too many profiles to enumerate.
func (g *Game) ComputeProfits(ctx context.Context, strategies [][]float64) ([][]float64, game.Kind, error) {
	scenarios, exact := g.buildScenarios(strategies, g.countAffordableClearings(1<<27/g.countDeviations(), 64, 1<<16))
	profits, err := g.computeMeanPayoffs(ctx, scenarios)
	if !exact {
		return profits, game.Estimate, err
	}
	return profits, game.Exact, err
}

// buildUniformStrategies returns the strategies that take every choice equally often.
func (g *Game) buildUniformStrategies() [][]float64 {
	return slices.Repeat([][]float64{slices.Repeat([]float64{1 / float64(len(g.choiceBids))}, len(g.choiceBids))}, len(g.firms))
}

// measureProfitRange returns the largest range of a firm's profit when all make the lowest bid, the highest, or random ones.
func (g *Game) measureProfitRange() (maxRange float64) {
	const random = 16
	scenarios := g.sampleScenarios(g.buildUniformStrategies(), g.newStrata(random))
	for _, choice := range []int{g.sortedChoices[0], g.sortedChoices[len(g.sortedChoices)-1]} {
		scenarios = append(scenarios, scenario{period: g.findPeakPeriod(), bids: slices.Repeat([]*bid{g.choiceBids[choice]}, len(g.firms))})
	}
	c := g.newMarketClearing()
	lows, highs := slices.Repeat([]float64{math.Inf(1)}, len(g.firms)), slices.Repeat([]float64{math.Inf(-1)}, len(g.firms))
	_ = c.forEachScenario(scenarios, func(float64) error { // play meets any error too, and reports it
		for i := range g.firms {
			lows[i], highs[i] = min(lows[i], c.computeProfit(i)), max(highs[i], c.computeProfit(i))
			maxRange = max(maxRange, highs[i]-lows[i])
		}
		return nil
	})
	return maxRange
}
