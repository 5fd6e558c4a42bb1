package bidding

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game/market"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/solve"
)

const (
	// Two outcomes are distinct if their prices differ by this share, or some firm's profits by profitTolerance of the largest.
	priceTolerance, profitTolerance = 0.01, 0.1
	// maxEquilibriumGap is the share of the largest profit up to which a run's gap counts as that of an equilibrium.
	maxEquilibriumGap = 0.02
	// maxComparedClearingCount limits the clearings in one step of a search that only serves a notice.
	maxComparedClearingCount = 1 << 15
)

// ReviewOutcome returns notices on the outcome of a run or, unless isLearned, of [Solve]. They say when the highest bid
// binds, and when the other command may end elsewhere. A notice that cannot be computed is omitted.
func ReviewOutcome(ctx context.Context, g *market.Game, outcome solve.Equilibrium, isLearned bool, o solve.Options) (notices []string) {
	g = g.WithThreads(o.Threads)
	if names, _ := g.ListCappedFirms(ctx, outcome.Profile); names != nil {
		for i, name := range names {
			names[i] = source.QuoteTruncated(name)
		}
		notices = append(notices, fmt.Sprintf("the highest markup, %s, binds for %s: a higher bid would pay more, so the prices depend on that limit; "+
			"add higher game.markups, or game.adders with cap", g.ChoiceLabels()[g.HighestChoice()], source.FormatList(names)))
	}
	if g.ChoiceCount() == 1 || len(outcome.Profile)*g.ChoiceCount()*len(g.Demand) > maxComparedClearingCount {
		return notices
	}
	if notice := compareWithSearch(ctx, g, outcome, isLearned, o); notice != "" {
		notices = append(notices, notice)
	}
	return notices
}

// compareWithSearch compares a run with the equilibrium that [Solve] finds, and a solution with the one that
// best responses reach from the highest bids.
func compareWithSearch(ctx context.Context, g *market.Game, outcome solve.Equilibrium, isLearned bool, o solve.Options) string {
	s, start := newSearch(g, o), g.HighestChoice()
	if isLearned {
		start = g.TruthfulChoice()
	}
	s.clearingBudget = maxComparedClearingCount
	if err := s.iterateBestResponses(ctx, start); err != nil || s.buildSolution(ctx).Status != certify.Converged {
		return ""
	}
	price, profits, err := g.ComputeMeanOutcome(outcome.Profile)
	otherPrice, otherProfits, otherErr := g.ComputeMeanOutcome(s.best.Profile)
	if err != nil || otherErr != nil {
		return ""
	}
	scale := max(floats.Norm(profits, math.Inf(1)), floats.Norm(otherProfits, math.Inf(1)))
	difference := fmt.Sprintf("a price of %.6g against %.6g here", otherPrice, price)
	if math.Abs(price-otherPrice) <= priceTolerance*max(math.Abs(price), math.Abs(otherPrice)) {
		floats.Sub(otherProfits, profits)
		firm := floats.MaxIdx(otherProfits)
		if otherProfits[firm] <= profitTolerance*scale+outcome.Gap.Value {
			return ""
		}
		difference = fmt.Sprintf("a profit for %s of %.6g against %.6g here", source.QuoteTruncated(g.FirmName(firm)), profits[firm]+otherProfits[firm], profits[firm])
	}
	switch {
	case !isLearned:
		return "the market has several equilibria, and `settle run` may end at a different one: best responses from the highest bids reach " + difference
	case outcome.Gap.Value <= maxEquilibriumGap*scale:
		return "`settle solve` ends at a different equilibrium, with " + difference
	}
	return "`settle solve` ends at an equilibrium with " + difference + ", where the gap is not yet small"
}
