package formula

import (
	"cmp"
	"slices"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// OffGridGapMetric estimates the gap of a [Bayesian] game when a player may deviate to actions between the points.
const OffGridGapMetric = "off_grid_gap_estimate"

// Bayesian is a game on a grid whose players see private values before they act. A player's strategy has a mixed
// strategy for each type. Types and choices are the combinations of the points of its private values and of its
// actions, with the first that is written varying slowest.
type Bayesian struct {
	formulas *Game
	groups   []game.Group
	model    *interim.Model
	interim  *interim.Game
	notices  []string

	randomVariables []*randomVariable
	// variables has the tables of the random variables and the actions, which variableNodes lists.
	variables     map[*symbolic.Node]*interim.Variable
	variableNodes []*symbolic.Node
	// scenarios has the probabilities of the shared random values, and conditionals those of each group's own, given those.
	scenarios    *table64
	conditionals []*table64

	auction        *auction // nil unless the game is one
	optimalWelfare func() (float64, game.Kind)
}

// HasPrivateValues reports whether spec is for [NewBayesian], and not for [New].
func (spec Spec) HasPrivateValues() bool {
	return slices.ContainsFunc(spec.Players, func(p Player) bool { return len(p.Private) > 0 })
}

// NewBayesian compiles a game with private values. Its errors are those of [New].
func NewBayesian(spec Spec) (*Bayesian, error) {
	if err := checkBayesianSpec(spec); err != nil {
		return nil, err
	}
	spec.isBayesian = true
	formulas, err := compileGame(spec, false)
	if err != nil {
		return nil, err
	}
	b := tape.NewBatch(tape.Options{Seed: spec.Seed, Replicates: 1})
	defer b.Close()
	g := &Bayesian{formulas: formulas, variables: map[*symbolic.Node]*interim.Variable{}, notices: formulas.ListUnobservedParams()}
	c := &bayesianCompiler{Bayesian: g, constants: formulas.newArena(b).newEvaluator(nil), constantCache: map[componentKey]*interim.Variable{}}
	defineGroups := func() error {
		for i := range formulas.groups {
			if err := c.defineActions(i); err != nil {
				return err
			}
			g.groups = append(g.groups, g.describeGroup(i))
		}
		return nil
	}
	for _, step := range []func() error{c.layOutAxes, c.defineRandomVariables, defineGroups, c.defineRewards, c.defineMetrics} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.defineAuction()
	g.optimalWelfare = sync.OnceValues(g.computeOptimalWelfare)
	return g, nil
}

// checkBayesianSpec refuses the features that cannot be combined with private values.
func checkBayesianSpec(spec Spec) error {
	if !spec.HasPrivateValues() {
		return game.NewInputError("game", "no player has private values")
	}
	for _, text := range slices.Concat(spec.Constraints, spec.Context) {
		return text.errorf(0, "a game with private values cannot have constraints or a context")
	}
	for _, player := range spec.Players {
		for _, text := range player.Constraints {
			return text.errorf(0, "a game with private values cannot have constraints; the range of an action may depend on the player's private values")
		}
		for _, a := range player.Actions {
			if !a.Points.isSet() {
				return a.Name.errorf(0, "the action %s needs points, since a game with private values is played on a grid; write {range: [0, 1], points: 64}", source.QuoteTruncated(a.Name.Source))
			}
		}
		for _, p := range player.Private {
			_, isDiscrete := p.Value.(Discrete)
			if d, isDraw := p.Value.(Draw); !isDiscrete && (!isDraw || cmp.Or(d.Frequency, EveryRound) != EveryRound) {
				return p.Name.errorf(0, "the private value %s must have a law or a list of values, and is drawn every round", source.QuoteTruncated(p.Name.Source))
			}
		}
	}
	return nil
}

// Groups implements [game.Game].
func (g *Bayesian) Groups() []game.Group { return slices.Clone(g.groups) }

// Traits implements [game.TraitSource].
func (g *Bayesian) Traits() game.Traits { return game.Traits{Bayesian: true, Unbatched: true} }

// Notices lists the random parameters that no player sees, and the estimates that are left out.
func (g *Bayesian) Notices() []string { return slices.Clone(g.notices) }

// Interim returns the compiled expectations, for a solver.
func (g *Bayesian) Interim() *interim.Game { return g.interim }

// BuildParamScope returns a game with no players, whose formulas may use the shared parameters that are not drawn every round.
func (g *Bayesian) BuildParamScope() (*Game, error) {
	scope, err := New(Spec{Seed: g.formulas.seed})
	if err != nil {
		return nil, err
	}
	isRandom := func(p Param) bool {
		return slices.Contains(g.formulas.randomParams, g.formulas.global.names[p.Name.Source])
	}
	return scope, scope.global.declareParams(slices.DeleteFunc(slices.Clone(g.formulas.spec.Params), isRandom))
}

// GapKind says whether the gap is exact. It is an estimate if a reward has a sum that is rounded to a lattice.
func (g *Bayesian) GapKind() game.Kind {
	if slices.ContainsFunc(g.interim.Rewards, func(p *interim.Plan) bool { return p.IsApproximate }) {
		return game.Estimate
	}
	return game.Exact
}

// ListMetrics returns the names of the metrics other than the gap, and their values in m. If m is the zero value,
// only the names are meaningful.
func (g *Bayesian) ListMetrics(m interim.Measurement) (names []string, values []float64) {
	welfare := 0.0
	for _, payoff := range m.Payoffs {
		welfare += payoff
	}
	names, values = []string{game.WelfareMetric}, append([]float64{welfare}, m.Metrics...)
	for _, metric := range g.interim.Metrics {
		names = append(names, metric.Name)
	}
	if g.interim.OffGridRewards != nil {
		names, values = append(names, OffGridGapMetric), append(values, m.OffGridGap)
	}
	return names, values
}

// Advise implements [game.Advisor].
func (g *Bayesian) Advise(run game.RunSummary) string {
	if !run.HasFullFeedback {
		return "Each type learns only in the rounds in which it is drawn, so payoffs alone need many rounds or few points; `settle solve` finds an equilibrium."
	}
	return "Learning need not lead to a Bayes–Nash equilibrium; `settle solve` finds one."
}

// A namedVariable is a private value or an action.
type namedVariable struct {
	name string
	*interim.Variable
}

func (g *Bayesian) listPrivateValues(group int) (variables []namedVariable) {
	for _, p := range g.formulas.spec.Players[group].Private {
		variables = append(variables, namedVariable{p.Name.Source, g.variables[g.formulas.groups[group].scope.names[p.Name.Source].node]})
	}
	return variables
}

func (g *Bayesian) listActions(group int) (variables []namedVariable) {
	for _, a := range g.formulas.groups[group].actions {
		variables = append(variables, namedVariable{a.Name.Source, g.variables[a.node]})
	}
	return variables
}
