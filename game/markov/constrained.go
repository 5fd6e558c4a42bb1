package markov

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// Constraint bounds the normalised discounted mean of a value, from the start distribution. That mean is
// (1 - discount) Σ discountᵗ × value. With a horizon it is the mean over the steps, with the weights discountᵗ.
type Constraint struct {
	Name string
	// Values has an element for each outcome, state by state, for one step of a horizon.
	Values []float64
	Limit  float64
}

// MaxConstraints limits the constraints of a game. Each adds a row to the linear programs, and a copy of the rewards.
const MaxConstraints = 100

// Constrained is a Markov game whose players share constraints. A player's payoff in its gap and its welfare is the
// value from the start distribution.
type Constrained struct {
	*Game
	coupling    game.Coupling
	values      [][]float64 // by constraint, then outcome
	rewardRange float64     // positive
	getOwnGames []func() *ownGame
}

// NewConstrained returns g under constraints, or a [game.InputError].
func NewConstrained(g *Game, constraints []Constraint) (*Constrained, error) {
	discount := g.discounts[0]
	switch {
	case len(constraints) == 0 || len(constraints) > MaxConstraints || len(constraints) > MaxEntries/g.OutcomeCount():
		return nil, game.NewInputError("constraints", "there are %d, and this game may have from 1 to %d", len(constraints), min(MaxConstraints, MaxEntries/g.OutcomeCount()))
	case g.isContinuing:
		return nil, game.NewInputError("constraints", "a constraint holds from the start distribution, which continuing play leaves; remove continuing")
	case slices.Min(g.discounts) != slices.Max(g.discounts):
		return nil, game.NewInputError("constraints", "a constraint holds for a discounted mean, so all the players need the same discount")
	case discount == 1 && g.stageCount == 1 && len(g.nextStates) > 0:
		return nil, game.NewInputError("constraints", "a constraint holds for a discounted mean, so the game needs a horizon, or a discount below 1")
	}
	c := &Constrained{Game: g, coupling: game.Coupling{Weight: g.computeMeanWeight(), Start: g.start}}
	rewardRange, _ := g.ComputeRewardAndValueScales()
	c.rewardRange = replaceZeroRange(rewardRange)
	for _, constraint := range constraints {
		isOutOfRange := func(x float64) bool { return !(math.Abs(x) <= maxReward) }
		if len(constraint.Values)*g.stageCount != g.OutcomeCount() || slices.ContainsFunc(constraint.Values, isOutOfRange) || isOutOfRange(constraint.Limit) {
			return nil, game.NewInputError("constraints", "%q needs %d values and a limit, of magnitude at most %g", constraint.Name, g.OutcomeCount()/g.stageCount, maxReward)
		}
		low, high := slices.Min(constraint.Values), slices.Max(constraint.Values)
		if g.canTerminate {
			low, high = min(low, 0), max(high, 0)
		}
		c.values, c.coupling.ValueRanges = append(c.values, slices.Repeat(constraint.Values, g.stageCount)), append(c.coupling.ValueRanges, replaceZeroRange(high-low))
		c.coupling.Names, c.coupling.Limits = append(c.coupling.Names, constraint.Name), append(c.coupling.Limits, constraint.Limit)
		c.coupling.PriceScales = append(c.coupling.PriceScales, c.rewardRange/replaceZeroRange(high-low))
	}
	for player := range g.groups {
		c.getOwnGames = append(c.getOwnGames, sync.OnceValue(func() *ownGame { return g.buildOwnGame(player) }))
	}
	return c, nil
}

// replaceZeroRange returns a range that can be a divisor.
func replaceZeroRange(width float64) float64 {
	if width == 0 {
		return 1
	}
	return width
}

// computeMeanWeight returns the factor that turns a discounted sum into a mean.
func (g *Game) computeMeanWeight() float64 {
	if g.stageCount == 1 && len(g.nextStates) > 0 {
		return 1 - g.discounts[0]
	}
	total := 0.0
	for range g.stageCount {
		total = 1 + g.discounts[0]*total
	}
	return 1 / total
}

// DescribeCoupling returns the names, limits and scales of the constraints. The caller must not modify them.
func (c *Constrained) DescribeCoupling() game.Coupling { return c.coupling }

// Traits implements [game.TraitSource].
func (c *Constrained) Traits() game.Traits {
	traits := c.Game.Traits()
	traits.ViolationWeight = slices.Max(c.coupling.PriceScales) / c.coupling.Weight
	return traits
}

// Advise implements [game.Advisor].
func (c *Constrained) Advise(run game.RunSummary) string {
	violation, _ := run.ComputeFinalMean(game.ViolationMetric)
	gap, _ := run.ComputeFinalMean(game.GapMetric)
	isViolated := violation*c.Traits().ViolationWeight > gap
	switch {
	case run.HasLearner("primal-dual"):
		return "Prices and policies can circle for ever, since the game with prices may have no stable equilibrium; try feasible-response, or leave out price_step if it is set."
	case !run.HasLearner("feasible-response"):
		return "This learner ignores the constraints; try feasible-response or primal-dual."
	case isViolated:
		return "A constraint is still violated and no one player can reduce that, so it may be impossible to meet; `settle solve` will tell, or give a start that meets it."
	}
	return "Best responses circle an equilibrium at which players mix, unless the game has a potential; try primal-dual, or `settle solve`."
}

// withRewards returns a game with the states, choices and transitions of g, and the given rewards by player.
func (g *Game) withRewards(rewards [][]float64) *Game {
	changed := *g
	changed.rewards = rewards
	return &changed
}

// BuildConstraintGame returns the game in which every player's reward is the value of a constraint.
func (c *Constrained) BuildConstraintGame(constraint int) *Game {
	return c.withRewards(slices.Repeat([][]float64{c.values[constraint]}, len(c.groups)))
}

// BuildPricedGame returns a game without constraints, and a function that sets its rewards to those of c less
// each price times its constraint's value.
func (c *Constrained) BuildPricedGame() (priced *Game, setPrices func(prices []float64)) {
	priced = c.withRewards(nil)
	for _, rewards := range c.rewards {
		priced.rewards = append(priced.rewards, slices.Clone(rewards))
	}
	return priced, func(prices []float64) {
		for player, rewards := range priced.rewards {
			copy(rewards, c.rewards[player])
			for k, price := range prices {
				floats.AddScaled(rewards, -price, c.values[k])
			}
		}
	}
}

// ComputeWelfareBound returns the greatest welfare of a policy over profiles of choices that keeps the constraints, which
// bounds that of independent policies. isFeasible is false if no such policy exists.
func (c *Constrained) ComputeWelfareBound() (welfare float64, isFeasible bool) {
	planner := *c
	planner.Game = c.BuildPlannerGame()
	planner.getOwnGames = []func() *ownGame{sync.OnceValue(func() *ownGame { return planner.buildOwnGame(0) })}
	policy := make([]float64, c.OutcomeCount())
	for _, first := range c.firstOutcome[:c.StateCount()] {
		policy[first] = 1
	}
	m := planner.newOwnModel(0)
	m.loadStatistics(m.computeStatistics([][]float64{policy}))
	best := m.findBestDeviation(policy, 0, false)
	return best.target.value, best.isFeasible
}
