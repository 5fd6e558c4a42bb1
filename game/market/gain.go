package market

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/dispatch"
)

const (
	// gainTolerance is the share of a firm's best gain so far by which an interval must be able to exceed it.
	gainTolerance = 1e-4
	// maxAdderSampleCount limits the clearings of one search.
	maxAdderSampleCount = 48
	// adderMargin is the share of a price by which a firm undercuts it. It is well above the tilt that breaks ties.
	adderMargin = 1e-7
)

// computeGainsAlone returns what each firm gains by its best bid in each period, while all others bid truthfully.
func (g *Game) computeGainsAlone(ctx context.Context) ([]float64, error) {
	gains, c := make([]float64, len(g.firms)), g.newMarketClearing()
	if g.Rule == VCG { // truthful bids are best
		return gains, nil
	}
	return gains, c.forEachScenario(g.buildPeriodScenarios(g.buildTruthfulBids()), func(weight float64) error {
		return c.forEachTrial(func(t *trial, firm int) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			best, err := t.findBestProfit(firm)
			if gain := best - c.computeProfit(firm); gain > adderMargin*math.Abs(c.revenues[firm]) {
				gains[firm] += weight * gain
			}
			return err
		})
	})
}

// findBestProfit returns a firm's highest profit from its choices, from any adder up to the cap, and from the cap itself.
func (t *trial) findBestProfit(firm int) (float64, error) {
	f, best := &t.firms[firm], t.base.computeProfit(firm)
	offers := t.base.periodOffers[f.first:f.end]
	// At one bus and its price, adders alone reach every point of the firm's residual demand.
	if t.Rule != Nodal || slices.ContainsFunc(offers, func(o dispatch.Offer) bool { return o.Bus != offers[0].Bus }) {
		profits := make([]float64, len(t.choiceBids))
		if err := t.computeDeviationProfits(firm, profits); err != nil {
			return 0, err
		}
		best = max(best, slices.Max(profits))
	}
	if !t.base.hasFlexibleOutput(firm) && (t.Rule != PayAsBid || t.base.sumFirmOutputs(firm) <= 0) {
		return best, nil
	}
	search := adderSearch{trial: t, truthfulProfit: t.base.computeProfit(firm), bestProfit: t.base.computeProfit(firm)}
	t.restart(firm)
	err := search.searchAdders(t.computeMaxAdder(offers))
	if err != nil || !search.isNeededAtMaxAdder {
		return max(best, search.bestProfit), err
	}
	atCap, err := t.computeProfitWithBid(t.newCapBid(0))
	return max(best, search.bestProfit, atCap), err
}

// hasFlexibleOutput reports whether a firm produces more than its minimum.
func (c *clearing) hasFlexibleOutput(firm int) bool {
	for j := c.firms[firm].first; j < c.firms[firm].end; j++ {
		if c.Outputs[j] > c.periodOffers[j].MinOutput+c.Tolerance() {
			return true
		}
	}
	return false
}

// computeMaxAdder returns the adder that takes the cheapest of offers to the cap, above which the others are rejected.
// Where nothing rejects them, or they are paid their bids, it stops at the dearest.
func (g *Game) computeMaxAdder(offers []dispatch.Offer) float64 {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, o := range offers {
		lowest, highest = min(lowest, o.MarginalPriceAt(o.MinOutput)), max(highest, o.MarginalPriceAt(o.MaxOutput))
	}
	if g.PriceCap == 0 || g.Rule == PayAsBid {
		lowest = highest
	}
	return max(g.maxOfferPrice*(1-capMargin/2)-lowest, 0)
}

// An adderSample is a firm's outcome at one adder.
type adderSample struct {
	adder, output, profit float64
	cost                  float64   // the true cost of the dispatch, less a constant
	outputs, prices       []float64 // by offer of the firm
}

// An adderInterval lies between two samples, and has a bound on the profit within it.
type adderInterval struct {
	low, high *adderSample
	maxProfit float64
}

// An adderSearch is a branch and bound over adders. The cost of the dispatch as bid is concave in the adder, with the
// firm's output as its slope, so the tangents at the ends of an interval meet at a jump of the output if there is only one.
// The profit peaks just below such jumps. The bound is exact for a firm at one bus, whose price and output are monotone.
type adderSearch struct {
	*trial
	truthfulProfit, bestProfit float64
	isNeededAtMaxAdder         bool
	intervals                  []adderInterval
}

func (s *adderSearch) searchAdders(maxAdder float64) error {
	low, err := s.sampleAdder(0)
	if err != nil {
		return err
	}
	high, err := s.sampleAdder(maxAdder)
	if err != nil {
		return err
	}
	s.isNeededAtMaxAdder = s.hasFlexibleOutput(s.firm) || s.Rule == PayAsBid || s.PriceCap > 0 && slices.Max(high.prices) >= s.PriceCap
	s.addInterval(low, high)
	for count := 0; count < maxAdderSampleCount && len(s.intervals) > 0; count++ {
		best := slices.MaxFunc(s.intervals, func(a, b adderInterval) int { return cmp.Compare(a.maxProfit, b.maxProfit) })
		if best.maxProfit <= s.bestProfit+gainTolerance*(s.bestProfit-s.truthfulProfit) {
			break
		}
		s.intervals = slices.DeleteFunc(s.intervals, func(other adderInterval) bool { return other == best })
		adder, _ := s.findUndercuttingAdder(best.low, best.high)
		middle, err := s.sampleAdder(adder)
		if err != nil {
			return err
		}
		if err := s.splitInterval(best.low, middle, best.high); err != nil {
			return err
		}
	}
	return nil
}

// splitInterval adds both halves. If the output is linear in the adder, as among quadratic costs, the profit is a
// parabola, and its vertex is sampled instead.
func (s *adderSearch) splitInterval(low, middle, high *adderSample) (err error) {
	const linearityTolerance = 3e-3 // a share of the interval
	width := high.adder - low.adder
	if math.Abs(middle.adder-(low.adder+high.adder)/2) > linearityTolerance*width ||
		math.Abs(middle.output-(low.output+high.output)/2) > linearityTolerance*(low.output-high.output) {
		s.addInterval(low, middle)
		s.addInterval(middle, high)
		return nil
	}
	lowSlope, highSlope := (middle.profit-low.profit)/(middle.adder-low.adder), (high.profit-middle.profit)/(high.adder-middle.adder)
	if vertex := (low.adder+middle.adder)/2 + lowSlope/(lowSlope-highSlope)*width/2; lowSlope > highSlope && vertex > low.adder && vertex < high.adder {
		_, err = s.sampleAdder(vertex)
	}
	return err
}

func (s *adderSearch) sampleAdder(adder float64) (*adderSample, error) {
	c, f, profit := s.base, &s.firms[s.firm], s.truthfulProfit
	if adder > 0 {
		var err error
		if profit, err = s.computeProfitWithBid(&bid{markup: 1, adder: adder}); err != nil {
			return nil, err
		}
		c, s.bestProfit = s.clearing, max(s.bestProfit, profit)
	}
	sample := &adderSample{adder: adder, output: c.sumFirmOutputs(s.firm), profit: profit, outputs: slices.Clone(c.Outputs[f.first:f.end])}
	sample.cost = s.computeOthersCostChange() + s.computeVariableCost(s.firm, c.Outputs)
	for j := f.first; j < f.end; j++ {
		sample.prices = append(sample.prices, c.computePaidPrice(j))
	}
	return sample, nil
}

// findUndercuttingAdder returns the adder just below where the tangents meet, and whether that is inside the interval. If
// not, the output is constant within it, and the profit is highest at an end.
func (s *adderSearch) findUndercuttingAdder(low, high *adderSample) (adder float64, isInside bool) {
	if low.output-high.output <= s.Tolerance() {
		return 0, false
	}
	intersection := min((high.cost-low.cost)/(low.output-high.output), high.adder)
	margin := adderMargin * (intersection + s.maxMarginalCost)
	return intersection - margin, intersection-low.adder > 2*margin
}

func (s *adderSearch) addInterval(low, high *adderSample) {
	if _, isInside := s.findUndercuttingAdder(low, high); !isInside {
		return
	}
	f := &s.firms[s.firm]
	maxProfit := -f.minOutputCost
	for i, o := range s.periodOffers[f.first:f.end] {
		lowest, highest := min(low.outputs[i], high.outputs[i]), max(low.outputs[i], high.outputs[i])
		offerProfit := math.Inf(-1)
		for _, price := range [2]float64{low.prices[i], high.prices[i]} {
			output := lowest
			if price > o.Price || o.Slope > 0 {
				output = min(max((price-o.Price)/o.Slope, lowest), highest)
			}
			offerProfit = max(offerProfit, price*output-computeOfferCost(&o, output))
		}
		maxProfit += offerProfit
	}
	if s.Rule == PayAsBid {
		maxProfit = high.adder * low.output
	}
	s.intervals = append(s.intervals, adderInterval{low, high, maxProfit})
}
