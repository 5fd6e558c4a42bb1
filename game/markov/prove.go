package markov

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
)

// proofTolerance is the rounding error allowed when probabilities, or rewards relative to their magnitude, are compared.
const proofTolerance = 1e-14

// ProveProperties implements [game.Prover]. A proved property holds for the values of every state.
func (g *Game) ProveProperties(p game.Property, _ bool) game.Proof {
	switch p {
	case game.ZeroSum:
		return game.Proof{Holds: g.hasConstantValue(func(outcome int) (sum float64) {
			for _, rewards := range g.rewards {
				sum += rewards[outcome]
			}
			return sum
		}), Reason: "the rewards have the same sum at every step, and the discounts are equal"}
	case game.Potential:
		if g.isTeamGame() {
			return game.Proof{Holds: true, Reason: "the players share one reward and one discount"}
		}
		return game.Proof{Holds: g.hasActionIndependentTransitions() && g.hasPotentialInEveryState(), Reason: "the transitions do not depend on the choices, and the game in each state has a potential"}
	}
	return game.Proof{Holds: p == game.Smooth || p == game.Stationary}
}

// hasConstantValue reports whether combination, a linear combination of an outcome's rewards, has a discounted sum
// that is independent of the choices.
func (g *Game) hasConstantValue(combination func(outcome int) float64) bool {
	constant, tolerance := combination(0), 0.0
	if g.canTerminate { // the players could otherwise change the number of steps in which it is paid
		constant = 0
	}
	for _, rewards := range g.rewards {
		tolerance = max(tolerance, proofTolerance*computeMaxNorm(rewards))
	}
	for outcome := range g.rewards[0] {
		if math.Abs(combination(outcome)-constant) > tolerance {
			return false
		}
	}
	return slices.Min(g.discounts) == slices.Max(g.discounts)
}

func (g *Game) isTeamGame() bool {
	return !slices.ContainsFunc(g.rewards[1:], func(rewards []float64) bool {
		return !g.hasConstantValue(func(outcome int) float64 { return rewards[outcome] - g.rewards[0][outcome] })
	})
}

// hasActionIndependentTransitions reports whether the next state never depends on the choices.
func (g *Game) hasActionIndependentTransitions() bool {
	difference := make([]float64, g.StateCount())
	for state := range difference {
		for outcome := 1; outcome < g.firstOutcome[state+1]-g.firstOutcome[state]; outcome++ {
			same := true
			check := func(m Transition) {
				same, difference[m.State] = same && math.Abs(difference[m.State]) < proofTolerance, 0
			}
			g.ForEachTransition(state, 0, func(m Transition) { difference[m.State] += m.Probability })
			g.ForEachTransition(state, outcome, func(m Transition) { difference[m.State] -= m.Probability })
			g.ForEachTransition(state, 0, check)
			if g.ForEachTransition(state, outcome, check); !same {
				return false
			}
		}
	}
	return slices.Min(g.discounts) == slices.Max(g.discounts)
}

func (g *Game) hasPotentialInEveryState() bool {
	e, zeroValues := g.NewEvaluator(), slices.Repeat([][]float64{make([]float64, g.StateCount())}, len(g.groups))
	for state := range g.StateCount() {
		if !e.BuildStageGame(state, zeroValues).ProveProperties(game.Potential, true).Holds {
			return false
		}
	}
	return true
}

// BuildStageGame returns the normal-form game of state, given values, each player's values of the next states.
func (e *Evaluator) BuildStageGame(state int, values [][]float64) *finite.Table {
	t := &finite.Table{}
	for player, group := range e.groups {
		t.Players, t.Actions = append(t.Players, group.Name), append(t.Actions, group.Actions[state].Choices)
		t.Payoffs = append(t.Payoffs, slices.Clone(e.ComputeOutcomeValues(state, player, values[player])))
	}
	return t
}
