package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// In a deterministic game, a pure profile gives each state one successor. Its values then need no linear solve,
// and a best response reads only the outcomes of the player's own choices.

// isDeterministic reports whether every outcome has exactly one next state.
func (g *Game) isDeterministic() bool {
	return !g.canTerminate && !g.hasHorizon && int(g.firstTransition[g.OutcomeCount()]) == g.OutcomeCount()
}

// findPureChoices returns each player's choice in each state, or nil if some player mixes.
func (g *Game) findPureChoices(profile [][]float64) [][]int {
	choices := make([][]int, len(profile))
	for player, policy := range profile {
		choices[player] = slices.Repeat([]int{-1}, g.StateCount())
		for state := range choices[player] {
			for choice, probability := range g.SliceState(policy, player, state) {
				if probability == 0 {
					continue
				} else if probability != 1 || choices[player][state] >= 0 {
					return nil
				}
				choices[player][state] = choice
			}
			if choices[player][state] < 0 {
				return nil
			}
		}
	}
	return choices
}

// A deterministicProcess is one player's decision process against the pure policies of the others.
type deterministicProcess struct {
	*Game
	player int
	// Choice k in a state has the outcome firstOutcomes[state] + k × strides[state].
	firstOutcomes, strides []int
	choices                []int // by state

	stack  []int
	status []visitStatus
}

type visitStatus uint8

const (
	unvisited visitStatus = iota
	onStack
	solved
)

func (g *Game) newDeterministicProcess(choices [][]int, player int) *deterministicProcess {
	states := g.StateCount()
	p := &deterministicProcess{Game: g, player: player, choices: slices.Clone(choices[player]), firstOutcomes: make([]int, states), strides: make([]int, states), status: make([]visitStatus, states)}
	for state := range states {
		outcome, stride := g.findFirstSharedOutcome(state), 1
		for other, policy := range slices.Backward(choices) {
			if other == player {
				p.strides[state] = stride
			} else {
				outcome += stride * policy[state]
			}
			stride *= g.countChoices(other, state)
		}
		p.firstOutcomes[state] = outcome
	}
	return p
}

func (p *deterministicProcess) getOutcome(state int) int {
	return p.firstOutcomes[state] + p.choices[state]*p.strides[state]
}

// solveValues returns the values of p.choices. It follows each state to a cycle, whose value is a geometric series.
func (p *deterministicProcess) solveValues() []float64 {
	values, discount, rewards := make([]float64, len(p.choices)), p.discounts[p.player], p.rewards[p.player]
	clear(p.status)
	for state := range values {
		for p.stack = p.stack[:0]; p.status[state] == unvisited; state = int(p.nextStates[p.getOutcome(state)]) {
			p.stack, p.status[state] = append(p.stack, state), onStack
		}
		value := values[state]
		if p.status[state] == onStack {
			sum, totalWeight := 0.0, 0.0
			for _, member := range slices.Backward(p.stack[slices.Index(p.stack, state):]) {
				sum, totalWeight = rewards[p.getOutcome(member)]+float64(discount*sum), 1+float64(discount*totalWeight)
			}
			value = sum / totalWeight / (1 - discount)
		}
		for _, member := range slices.Backward(p.stack) {
			value = rewards[p.getOutcome(member)] + float64(discount*value)
			values[member], p.status[member] = value, solved
		}
	}
	return values
}

// improveChoices makes p.choices greedy for values, which it raises as it goes, and reports whether any changed.
func (p *deterministicProcess) improveChoices(values []float64) (hasChanged bool) {
	discount, rewards, nextStates := p.discounts[p.player], p.rewards[p.player], p.nextStates
	minImprovement := improvementFactor * certificateTolerance * computeMaxNorm(values)
	for state, stride := range p.strides {
		current := p.getOutcome(state)
		best := rewards[current] + float64(discount*values[nextStates[current]]) + minImprovement
		for choice, outcome, count := 0, p.firstOutcomes[state], p.countChoices(p.player, state); choice < count; choice, outcome = choice+1, outcome+stride {
			if value := rewards[outcome] + float64(discount*values[nextStates[outcome]]); value > best {
				best, p.choices[state], values[state], hasChanged = value, choice, value, true
			}
		}
	}
	return hasChanged
}

// solvePureBestResponse returns the values of a player under the pure profile choices, those of its best response,
// and that policy. The game must be deterministic.
func (g *Game) solvePureBestResponse(choices [][]int, player int) (values, bestValues, policy []float64) {
	p := g.newDeterministicProcess(choices, player)
	values = p.solveValues()
	bestValues = values
	for p.improveChoices(slices.Clone(bestValues)) {
		previous := bestValues
		if bestValues = p.solveValues(); !(floats.Sum(bestValues) > floats.Sum(previous)) { // any remaining gain is numerical error
			break
		}
	}
	policy = make([]float64, g.PolicySize(player))
	for state, choice := range p.choices {
		policy[g.firstChoice[player][state]+choice] = 1
	}
	return values, bestValues, policy
}

// evaluatePureProfile is [Evaluator.Evaluate] for the pure profile choices of a deterministic game.
func (g *Game) evaluatePureProfile(choices [][]int) (v Evaluation) {
	for player := range choices {
		values, bestValues, policy := g.solvePureBestResponse(choices, player)
		v.Values = append(v.Values, values)
		v.addBestResponse(bestValues, policy)
	}
	return v
}
