package markov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/kernel/vec"
)

// Tolerances of the linear solves, relative to the maximum norm of the solution.
const (
	// certificateTolerance is for the values in a certificate, and is at the level of rounding error.
	certificateTolerance = 1e-15
	// gradientTolerance is divided by the horizon, which amplifies a residual into an error in the values.
	gradientTolerance = 1e-12
	// coarseTolerance is for the first pass of policy iteration, and is divided by the squared horizon.
	coarseTolerance = 1e-3
)

// improvementFactor times the solve tolerance is the minimum gain for which policy iteration changes a choice,
// so that it does not cycle among ties.
const improvementFactor = 0.4

// Evaluator computes the values of policies. Its results depend only on its arguments. It is not safe for
// concurrent use.
type Evaluator struct {
	*Game
	chain                               *markovChain
	outcomeProbabilities, outcomeValues []float64 // by outcome
	rightHandSide                       []float64 // by state
}

// NewEvaluator returns an evaluator of the game.
func (g *Game) NewEvaluator() *Evaluator {
	outcomes := g.OutcomeCount()
	return &Evaluator{Game: g, outcomeProbabilities: make([]float64, outcomes), outcomeValues: make([]float64, outcomes), rightHandSide: make([]float64, g.StateCount())}
}

// ComputeOutcomeValues returns, for each outcome of state, the reward of player plus the discounted expectation of
// values at the next state. The result is valid until that state is evaluated again.
func (e *Evaluator) ComputeOutcomeValues(state, player int, values []float64) []float64 {
	return e.computeOutcomeRange(e.firstOutcome[state], e.firstOutcome[state+1], player, values)
}

func (e *Evaluator) computeOutcomeRange(from, end, player int, values []float64) []float64 {
	sweep := vec.Sweep{
		Scale: e.discounts[player], RowOffsets: e.firstTransition[from:], Columns: e.nextStates, Entries: e.probabilities,
		Dst: e.outcomeValues[from:end], Base: e.rewards[player][from:], X: values[:e.StateCount()], Step: 1,
	}
	sweep.Run(vec.Best)
	return sweep.Dst
}

// computeActionValues fills actionValues with the expected value of each choice of player against the other
// policies in profile, given its values of the next states.
func (e *Evaluator) computeActionValues(profile [][]float64, player int, values, actionValues []float64) {
	outcomeValues := e.computeOutcomeRange(0, len(e.outcomeValues), player, values)
	for state := range e.StateCount() {
		// Marginalise the other players' choices in place: first the earlier players, then the later ones.
		table := outcomeValues[e.firstOutcome[state]:e.firstOutcome[state+1]]
		for other := range player {
			table = averageRows(table, e.SliceState(profile[other], other, state))
		}
		for other := len(profile) - 1; other > player; other-- {
			table = averageColumns(table, e.SliceState(profile[other], other, state))
		}
		copy(e.SliceState(actionValues, player, state), table)
	}
}

func averageRows(table, strategy []float64) []float64 {
	columns := len(table) / len(strategy)
	for column := range columns {
		mean := 0.0
		for row, probability := range strategy {
			mean += probability * table[row*columns+column]
		}
		table[column] = mean
	}
	return table[:columns]
}

func averageColumns(table, strategy []float64) []float64 {
	rows := 0
	for from := 0; from < len(table); from, rows = from+len(strategy), rows+1 {
		mean := 0.0
		for column, entry := range table[from:][:len(strategy)] {
			mean += strategy[column] * entry
		}
		table[rows] = mean
	}
	return table[:rows]
}

// ComputeOutcomeProbabilities returns the probability of each outcome of state under profile. The result is valid
// until the evaluator's next use.
func (e *Evaluator) ComputeOutcomeProbabilities(profile [][]float64, state int) []float64 {
	const minProbability = 1e-140 // products of smaller probabilities would be denormal, and slow
	weights, filled := e.outcomeProbabilities[e.firstOutcome[state]:e.firstOutcome[state+1]], 1
	weights[0] = 1
	for player, policy := range slices.Backward(profile) {
		strategy, later := e.SliceState(policy, player, state), weights[:filled]
		for done := range strategy {
			choice := len(strategy) - 1 - done // choice 0 comes last, since it overwrites the input
			probability, joint := strategy[choice], weights[choice*filled:][:len(later)]
			if math.Abs(probability) < minProbability {
				probability = 0
			}
			for k, weight := range later {
				joint[k] = probability * weight
			}
		}
		filled *= len(strategy)
	}
	return weights
}

// setProfile sets the transition matrix to that of profile.
func (e *Evaluator) setProfile(profile [][]float64) {
	if e.chain == nil {
		e.chain = newMarkovChain(e.Game)
	}
	for state := range e.StateCount() {
		e.ComputeOutcomeProbabilities(profile, state)
	}
	e.chain.setTransitionMatrix(e.outcomeProbabilities)
}

// solvePlayerValues replaces the initial estimate in values by the values of player under the profile last given
// to setProfile.
func (e *Evaluator) solvePlayerValues(player int, values []float64, tolerance float64) {
	for state := range values {
		from, end := e.firstOutcome[state], e.firstOutcome[state+1]
		e.rightHandSide[state] = floats.Dot(e.outcomeProbabilities[from:end], e.rewards[player][from:end])
	}
	e.chain.solveDiscountedSystem(e.discounts[player], e.rightHandSide, values, false, tolerance)
}

// ComputeValues returns the values of profile, by player and then state.
func (e *Evaluator) ComputeValues(profile [][]float64) [][]float64 {
	e.setProfile(profile)
	values := make([][]float64, len(profile))
	for player := range values {
		values[player] = make([]float64, e.StateCount())
		e.solvePlayerValues(player, values[player], certificateTolerance)
	}
	return values
}

// SolveBestResponse replaces profile[player] by a pure policy that is optimal in every state, and returns its
// values. It runs policy iteration from the policy that is greedy for initialValues.
func (e *Evaluator) SolveBestResponse(profile [][]float64, player int, initialValues []float64) []float64 {
	values, actionValues := slices.Clone(initialValues), make([]float64, e.PolicySize(player))
	choices := slices.Repeat([]int{-1}, e.StateCount())
	profile[player] = make([]float64, len(actionValues))
	improve := func(tolerance float64) (changed bool) {
		e.computeActionValues(profile, player, values, actionValues)
		minImprovement := improvementFactor * tolerance * computeMaxNorm(values)
		for state, choice := range choices {
			stateActionValues := e.SliceState(actionValues, player, state)
			if best := floats.MaxIdx(stateActionValues); choice < 0 || stateActionValues[best] > stateActionValues[choice]+minImprovement {
				strategy := e.SliceState(profile[player], player, state)
				clear(strategy)
				strategy[best], choices[state], changed = 1, best, true
			}
		}
		return changed
	}
	iterate := func(tolerance float64) {
		for total := math.Inf(-1); improve(tolerance); {
			e.setProfile(profile)
			e.solvePlayerValues(player, values, tolerance)
			previousTotal := total
			if total = floats.Sum(values); !(total > previousTotal) { // any remaining gain is numerical error
				return
			}
		}
	}
	if e.StateCount() > maxDenseStates { // coarse values determine most choices, in a third of the sweeps
		iterate(max(coarseTolerance/(e.EffectiveHorizon()*e.EffectiveHorizon()), certificateTolerance))
		e.solvePlayerValues(player, values, certificateTolerance)
	}
	iterate(certificateTolerance)
	return values
}

// Evaluation is the result of comparing a profile with each player's best response.
type Evaluation struct {
	// Values and BestResponseValues are the values of the profile and of a best response, by player and then
	// state.
	Values, BestResponseValues [][]float64
	bestResponses              [][]float64 // the best-response policy of each player
	gains                      []float64   // each player's maximum gain over the start states
	Gap                        float64     // the maximum of gains
}

// Evaluate returns the values, best responses and Nash gap of profile.
func (e *Evaluator) Evaluate(profile [][]float64) Evaluation {
	if e.isDeterministic() {
		if choices := e.findPureChoices(profile); choices != nil {
			return e.evaluatePureProfile(choices)
		}
	}
	v := Evaluation{Values: e.ComputeValues(profile)}
	for player, values := range v.Values {
		deviation := slices.Clone(profile)
		best := e.SolveBestResponse(deviation, player, values)
		v.addBestResponse(best, deviation[player])
	}
	return v
}

// addBestResponse adds the next player's best response, whose values are best. v.Values must have that player's.
func (v *Evaluation) addBestResponse(best, policy []float64) {
	gain := max(slices.Max(floats.SubTo(make([]float64, len(best)), best, v.Values[len(v.gains)])), 0)
	v.BestResponseValues, v.bestResponses, v.gains = append(v.BestResponseValues, best), append(v.bestResponses, policy), append(v.gains, gain)
	v.Gap = max(v.Gap, gain)
}

// MeanPayoffs returns each player's mean value.
func (v Evaluation) MeanPayoffs() (payoffs []float64) {
	for _, values := range v.Values {
		payoffs = append(payoffs, floats.Sum(values)/float64(len(values)))
	}
	return payoffs
}

// A playerGradient is a player's payoff, with its gradient and that gradient's metric.
type playerGradient struct {
	payoff, gradient, metric []float64
	values, occupancy        []float64 // by state; also the initial estimates for the next solve
}

func (s *playerGradient) listVectors() [5][]float64 {
	return [...][]float64{s.payoff, s.gradient, s.metric, s.values, s.occupancy}
}

// computeGradients fills gradients, which has an element per player. By the policy gradient theorem, a component
// is the discounted occupancy of its state times the action value of its choice.
func (e *Evaluator) computeGradients(profile [][]float64, gradients []playerGradient) {
	e.setProfile(profile)
	startProbability, tolerance := 1/float64(e.StateCount()), max(gradientTolerance/e.EffectiveHorizon(), certificateTolerance)
	for player := range gradients {
		s := &gradients[player]
		e.solvePlayerValues(player, s.values, tolerance)
		s.payoff[0] = floats.Sum(s.values) * startProbability
		if player > 0 && e.discounts[player] == e.discounts[player-1] {
			copy(s.occupancy, gradients[player-1].occupancy)
		} else {
			for state := range e.rightHandSide {
				e.rightHandSide[state] = startProbability
			}
			e.chain.solveDiscountedSystem(e.discounts[player], e.rightHandSide, s.occupancy, true, tolerance)
		}
		e.computeActionValues(profile, player, s.values, s.gradient)
		for state, occupancy := range s.occupancy {
			for k := e.firstChoice[player][state]; k < e.firstChoice[player][state+1]; k++ {
				s.gradient[k], s.metric[k] = s.gradient[k]*occupancy, occupancy
			}
		}
	}
}

func (g *Game) newPlayerGradients() []playerGradient {
	gradients := make([]playerGradient, len(g.groups))
	for i := range gradients {
		gradients[i] = playerGradient{[]float64{0}, make([]float64, g.PolicySize(i)), make([]float64, g.PolicySize(i)), make([]float64, g.StateCount()), make([]float64, g.StateCount())}
	}
	return gradients
}
