package market

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"example.com/settle.git/internal/base/parallel"
	"example.com/settle.git/internal/numeric/dispatch"
)

// A trial is a base clearing in which one firm changes its bid. It costs time only for the offers that respond.
type trial struct {
	*clearing
	base        *clearing
	baseVersion int
	firm        int

	// The firms of a block start from one aggregate of the base's other offers, if that is worth while.
	aggregate    *dispatch.Solver
	block        int
	isAggregated bool
}

// blockOfferCount is about how many offers the firms of a block have. A larger block makes each trial slower, and needs fewer aggregates.
const blockOfferCount = 16

// prepareTrials readies a clearing that has been solved for workerCount trials.
func (c *clearing) prepareTrials(workerCount int) {
	for len(c.trials) < workerCount {
		c.trials = append(c.trials, &trial{clearing: c.newMarketClearing(), base: c, aggregate: c.model.NewSolver()})
	}
	if c.isPrepared {
		return
	}
	c.isPrepared, c.acceptedOffers = true, c.acceptedOffers[:0]
	c.PrepareCopies()
	if c.Rule == Uniform && len(c.MonitoredLines())+len(c.DCLines) > 0 {
		for offer := range c.offers {
			if price := c.findAcceptedPrice(offer); !math.IsInf(price, -1) {
				c.acceptedOffers = append(c.acceptedOffers, acceptedOffer{offer, price})
			}
		}
		slices.SortFunc(c.acceptedOffers, func(a, b acceptedOffer) int { return cmp.Compare(b.price, a.price) })
	}
}

// forEachTrial calls f for each firm, on the game's threads. It returns the error of the first firm that has one.
func (c *clearing) forEachTrial(f func(t *trial, firm int) error) error {
	const minParallelWork = 1 << 12 // in offers times rows; less takes no longer than starting a thread
	workerCount := 1
	if len(c.offers)*(len(c.Prices)+len(c.choiceBids)) >= minParallelWork {
		workerCount = min(c.threadCount, len(c.firms))
	}
	if c.prepareTrials(workerCount); workerCount == 1 {
		for firm := range c.firms {
			if err := f(c.trials[0], firm); err != nil {
				return err
			}
		}
		return nil
	}
	var claimedCount atomic.Int64
	errs := make([]error, len(c.firms))
	parallel.For(workerCount, workerCount, func(worker int) {
		for firm := int(claimedCount.Add(1)) - 1; firm < len(errs); firm = int(claimedCount.Add(1)) - 1 {
			errs[firm] = f(c.trials[worker], firm)
		}
	})
	return cmp.Or(errs...)
}

// restart returns to the base clearing, with firm as the one that may change its bid.
func (t *trial) restart(firm int) {
	if f := &t.firms[t.firm]; t.baseVersion == t.base.version {
		t.bids[t.firm] = t.base.bids[t.firm]
		copy(t.submitted[f.first:f.end], t.base.submitted[f.first:f.end])
	} else {
		t.baseVersion, t.period, t.periodOffers = t.base.version, t.base.period, t.base.periodOffers
		t.block = -1
		copy(t.bids, t.base.bids)
		copy(t.submitted, t.base.submitted)
	}
	if t.firm = firm; t.block != t.firms[firm].first/blockOfferCount {
		t.aggregateBlock(t.firms[firm].first / blockOfferCount)
	}
	if t.isAggregated {
		t.CopyFrom(t.aggregate)
	} else {
		t.CopyFrom(t.base.Solver)
	}
}

// aggregateBlock prepares for the firms whose first offers lie in a block. A congested uniform price needs every output.
func (t *trial) aggregateBlock(block int) {
	t.block = block
	first, end := block*blockOfferCount, min((block+1)*blockOfferCount, len(t.pieces))
	for firm := t.firm; firm < len(t.firms) && t.firms[firm].first < (block+1)*blockOfferCount; firm++ {
		end = max(end, t.firms[firm].end)
	}
	t.isAggregated = (t.Rule != Uniform || !t.base.isCongested()) && t.aggregate.Aggregate(t.base.Solver, first, end)
}

// clearWithBid replaces the firm's bid, and finds the dispatch from the present one.
func (t *trial) clearWithBid(b *bid) error {
	isUnchanged := t.isDispatchUnchanged(t.firm, b, true) && t.isDispatchUnchanged(t.firm, t.bids[t.firm], true)
	if t.submitBid(b); isUnchanged {
		return nil
	}
	err := t.Solve()
	if errors.Is(err, dispatch.ErrAggregateExceeded) {
		t.CopyFrom(t.base.Solver)
		t.submitBid(b)
		return t.Solve()
	}
	return err
}

func (t *trial) submitBid(b *bid) {
	t.bids[t.firm] = b
	for j := t.firms[t.firm].first; j < t.firms[t.firm].end; j++ {
		if t.submitted[j] = t.buildBidOffer(j, b); t.periodOffers[j].MaxOutput != 0 || t.periodOffers[j].MinOutput != 0 {
			t.SetOffer(j, t.submitted[j])
		}
	}
}

// computeOthersCostChange returns how much more than in the base the outputs of all but the firm cost, as bid.
func (t *trial) computeOthersCostChange() float64 {
	return t.ComputeCostChange(t.firms[t.firm].first, t.firms[t.firm].end)
}

// acceptChangedOffers is [clearing.acceptAllOffers] from the working set and the highest of the base's other offers.
func (t *trial) acceptChangedOffers() {
	for offer := range t.IterateWorkingSet() {
		t.raiseUniformPrice(offer)
	}
	for _, accepted := range t.base.acceptedOffers {
		if !slices.ContainsFunc(t.zones, func(zone int) bool { return t.uniformPrices[zone] < accepted.price }) {
			return
		}
		t.raiseUniformPrice(accepted.offer)
	}
}

// computeProfitWithBid clears with a bid, and returns the firm's profit. The base must have been paid.
func (t *trial) computeProfitWithBid(b *bid) (float64, error) {
	if err := t.clearWithBid(b); err != nil {
		return 0, err
	}
	cost := t.computeVariableCost(t.firm, t.Outputs)
	if t.Rule == VCG {
		return t.base.revenues[t.firm] - t.computeOthersCostChange() - cost, nil
	}
	if t.Rule == Uniform {
		t.setUniformPrices(t.acceptChangedOffers)
	}
	return t.computeRevenue(t.firm) - cost, nil
}

// isDispatchUnchanged reports whether, under a bid, each of a firm's offers would keep its output at the present
// prices, with a margin: at its minimum or, with allowsMaxOutput, at its maximum.
func (c *clearing) isDispatchUnchanged(firm int, b *bid, allowsMaxOutput bool) bool {
	const relativeMargin = 1e-7 // well above the tilt that breaks ties
	for j := c.firms[firm].first; j < c.firms[firm].end; j++ {
		o, x := c.buildBidOffer(j, b), c.Outputs[j]
		if o.MinOutput == o.MaxOutput && x == o.MaxOutput {
			continue
		}
		price := c.ComputeOfferPrice(j)
		excess, margin := o.MarginalPriceAt(x)-price, relativeMargin*(math.Abs(price)+c.maxMarginalCost)
		if !(x == o.MinOutput && excess > margin || allowsMaxOutput && x == o.MaxOutput && excess < -margin) {
			return false
		}
	}
	return true
}

// isRejected reports whether a firm's bid is rejected, and another would be too and pay the same.
func (c *clearing) isRejected(firm int, b *bid) bool {
	return c.isDispatchUnchanged(firm, c.bids[firm], false) && c.isDispatchUnchanged(firm, b, false) &&
		(c.Rule != PayAsBid || c.computeBidCost(firm, b) == c.revenues[firm])
}

// computeDeviationProfits fills in a firm's profit from each choice, against the others' bids in the base. It works
// outwards from the firm's own bid, so that each dispatch starts from a similar one.
func (t *trial) computeDeviationProfits(firm int, profits []float64) (err error) {
	base, own := t.base, t.base.bids[firm]
	baseProfit, isIdle := base.computeProfit(firm), base.isDispatchUnchanged(firm, own, true) && (t.Rule != Uniform || !base.isCongested())
	start, _ := slices.BinarySearchFunc(t.sortedChoices, own, func(choice int, b *bid) int { return compareBids(t.choiceBids[choice], b) })
	for _, sweep := range [2]struct{ start, end, step int }{{start, len(profits), 1}, {start - 1, -1, -1}} {
		hasStarted := false
		for index := sweep.start; index != sweep.end; index += sweep.step {
			choice := t.sortedChoices[index]
			switch b := t.choiceBids[choice]; {
			case *b == *own || isIdle && base.isDispatchUnchanged(firm, b, true):
				if profits[choice] = baseProfit; t.Rule == PayAsBid {
					profits[choice] += base.computeBidCost(firm, b) - base.revenues[firm]
				}
			default:
				if !hasStarted {
					t.restart(firm)
					hasStarted = true
				}
				if profits[choice], err = t.computeProfitWithBid(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
