package markov

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

// maxHorizon limits the effective horizon, so that about half of a value's digits are accurate.
const maxHorizon = 1e7

// horizonSlack admits a discount of 1 - 1/maxHorizon, whose horizon exceeds maxHorizon after rounding.
const horizonSlack = 1.001

// computeHorizons sets each player's effective horizon, and rejects a game in which one exceeds maxHorizon.
func (g *Game) computeHorizons() error {
	maxLength := float64(g.stageCount)
	switch {
	case g.stageCount == 1 && len(g.nextStates) > 0 && g.canTerminate && slices.Max(g.discounts) > 1-1/maxHorizon:
		maxLength = g.computeMaxExpectedLength()
	case g.stageCount == 1 && len(g.nextStates) > 0:
		maxLength = 1 / (1 - g.computeMaxContinuationProbability())
	}
	for _, discount := range g.discounts {
		g.horizons = append(g.horizons, min(1/(1-discount), maxLength))
	}
	if !(g.EffectiveHorizon() <= maxHorizon*horizonSlack) {
		cause := "the game can continue indefinitely"
		if state := g.findNonTerminatingState(); state >= 0 {
			cause += " from the state " + source.QuoteTruncated(g.groups[0].Actions[state].Name)
		} else {
			cause = "the game can continue for millions of steps"
		}
		return game.NewInputError("discount", "%s, so give a horizon, or a discount of at most %v", cause, 1-1/maxHorizon)
	}
	return nil
}

func (g *Game) computeMaxContinuationProbability() (probability float64) {
	for outcome := range g.OutcomeCount() {
		probability = max(probability, g.computeContinuationProbability(outcome))
	}
	return min(probability, 1)
}

func (g *Game) computeContinuationProbability(outcome int) (probability float64) {
	for _, c := range g.probabilities[g.firstTransition[outcome]:g.firstTransition[outcome+1]] {
		probability += c
	}
	return probability
}

// findNonTerminatingState returns a state from which the players can prevent termination, or -1. It repeatedly
// removes the outcomes that may lead to termination, and the states with no outcome left.
func (g *Game) findNonTerminatingState() int {
	remaining, owner := make([]int, g.StateCount()), make([]int, g.OutcomeCount())
	removed, predecessors := make([]bool, len(owner)), make([][]int, g.StateCount())
	var queue []int
	for state := range remaining {
		remaining[state] = g.firstOutcome[state+1] - g.firstOutcome[state]
		for outcome := g.firstOutcome[state]; outcome < g.firstOutcome[state+1]; outcome++ {
			if owner[outcome] = state; g.computeContinuationProbability(outcome) < 1-probabilityTolerance {
				queue = append(queue, outcome)
			}
			for _, next := range g.nextStates[g.firstTransition[outcome]:g.firstTransition[outcome+1]] {
				predecessors[next] = append(predecessors[next], outcome)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if outcome := queue[0]; !removed[outcome] {
			removed[outcome] = true
			if remaining[owner[outcome]]--; remaining[owner[outcome]] == 0 {
				queue = append(queue, predecessors[owner[outcome]]...)
			}
		}
	}
	return slices.IndexFunc(remaining, func(outcomes int) bool { return outcomes > 0 })
}

// computeMaxExpectedLength returns the maximum expected number of steps over all policies. That is the value of a
// one-player game whose choices are the outcomes, with a reward of 1 per step.
func (g *Game) computeMaxExpectedLength() float64 {
	if g.findNonTerminatingState() >= 0 {
		return 2 * maxHorizon
	}
	lengthGame := *g
	lengthGame.groups, lengthGame.discounts, lengthGame.horizons = g.groups[:1], []float64{1}, []float64{maxHorizon}
	lengthGame.firstChoice, lengthGame.rewards = [][]int{g.firstOutcome}, [][]float64{slices.Repeat([]float64{1}, g.OutcomeCount())}
	return slices.Max(lengthGame.NewEvaluator().SolveBestResponse([][]float64{make([]float64, lengthGame.PolicySize(0))}, 0, make([]float64, g.StateCount())))
}
