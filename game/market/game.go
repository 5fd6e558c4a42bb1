package market

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/dispatch"
	"example.com/settle.git/tape"
)

// Rule says what the accepted bids are paid. The dispatch is the same under all.
type Rule string

// The rules.
const (
	Nodal    Rule = "nodal"      // the price at the plant's bus
	Uniform  Rule = "uniform"    // the highest bid accepted on its island
	PayAsBid Rule = "pay-as-bid" // its own bid
	VCG      Rule = "vcg"        // what the firm saves the others, by their bids
)

// Rules lists them.
var Rules = []Rule{Nodal, Uniform, PayAsBid, VCG}

// The limits of a market's size.
const (
	maxChoiceCount = 256     // bids of a firm
	maxLoadCount   = 1 << 25 // buses times periods

	tooManyLoadsMessage = "the periods times the buses are more than the limit of %d"
)

// Spec describes a market.
type Spec struct {
	Grid
	Rule Rule
	// Markups are the multiples of its costs that a firm may bid, one for all its plants.
	Markups []float64
	// Adders are the amounts that it may add to the price, or [CapAdder], and Withhold the shares of its capacity that
	// it may leave out. Either may be empty. A firm chooses a combination of the three.
	Adders, Withhold []float64
	// IsCommitmentRelaxed lets every plant run below its minimum output, down to 0.
	IsCommitmentRelaxed bool
	// Elasticity is the magnitude of that of a linear demand, at the competitive price. At 0 the demand is fixed.
	Elasticity float64
	// PriceCap is the price at which demand goes unserved. With none, demand that cannot be met is refused. Under
	// VCG, or if firms may withhold or bid the cap, it then becomes ten times the highest bid or price.
	PriceCap float64
	// Reveal tells a firm whose bid is rejected which of its other bids would have been.
	Reveal bool
}

// Game is a market whose players are the firms, in the order of their first plants.
type Game struct {
	Spec
	firms   []firm
	network *dispatch.Network
	// Offers are the plants' pieces at their true costs, firm by firm, then the operator's, and then those that shed load.
	offers         []dispatch.Offer
	pieces         []piece // by offer of a firm
	variablePieces []int   // those whose plants have an availability
	model          *dispatch.Model
	operatorOffers
	demandCurves

	choiceBids    []*bid
	sortedChoices []int // by [compareBids]
	// maxOfferPrice is PriceCap, or the cap that would be assumed if one were needed.
	maxOfferPrice, maxMarginalCost float64

	totalDemands      []float64            // of the demand, by period
	netDemands        []float64            // less the plants' availability
	competitivePrices [][]dispatch.Binding // by period: the prices under truthful bids
	competitive       outcomeTotals        // their mean
	threadCount       int

	getSmallTable   func() (*tabulation, error) // nil if the game is not small
	getProfitRange  func() float64
	getPivotalFirms func() []bool
}

// WithThreads returns the same game, which evaluates the firms' deviations on up to threadCount threads, or with 0 on all.
func (g *Game) WithThreads(threadCount int) *Game {
	threaded := *g
	threaded.threadCount = cmp.Or(threadCount, runtime.GOMAXPROCS(0))
	return &threaded
}

type firm struct {
	name          string
	first, end    int     // of its offers
	fixedCost     float64 // its cost at no output
	minOutputCost float64 // the cost of its minimum output, beyond what its offers say
	isFlexible    bool    // it can change its output
}

func newInputError(key, format string, args ...any) error {
	return game.NewInputError("game."+key, format, args...)
}

// New checks a market, and clears it under truthful bids.
func New(s Spec) (*Game, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	g := &Game{Spec: s, threadCount: 1}
	bound := s.computePowerBound()
	g.Plants, g.DispatchableLoads = clampLimits(s.Plants, bound), clampLimits(s.DispatchableLoads, bound)
	for i := 0; s.IsCommitmentRelaxed && i < len(g.Plants); i++ {
		g.Plants[i].MinOutput = min(g.Plants[i].MinOutput, 0)
	}
	g.groupPlantsByFirm()
	for _, loads := range g.Demand {
		g.totalDemands = append(g.totalDemands, floats.Sum(loads))
	}
	g.netDemands = g.computeNetDemands()
	var err error
	if g.network, err = dispatch.NewNetwork(len(s.Buses), s.buildNetworkLines()); err != nil {
		if cancel, ok := errors.AsType[dispatch.ZeroSusceptanceError](err); ok {
			err = game.NewInputError("game", "the reactances of the lines at bus %s cancel, which leaves their flows open", source.QuoteTruncated(s.Buses[cancel.Bus]))
		}
		return nil, err
	}
	g.addOperatorOffers(bound)
	g.joinIslands()
	if err := g.prepareDispatchModel(); err != nil {
		return nil, err
	}
	g.getSmallTable, g.getProfitRange, g.getPivotalFirms = sync.OnceValues(g.tabulateIfSmall), sync.OnceValue(g.measureProfitRange), sync.OnceValue(g.markPivotalFirms)
	return g, nil
}

func (s Spec) validate() error {
	switch {
	case !slices.Contains(Rules, s.Rule):
		return newInputError("rule", "must be nodal, uniform, pay-as-bid or vcg")
	case !(s.Elasticity >= 0 && tape.IsFinite(s.Elasticity)):
		return newInputError("elasticity", "must be a finite magnitude, such as 0.1")
	case !(s.PriceCap >= 0 && tape.IsFinite(s.PriceCap)):
		return newInputError("price_cap", "must be a positive price")
	case len(s.Plants) == 0:
		return game.NewInputError("game", "there is no plant in service")
	case len(s.Demand) == 0 || slices.ContainsFunc(s.Demand, func(loads []float64) bool { return len(loads) != len(s.Buses) }):
		return newInputError("demand", "there must be at least one period, with a load for each bus")
	}
	return cmp.Or(s.validateBids(), s.Grid.validate())
}

func (g Grid) validate() error {
	isBus := func(bus int) bool { return bus >= 0 && bus < len(g.Buses) }
	for _, p := range slices.Concat(g.Plants, g.DispatchableLoads) {
		if !isBus(p.Bus) || !(p.MinOutput <= p.MaxOutput && p.Quadratic >= 0) || p.Quadratic > 0 && p.Kinks != nil {
			return newInputError("plants", "%s needs a bus, limits in order, and a convex cost that is quadratic or piecewise", source.QuoteTruncated(p.Name))
		}
		if p.Availability != nil && (len(p.Availability) != len(g.Demand) || !(slices.Min(p.Availability) >= 0)) {
			return newInputError("availability", "%s needs a value of at least 0 for each of the %d periods", source.QuoteTruncated(p.Name), len(g.Demand))
		}
	}
	for i, l := range g.Lines {
		if !isBus(l.From) || !isBus(l.To) || !(l.MinFlow <= l.MaxFlow) || l.Susceptance == 0 || math.IsNaN(l.Susceptance) {
			return newInputError("lines", "line %d needs two buses, a susceptance, and limits in order", i+1)
		}
	}
	for i, l := range g.DCLines {
		if !isBus(l.From) || !isBus(l.To) || !(l.MinFlow <= l.MaxFlow && l.LossFactor < 1 && l.Quadratic >= 0) {
			return newInputError("lines", "DC line %d needs two buses, MinFlow <= MaxFlow, LossFactor < 1 and a convex cost", i+1)
		}
	}
	return nil
}

func (g *Game) groupPlantsByFirm() {
	owned := map[string][]int{}
	for i, p := range g.Plants {
		name := cmp.Or(p.Firm, p.Name)
		if owned[name] == nil {
			g.firms = append(g.firms, firm{name: name})
		}
		owned[name] = append(owned[name], i)
	}
	for i := range g.firms {
		f := &g.firms[i]
		f.first = len(g.offers)
		for _, plant := range owned[f.name] {
			p := g.Plants[plant]
			offers := p.splitOverPeriods()
			f.fixedCost, f.isFlexible = f.fixedCost+p.evaluate(0), f.isFlexible || p.MinOutput < p.MaxOutput
			if lowest := offers[0].MinOutput; p.Kinks != nil {
				f.minOutputCost += p.evaluate(lowest) - p.evaluate(0) - computeOfferCost(&offers[0], lowest)
			}
			if p.MinOutput != 0 || p.MaxOutput != 0 {
				g.addPlantOffers(plant, offers)
			}
		}
		f.end = len(g.offers)
	}
}

func (g *Game) addPlantOffers(plant int, offers []dispatch.Offer) {
	start := 0.0
	for _, o := range offers {
		if g.Plants[plant].Availability != nil {
			g.variablePieces = append(g.variablePieces, len(g.pieces))
		}
		g.offers, g.pieces, start = append(g.offers, o), append(g.pieces, piece{plant, start}), start+o.MaxOutput
	}
}

// FirmName returns the name of the firm at an index.
func (g *Game) FirmName(index int) string { return g.firms[index].name }

// maxNamedFirmCount is the number of firms up to which each is a group. More are one family, which is quicker.
const maxNamedFirmCount = 16

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group {
	markups := g.ChoiceLabels()
	if len(g.firms) > maxNamedFirmCount {
		return []game.Group{game.NewFiniteGroup("firm", len(g.firms), "markup", markups)}
	}
	groups := make([]game.Group, len(g.firms))
	for i, f := range g.firms {
		groups[i] = game.NewFiniteGroup(f.name, 1, "markup", markups)
	}
	return groups
}

// Traits implements [game.TraitSource].
func (g *Game) Traits() game.Traits {
	if g.isSmallEnoughToTabulate() {
		return game.Traits{Unbatched: true}
	}
	return game.Traits{Unbatched: true, CounterfactualCost: g.countDeviations()}
}

// countDeviations counts the clearings that give every choice's payoff.
func (g *Game) countDeviations() int {
	count := 1
	for _, f := range g.firms {
		if f.isFlexible {
			count += len(g.choiceBids) - 1
		}
	}
	return count
}

// ProveProperties implements [game.Prover], for the game of mixed strategies.
func (g *Game) ProveProperties(p game.Property, thorough bool) game.Proof {
	if small, _ := g.getSmallTable(); small != nil {
		return small.ProveProperties(p, thorough)
	}
	return game.Proof{Holds: p == game.Smooth || p == game.Stationary}
}
