package markov

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// An ownGame is the structure of the one-player game that a player faces: an outcome for each component of its policy,
// with a transition to each state that can follow it, in increasing order. It has no rewards or probabilities.
type ownGame struct {
	*Game
	// By outcome and by transition of the full game, the index of the outcome or transition that it adds to.
	ownOutcomes, ownTransitions []int32
}

func (g *Game) buildOwnGame(player int) *ownGame {
	own := &ownGame{Game: g.withRewards(nil), ownOutcomes: make([]int32, g.OutcomeCount()), ownTransitions: make([]int32, len(g.nextStates))}
	own.groups, own.discounts, own.horizons = g.groups[player:][:1], g.discounts[player:][:1], g.horizons[player:][:1]
	own.firstChoice, own.firstOutcome, own.firstTransition, own.nextStates = g.firstChoice[player:][:1], g.firstChoice[player], []int32{0}, nil
	for state := range g.StateCount() {
		stride, choiceCount := 1, g.countChoices(player, state)
		for other := player + 1; other < len(g.groups); other++ {
			stride *= g.countChoices(other, state)
		}
		successors := make([][]int32, choiceCount)
		for outcome := g.firstOutcome[state]; outcome < g.firstOutcome[state+1]; outcome++ {
			choice := (outcome - g.firstOutcome[state]) / stride % choiceCount
			own.ownOutcomes[outcome] = int32(own.firstOutcome[state] + choice)
			successors[choice] = append(successors[choice], g.nextStates[g.firstTransition[outcome]:g.firstTransition[outcome+1]]...)
		}
		for _, states := range successors {
			slices.Sort(states)
			own.nextStates = append(own.nextStates, slices.Compact(states)...)
			own.firstTransition = append(own.firstTransition, int32(len(own.nextStates)))
		}
	}
	for outcome, ownOutcome := range own.ownOutcomes {
		for transition := g.firstTransition[outcome]; transition < g.firstTransition[outcome+1]; transition++ {
			own.ownTransitions[transition] = int32(own.findTransition(int(ownOutcome), g.nextStates[transition]))
		}
	}
	own.nextStates = appendPadding(own.nextStates)
	own.getPattern = sync.OnceValue(own.buildTransitionPattern)
	return own
}

// findTransition returns the index of the transition from outcome to the state next, which must exist.
func (own *ownGame) findTransition(outcome int, next int32) int {
	first := own.firstTransition[outcome]
	index, _ := slices.BinarySearch(own.nextStates[first:own.firstTransition[outcome+1]], next)
	return int(first) + index
}

// ownModel implements [game.OwnModel]. Its statistics have, by component of the policy, the sum of the rewards, the
// number of observations and the sum of each constraint's values, and then the count of each transition.
type ownModel struct {
	constrained *Constrained
	structure   *ownGame
	player      int
	evaluator   *Evaluator  // of structure, with the loaded probabilities; its rewards are scratch
	rewards     []float64   // by component
	values      [][]float64 // by constraint, then component

	// Scratch of computeStatistics, allocated by its first call.
	joint                   *Evaluator
	statistics, everyChoice []float64
}

// NewOwnModel implements [game.Coupled].
func (c *Constrained) NewOwnModel(player int) game.OwnModel { return c.newOwnModel(player) }

func (c *Constrained) newOwnModel(player int) *ownModel {
	structure, size := c.getOwnGames[player](), c.PolicySize(player)
	own := structure.withRewards([][]float64{make([]float64, size)})
	own.probabilities = appendPadding(make([]float64, len(own.nextStates)))
	values := slices.Collect(slices.Chunk(make([]float64, len(c.values)*size), size))
	return &ownModel{constrained: c, structure: structure, player: player, evaluator: own.NewEvaluator(), rewards: make([]float64, size), values: values}
}

func (m *ownModel) StatisticCount() int {
	return (2+len(m.values))*len(m.rewards) + len(m.structure.nextStates)
}

// splitStatistics returns the parts of statistics. values is by constraint, then component.
func (m *ownModel) splitStatistics(statistics []float64) (rewards, counts, values, transitions []float64) {
	size, end := len(m.rewards), (2+len(m.values))*len(m.rewards)
	return statistics[:size], statistics[size : 2*size], statistics[2*size : end], statistics[end:]
}

func (m *ownModel) AddStep(statistics []float64, choice, next int, reward float64, stepValues []float64) {
	rewards, counts, values, transitions := m.splitStatistics(statistics)
	rewards[choice] += reward
	counts[choice]++
	for k, value := range stepValues {
		values[k*len(counts)+choice] += value
	}
	if next < m.structure.StateCount() {
		transitions[m.structure.findTransition(choice, int32(next))]++
	}
}

// computeStatistics returns the expected statistics of one observation of each choice against the others' policies in profile.
func (m *ownModel) computeStatistics(profile [][]float64) []float64 {
	if m.joint == nil {
		m.joint, m.statistics = m.constrained.NewEvaluator(), make([]float64, m.StatisticCount())
		m.everyChoice = slices.Repeat([]float64{1}, len(m.rewards))
	}
	clear(m.statistics)
	c, own := m.constrained, m.structure
	rewards, counts, values, transitions := m.splitStatistics(m.statistics)
	profile = slices.Clone(profile)
	profile[m.player] = m.everyChoice
	for state, first := range c.firstOutcome[:c.StateCount()] {
		for index, weight := range m.joint.ComputeOutcomeProbabilities(profile, state) {
			if weight == 0 {
				continue
			}
			outcome, choice := first+index, int(own.ownOutcomes[first+index])
			rewards[choice] += weight * c.rewards[m.player][outcome]
			counts[choice] += weight
			for k, constraintValues := range c.values {
				values[k*len(counts)+choice] += weight * constraintValues[outcome]
			}
			for transition := c.firstTransition[outcome]; transition < c.firstTransition[outcome+1]; transition++ {
				transitions[own.ownTransitions[transition]] += weight * c.probabilities[transition]
			}
		}
	}
	return m.statistics
}

// loadStatistics sets the model to the means of statistics, unless some choice has no observation.
func (m *ownModel) loadStatistics(statistics []float64) (isComplete bool) {
	rewards, counts, values, transitions := m.splitStatistics(statistics)
	if slices.Contains(counts, 0) {
		return false
	}
	floats.DivTo(m.rewards, rewards, counts)
	for k := range m.values {
		floats.DivTo(m.values[k], values[k*len(counts):][:len(counts)], counts)
	}
	for choice, count := range counts {
		for transition := m.structure.firstTransition[choice]; transition < m.structure.firstTransition[choice+1]; transition++ {
			m.evaluator.probabilities[transition] = transitions[transition] / count
		}
	}
	return true
}

func (m *ownModel) ImprovePolicy(statistics, policy []float64, step, margin float64) bool {
	if !m.loadStatistics(statistics) {
		return false
	}
	if d := m.findBestDeviation(policy, margin, true); d.isImprovement {
		m.mixPolicy(policy, d, step)
	}
	return true
}

// mixPolicy sets policy to the one whose occupancy measure lies the fraction step from d.current to d.target. It
// leaves the strategy of a state that neither visits.
func (m *ownModel) mixPolicy(policy []float64, d deviation, step float64) {
	mixed := floats.ScaleTo(make([]float64, len(policy)), 1-step, d.current.occupancy)
	floats.AddScaled(mixed, step, d.target.occupancy)
	for state := range m.structure.StateCount() {
		occupancy, strategy := m.structure.SliceState(mixed, 0, state), m.structure.SliceState(policy, 0, state)
		if total := floats.Sum(occupancy); total > 0 {
			for choice := range strategy {
				strategy[choice] = occupancy[choice] / total
			}
		}
	}
}
