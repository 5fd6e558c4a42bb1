package certify

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Verdict says what is known of a property.
type Verdict string

// A property that is not refuted was tested and held every time, or could not be tested.
const (
	Proved     Verdict = "proved"
	Refuted    Verdict = "refuted"
	NotRefuted Verdict = "not-refuted"
)

// Assessment is a verdict on one property, with its reason.
type Assessment struct {
	Verdict Verdict  `json:"verdict"`
	Reason  string   `json:"reason"`
	Modulus float64  `json:"modulus,omitzero"` // of strong monotonicity; the best may be larger
	Witness *Witness `json:"witness,omitzero"`
}

// Witness is a few profiles at which a property fails, and what is needed to see that it does.
type Witness struct {
	Profiles  [][][]float64 `json:"profiles"`
	Gradients [][][]float64 `json:"gradients,omitempty"` // at each profile
	Payoffs   [][]float64   `json:"payoffs,omitempty"`   // at each profile
	Players   []int         `json:"players,omitempty"`   // who move between them, from 0
	Value     float64       `json:"value"`               // of what the reason names
}

// Properties lists what [Check] assesses, in the order to show it.
var Properties = []game.Property{
	game.OwnConcave, game.Monotone, game.StronglyMonotone, game.VariationallyStable, game.LocallyStable,
	game.Potential, game.ZeroSum, game.UniqueEquilibrium,
}

// Check proves what it can of a game, and looks for a witness against the rest. It calls equilibria,
// which may be nil or return none, only if no proof decides stability and uniqueness.
func Check(ctx context.Context, g game.Game, o Options, equilibria func() [][][]float64) (map[game.Property]Assessment, error) {
	f, err := o.openGradientField(g)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if equilibria == nil {
		equilibria = func() [][][]float64 { return nil }
	}
	c := newPropertyChecker(ctx, g, f, o.Seed)
	_, generatesColumns := f.Arena.(game.ColumnGenerator)
	simulated := game.ResolveTraits(g).Simulated
	if !generatesColumns && !simulated && !game.HasFiniteActionSets(f.Groups) && !c.findAdmissibleProfile() && len(equilibria()) == 0 {
		c.testUniquenessAndStability(nil) // a proof of uniqueness or stability assumes that an equilibrium exists
	}
	c.collectProofs()
	switch {
	case generatesColumns:
		c.defaultReason = "it was not proved, and a game whose choices are found in play is not sampled"
	case simulated:
		c.defaultReason = "it was not proved, and simulated payoffs are too noisy to refute it"
	default:
		c.assessConstantJacobian()
		c.refuteConcave()
		c.refuteMonotone()
		c.refutePotential()
		c.refuteZeroSum()
		if c.inferVerdicts(); c.isUndecided(game.VariationallyStable) || c.isUndecided(game.UniqueEquilibrium) {
			c.testUniquenessAndStability(equilibria())
		}
	}
	c.inferVerdicts()
	for _, p := range Properties {
		c.setIfUndecided(p, Assessment{Verdict: NotRefuted, Reason: c.defaultReason})
	}
	return c.assessments, cmp.Or(f.Err, ctx.Err())
}

// ProveUnique reports whether a game is proved to have just one equilibrium, or under shared
// constraints just one with common prices.
func ProveUnique(ctx context.Context, g game.Game, o Options) (bool, error) {
	if game.ProveProperties(g, game.UniqueEquilibrium, true).Holds {
		return true, nil
	}
	f, err := o.openGradientField(g)
	if err != nil {
		return false, err
	}
	defer f.Close()
	c := newPropertyChecker(ctx, g, f, 0)
	c.assessConstantJacobian()
	c.inferVerdicts()
	return c.isProved(game.UniqueEquilibrium), f.Err
}

type checker struct {
	*field.Field
	ctx           context.Context
	game          game.Game
	key           random.Key
	assessments   map[game.Property]Assessment
	defaultReason string
	// margin is the fraction of a sum's terms by which it must differ from zero to count.
	margin float64
	// isPureOnly is true if the payoffs of mixed strategies are means over a few draws of the choices. Their
	// noise would be mistaken for a witness, so only pure profiles are tried.
	isPureOnly bool
	// isVariational reports whether the equilibria of a monotone game are proved to be the solutions of
	// the variational inequality of F.
	isVariational func() bool
}

func newPropertyChecker(ctx context.Context, g game.Game, f *field.Field, seed uint64) *checker {
	const exactMargin, sampledMargin = 1e-10, 0.03 // above the rounding error, and above the sampling error
	const differenceMargin = 1e-6                  // above the error of a finite difference
	c := &checker{
		Field: f, ctx: ctx, game: g, key: random.Seed(seed).For("check"), assessments: map[game.Property]Assessment{},
		defaultReason: "it was not proved, and held at every profile that was tried", margin: exactMargin,
	}
	c.isVariational = sync.OnceValue(func() bool {
		isConvex := len(f.Constraints) == 0 || game.ProveProperties(g, game.ConvexConstraints, true).Holds
		return isConvex && !game.ProveProperties(g, game.PossibleSharedKink, true).Holds
	})
	if game.ResolveTraits(g).ApproximateGradients {
		c.margin = differenceMargin
	}
	if f.IsSampled() {
		c.margin, c.isPureOnly = sampledMargin, game.HasFiniteActionSets(f.Groups)
	}
	if c.isPureOnly {
		c.defaultReason = "it was not proved, and held at every pure profile that was tried"
	}
	return c
}

func (c *checker) isUndecided(p game.Property) bool {
	return c.assessments[p].Verdict == "" && c.ctx.Err() == nil
}

func (c *checker) isProved(p game.Property) bool { return c.assessments[p].Verdict == Proved }

// setIfUndecided stores a as the assessment of p, unless p has a verdict already.
func (c *checker) setIfUndecided(p game.Property, a Assessment) {
	if c.assessments[p].Verdict == "" {
		c.assessments[p] = a
	}
}

func (c *checker) markProvedIf(p game.Property, holds bool, reason string) {
	if holds {
		c.setIfUndecided(p, Assessment{Verdict: Proved, Reason: reason})
	}
}

func (c *checker) collectProofs() {
	concave := !slices.ContainsFunc(c.Groups, func(g game.Group) bool { return g.Curvature == game.Unknown })
	linear := !slices.ContainsFunc(c.Groups, func(g game.Group) bool { return g.Curvature != game.Linear })
	c.markProvedIf(game.OwnConcave, linear, "each reward is linear in its player's own action")
	c.markProvedIf(game.OwnConcave, concave, "no reward curves upwards in its player's own action, anywhere in the sets")
	for _, p := range Properties {
		if proof := game.ProveProperties(c.game, p, true); proof.Holds {
			c.setIfUndecided(p, Assessment{Verdict: Proved, Reason: proof.Reason, Modulus: proof.Modulus})
		}
	}
	c.inferVerdicts()
}

// inferVerdicts draws the conclusions that follow from the verdicts so far.
func (c *checker) inferVerdicts() {
	players, _ := game.CountPlayersAndEntries(c.Groups)
	strong := c.isProved(game.StronglyMonotone)
	c.markProvedIf(game.Potential, players == 1, "a lone player's reward is a potential")
	c.markProvedIf(game.Monotone, strong, "the game is strongly monotone")
	c.markProvedIf(game.Monotone, players == 2 && c.isProved(game.ZeroSum) && c.isProved(game.OwnConcave), "two players with concave rewards play a zero-sum game")
	c.markProvedIf(game.OwnConcave, c.isProved(game.Monotone), "the game is monotone")
	c.markProvedIf(game.UniqueEquilibrium, strong && c.isVariational(), "the game is strongly monotone")
	c.markProvedIf(game.VariationallyStable, strong && c.isVariational(), "the game is strongly monotone")
	c.markProvedIf(game.VariationallyStable, c.isProved(game.Monotone) && c.isProved(game.Potential) && c.isVariational(), "the game has a concave potential")
	c.markProvedIf(game.LocallyStable, c.isProved(game.VariationallyStable), "the game is variationally stable")
	if monotone := c.assessments[game.Monotone]; monotone.Verdict == Refuted {
		c.assessments[game.StronglyMonotone] = Assessment{Verdict: Refuted, Reason: "the game is not monotone", Witness: monotone.Witness}
	}
}

// findAdmissibleProfile reports whether a sampled profile has finite payoffs and meets the shared constraints.
func (c *checker) findAdmissibleProfile() bool {
	const maxDraws = 16
	isAdmissible := func(z []float64) bool {
		if len(c.Constraints) > 0 && !(slices.Max(c.ComputeGradient(c.NewVector(), z)[c.ActionCount:]) <= 0) {
			return false
		}
		return !slices.ContainsFunc(c.ComputePayoffs(z), func(payoff float64) bool { return !tape.IsFinite(payoff) })
	}
	found := isAdmissible(c.Centre) || isAdmissible(c.Project(c.NewVector(), c.Low))
	for i := uint64(0); i < maxDraws && !found; i++ {
		found = isAdmissible(c.SamplePoint(c.key.For("admissible").With(i)))
	}
	return found
}

func (c *checker) nextRandomKey() random.Key {
	c.key = c.key.With(1)
	return c.key
}

func (c *checker) sampleProfile() []float64 {
	if !c.isPureOnly {
		return c.SamplePoint(c.nextRandomKey())
	}
	const far = 1e12 // a point so far out is nearest to a corner
	z := c.NewVector()
	for i := range c.ActionCount {
		z[i] = far * c.nextRandomKey().Uniform()
	}
	for i, x := range c.Project(z, z) {
		z[i] = math.Round(x)
	}
	return z
}

// computeTrialCount returns the number of trials within the budget, if each evaluates the game evaluations
// times.
func (c *checker) computeTrialCount(evaluations int) int {
	const workBudget, minTrials, maxTrials = 4_000_000, 3, 300
	const sampleCost = 16           // a sample may be a market's clearings or a day's trips, for every choice
	const maxDifferencedTrials = 40 // each gradient then takes many requests to a program
	if game.ResolveTraits(c.game).ApproximateGradients {
		return min(max(workBudget/(c.EvaluationCost()*c.ActionCount*evaluations), minTrials), maxDifferencedTrials)
	}
	if c.isPureOnly {
		return min(max(workBudget/sampleCost/(c.EvaluationCost()*evaluations), 1), maxTrials)
	}
	return min(max(workBudget/(c.EvaluationCost()*evaluations), minTrials), maxTrials)
}
