package market

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
)

// A tabulation holds the outcome of every profile, as a mean over the periods.
type tabulation struct {
	*finite.Table
	totals []outcomeTotals
}

func (g *Game) countProfiles() float64 {
	return math.Pow(float64(len(g.choiceBids)), float64(len(g.firms)))
}

// isSmallEnoughToTabulate reports whether mixed strategies are judged exactly, on the table of payoffs.
func (g *Game) isSmallEnoughToTabulate() bool {
	return len(g.firms) <= maxNamedFirmCount && g.countProfiles() <= float64(min(g.countAffordableClearings(1<<20, 1, 1<<16)/len(g.Demand), 1<<13))
}

func (g *Game) tabulateIfSmall() (*tabulation, error) {
	if !g.isSmallEnoughToTabulate() {
		return nil, nil
	}
	return g.tabulateProfiles(context.Background(), g.buildUniformStrategies(), math.MaxInt32)
}

// MaxProfileCount returns how many a table may have, which take some seconds to clear.
func (g *Game) MaxProfileCount() int {
	return g.countAffordableClearings(1<<26, 1, 1<<20) / len(g.Demand)
}

// HasTable reports whether [Game.BuildTable] is within that limit.
func (g *Game) HasTable() bool { return g.countProfiles() <= float64(g.MaxProfileCount()) }

// BuildTable returns the firms' profits from every profile of bids, as means over the periods.
func (g *Game) BuildTable(ctx context.Context) (*finite.Table, error) {
	return g.BuildSubgame(ctx, g.buildUniformStrategies())
}

// BuildSubgame is [Game.BuildTable] for the bids to which some strategies give a probability.
func (g *Game) BuildSubgame(ctx context.Context, strategies [][]float64) (*finite.Table, error) {
	t, err := g.tabulateProfiles(ctx, strategies, g.MaxProfileCount())
	if err != nil {
		return nil, err
	}
	return t.Table, nil
}

func (g *Game) tabulateProfiles(ctx context.Context, strategies [][]float64, maxCount int) (*tabulation, error) {
	profiles := g.enumerateProfiles(strategies, maxCount)
	if profiles == nil {
		return nil, game.NewInputError("game", "%d firms with %d bids each have too many profiles for a table of payoffs; give fewer markups, or join plants in firms",
			len(g.firms), len(g.choiceBids))
	}
	t, c := &tabulation{totals: make([]outcomeTotals, len(profiles))}, g.newMarketClearing()
	payoffs := slices.Collect(slices.Chunk(make([]float64, len(g.firms)*len(profiles)), len(profiles)))
	for at, p := range profiles {
		err := c.forEachScenario(g.buildPeriodScenarios(p.bids), func(weight float64) error {
			for i := range payoffs {
				payoffs[i][at] += weight * c.computeProfit(i)
			}
			t.totals[at].add(weight, c.computeTotals())
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	names, actions, sizes := make([]string, len(g.firms)), make([][]string, len(g.firms)), make([]int, len(g.firms))
	for i, f := range g.firms {
		for k, label := range g.ChoiceLabels() {
			if strategies[i][k] > 0 {
				actions[i] = append(actions[i], label)
			}
		}
		names[i], sizes[i] = f.name, len(actions[i])
	}
	var err error
	if t.Table, err = finite.NewTable(sizes, payoffs); err != nil {
		return nil, err
	}
	t.Players, t.Actions = names, actions
	return t, nil
}

func (g *Game) buildPeriodScenarios(bids []*bid) []scenario {
	all := make([]scenario, len(g.Demand))
	for period := range all {
		all[period] = scenario{period, bids, 1 / float64(len(all))}
	}
	return all
}

// computeExpectedTotals returns the mean figures of mixed strategies.
func (t *tabulation) computeExpectedTotals(strategies [][]float64) (mean outcomeTotals) {
	var add func(firm, profile int, weight float64)
	add = func(firm, profile int, weight float64) {
		if firm == len(strategies) {
			mean.add(weight, t.totals[profile])
			return
		}
		for k, probability := range strategies[firm] {
			if probability*weight > 1e-20 {
				add(firm+1, profile*len(strategies[firm])+k, probability*weight)
			}
		}
	}
	add(0, 0, 1)
	return mean
}
