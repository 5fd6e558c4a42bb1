package interim

import (
	"encoding/binary"
	"math"
	"slices"
)

// A convolver builds the distribution of some statistics one player at a time. A player is described by its
// probability of each distinct contribution.
type convolver interface {
	// newInitial returns the partial result for no players.
	newInitial() []float64
	// countEntries returns the length of a partial result for playerCount players.
	countEntries(playerCount int) int
	// addPlayer adds to dst the partial result src of playerCount players, extended by one. It is linear in
	// src and in masses.
	addPlayer(dst, src, masses []float64, playerCount int)
	// listStates returns, by statistic, the value in each state once all players are added. The probabilities of
	// the states are the last entries of that partial result.
	listStates() [][]float64
}

// A maximumConvolver is for one maximum and the size of its tie. Entry c×levels + i of a partial result is the
// probability that no player exceeds level i and that c are at it. The greatest c also counts larger ties.
type maximumConvolver struct {
	levels      []float64 // ascending
	maxTieCount int
}

func (c maximumConvolver) newInitial() []float64 { return slices.Repeat([]float64{1}, len(c.levels)) }

func (c maximumConvolver) countEntries(playerCount int) int {
	return (min(playerCount, c.maxTieCount) + 1) * len(c.levels)
}

func (c maximumConvolver) addPlayer(dst, src, masses []float64, playerCount int) {
	levelCount := len(masses)
	for tieCount := range min(playerCount, c.maxTieCount) + 1 {
		from, same := src[tieCount*levelCount:][:levelCount], dst[tieCount*levelCount:][:levelCount]
		larger, massBelow := dst[min(tieCount+1, c.maxTieCount)*levelCount:][:levelCount], 0.0
		for i, mass := range masses {
			same[i] += float64(from[i] * massBelow)
			larger[i] += float64(from[i] * mass)
			massBelow += mass
		}
	}
}

func (c maximumConvolver) listStates() [][]float64 {
	var tieCounts []float64
	for tieCount := range c.maxTieCount {
		tieCounts = append(tieCounts, slices.Repeat([]float64{float64(tieCount + 1)}, len(c.levels))...)
	}
	return [][]float64{slices.Repeat(c.levels, c.maxTieCount), tieCounts}
}

// A transitionConvolver is for any statistics. It enumerates the states that each number of players can reach.
type transitionConvolver struct {
	// transitions[n][c×stateCounts[n] + s] is the state of n+1 players that contribution c leads to from state s.
	transitions [][]int32
	stateCounts []int
	states      [][]float64
}

// newTransitionConvolver returns nil if there are more than maxTransitions. contributions has a column for
// each of kinds. A tie count must follow its maximum.
func newTransitionConvolver(kinds []statisticKind, contributions [][]float64, playerCount int) *transitionConvolver {
	c := &transitionConvolver{stateCounts: []int{1}}
	for _, kind := range kinds {
		c.states = append(c.states, []float64{[...]float64{maximumStatistic: math.Inf(-1), tieCountStatistic: 0}[kind]})
	}
	transitionCount := 0
	for remainingCount := playerCount; remainingCount > 0; remainingCount-- {
		// Assuming that each later player adds as many states as the last one did gives an early refusal.
		stateCount := countTuples(c.states)
		growth := stateCount - c.stateCounts[max(len(c.stateCounts)-2, 0)]
		if laterStates := remainingCount*stateCount + max(growth, 0)*remainingCount*(remainingCount-1)/2; transitionCount+laterStates*countTuples(contributions) > maxTransitions {
			return nil
		}
		transitionCount += stateCount * countTuples(contributions)
		c.extendStates(kinds, contributions)
	}
	return c
}

// extendStates replaces the states by those of one more player.
func (c *transitionConvolver) extendStates(kinds []statisticKind, contributions [][]float64) {
	// Sums that differ only in these low bits are the same sum, added in another order.
	const roundingBits = 9
	var transitions []int32
	var key []byte
	nextStates, stateIndices, state := make([][]float64, len(kinds)), map[string]int32{}, make([]float64, len(kinds))
	for contribution := range countTuples(contributions) {
		for previous := range countTuples(c.states) {
			key = key[:0]
			for i, kind := range kinds {
				state[i] = c.updateStatistic(kind, i, previous, contributions[i][contribution])
				key = binary.LittleEndian.AppendUint64(key, (math.Float64bits(state[i]+0)+1<<(roundingBits-1))>>roundingBits)
			}
			index, isListed := stateIndices[string(key)]
			if !isListed {
				index = int32(len(stateIndices))
				stateIndices[string(key)] = index
				for i, x := range state {
					nextStates[i] = append(nextStates[i], x)
				}
			}
			transitions = append(transitions, index)
		}
	}
	c.transitions, c.stateCounts, c.states = append(c.transitions, transitions), append(c.stateCounts, len(stateIndices)), nextStates
}

// updateStatistic returns the statistic in the given column of a state, after one more player's term.
func (c *transitionConvolver) updateStatistic(kind statisticKind, column, state int, term float64) float64 {
	switch previous := c.states[column][state]; {
	case kind == sumStatistic:
		return previous + term
	case kind == maximumStatistic:
		return max(previous, term)
	case term > c.states[column-1][state]:
		return 1
	case term == c.states[column-1][state]:
		return previous + 1
	default:
		return previous
	}
}

func (c *transitionConvolver) newInitial() []float64            { return []float64{1} }
func (c *transitionConvolver) countEntries(playerCount int) int { return c.stateCounts[playerCount] }
func (c *transitionConvolver) listStates() [][]float64          { return c.states }

func (c *transitionConvolver) addPlayer(dst, src, masses []float64, playerCount int) {
	for contribution, mass := range masses {
		if mass == 0 {
			continue
		}
		for state, next := range c.transitions[playerCount][contribution*len(src):][:len(src)] {
			dst[next] += float64(src[state] * mass)
		}
	}
}

// A latticeConvolver approximates one sum that has too many distinct values. It divides each contribution between
// the two nearest points of an evenly spaced lattice, which preserves its mean.
type latticeConvolver struct {
	low, spacing            float64
	pointCount, playerCount int
	positions               []float64 // of the contributions, in units of spacing from low
}

// newLatticeConvolver takes ascending contributions. It returns nil if the lattice would be too coarse.
func newLatticeConvolver(contributions []float64, playerCount int) *latticeConvolver {
	const minPoints, maxPoints, maxStates = 16, 512, 1 << 14
	c := &latticeConvolver{low: contributions[0], pointCount: min(maxStates/playerCount, maxPoints), playerCount: playerCount}
	c.spacing = (contributions[len(contributions)-1] - c.low) / float64(c.pointCount-1)
	if c.pointCount < minPoints || isNonFinite(c.spacing) {
		return nil
	}
	for _, x := range contributions {
		c.positions = append(c.positions, (x-c.low)/c.spacing)
	}
	return c
}

func (c *latticeConvolver) newInitial() []float64 { return []float64{1} }

func (c *latticeConvolver) countEntries(playerCount int) int { return playerCount*(c.pointCount-1) + 1 }

func (c *latticeConvolver) addPlayer(dst, src, masses []float64, _ int) {
	pointMasses := make([]float64, c.pointCount)
	for i, position := range c.positions {
		point := min(int(position), c.pointCount-2)
		upperMass := float64(masses[i] * (position - float64(point)))
		pointMasses[point] += masses[i] - upperMass
		pointMasses[point+1] += upperMass
	}
	for point, mass := range pointMasses {
		if mass != 0 {
			addScaled(dst[point:], mass, src)
		}
	}
}

func (c *latticeConvolver) listStates() [][]float64 {
	sums := make([]float64, c.countEntries(c.playerCount))
	for i := range sums {
		sums[i] = float64(float64(c.playerCount)*c.low) + float64(float64(i)*c.spacing)
	}
	return [][]float64{sums}
}
