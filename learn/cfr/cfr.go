package cfr

import (
	"cmp"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Variant is the name of a form of [CFR].
type Variant string

// The variants differ in how they discount the regrets after update n, and in the weight of round t in the average.
const (
	// Vanilla keeps all regret, and has equal weights (Zinkevich, Johanson, Bowling and Piccione, 2007).
	Vanilla Variant = "cfr"
	// Plus drops negative regret, and has the weight t (Tammelin, 2014).
	Plus Variant = "cfr+"
	// Discounted multiplies positive regret by n^1.5 / (n^1.5 + 1) and negative regret by ½, and has the weight t²
	// (Brown and Sandholm, 2019).
	Discounted Variant = "dcfr"
	// Predictive is Plus with the latest regret counted again as a forecast, and has the weight t² (Farina, Kroer and
	// Sandholm, 2021).
	Predictive Variant = "pcfr+"
)

// CFR is counterfactual regret minimization: regret matching at each infoset.
//
//	regret of an action ← discount × (regret + (its counterfactual value - that of the strategy played) / reception)
//	probability of an action ∝ max(regret, 0)
//
// An infoset without positive regret plays the start. The answer is the weighted average of the realization plans.
// The zero value is [Vanilla].
type CFR struct{ Variant Variant }

var averagePowers = map[Variant]float64{Vanilla: 0, Plus: 1, Discounted: 2, Predictive: 2}

// Name implements [learn.Rule].
func (r CFR) Name() string { return string(cmp.Or(r.Variant, Vanilla)) }

// Needs implements [learn.Rule].
func (CFR) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full, Tree: true} }

// Traits implements [learn.TraitSource].
func (CFR) Traits() learn.Traits { return learn.Traits{AlternatesByDefault: true} }

// Start implements [learn.Rule].
func (r CFR) Start(seat learn.Seat) (learn.Learner, error) {
	variant := cmp.Or(r.Variant, Vanilla)
	averagePower, isKnown := averagePowers[variant]
	if !isKnown {
		return nil, fmt.Errorf("the variant must be %s, %s, %s or %s", Vanilla, Plus, Discounted, Predictive)
	}
	return startAtInfosets(seat, func(seat learn.Seat) (learn.Learner, error) {
		b := seat.Start.Batch()
		return &regretMatcher{
			variant: variant, start: seat.Start, strategy: seat.Set.Var(seat.Start).Named("strategy"),
			regrets: seat.Set.Var(b.Number(0)).Named("regrets"), updateCount: b.Var(1, b.Number(0)).Named("update count"),
		}, nil
	}, averagePower)
}

// regretMatcher learns at the infosets of one block. It stores its strategy, which alternating updates read twice.
type regretMatcher struct {
	variant                        Variant
	start                          *tape.Value
	strategy, regrets, updateCount *tape.Var
}

func (m *regretMatcher) Decide() learn.Decision {
	return learn.Decision{Action: m.strategy.Get(), Memo: []*tape.Value{m.strategy.Get()}}
}

func (m *regretMatcher) Learn(memo []*tape.Value, o learn.Outcome) {
	latest := o.Signal.Sub(o.Signal.Dot(memo[0])).Mul(o.RecordImportanceWeight())
	regrets := m.regrets.Get().Add(latest)
	weights := regrets.MaxScalar(0)
	switch m.variant {
	case Vanilla:
	case Plus:
		regrets = weights
	case Discounted:
		const positivePower, negativeFactor = 1.5, 0.5
		power := m.updateCount.Add(o.Arrived).PowScalar(positivePower)
		regrets = weights.Mul(power.Div(power.Plus(1))).Add(regrets.Sub(weights).Times(negativeFactor))
	case Predictive:
		regrets, weights = weights, weights.Add(latest).MaxScalar(0)
	}
	total := weights.SumComponents()
	m.regrets.SetWhere(o.Arrived, regrets)
	m.strategy.SetWhere(o.Arrived, tape.Where(total, weights.Mul(total.Reciprocal()), m.start))
}

func (m *regretMatcher) Strategy() *tape.Value { return m.strategy.Get() }

// AveragesPlay implements [learn.Averager].
func (*regretMatcher) AveragesPlay() {}
