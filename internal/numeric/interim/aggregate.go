package interim

import (
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// An aggregate is the joint distribution of some statistics of one source. With weights, the probability of
// each state is multiplied by the expected sum of the players' weights in that state.
type aggregate struct {
	source
	statistics        []leaf
	states            [][]float64 // by statistic
	convolver         convolver
	isApproximate     bool
	contributions     *Table[int32]
	contributionCount int
	weights           *Table[float64] // may be nil
}

// getAggregate returns the aggregate of statistics, weighted by the term weight unless that is nil. A tie count
// must follow its maximum.
func (m *Model) getAggregate(s source, statistics []leaf, weight *symbolic.Node) (*aggregate, error) {
	key := fmt.Sprintf("%v %v %p", s, statistics, weight)
	if a := m.aggregates[key]; a != nil {
		return a, nil
	}
	a, terms := &aggregate{source: s, statistics: statistics}, make([]*symbolic.Node, len(statistics))
	for i, statistic := range statistics {
		terms[i] = statistic.term
	}
	tables, extents, err := m.tabulateAll(terms, false)
	if err == nil && weight != nil {
		if a.weights, err = m.tabulateOwnValues(weight, false); err == nil {
			err = checkFinite(a.weights)
		}
	}
	if err != nil {
		return nil, err
	}
	for i, statistic := range statistics {
		if statistic.kind != sumStatistic {
			tables[i] = mergeTiedValues(tables[i])
		}
	}
	a.contributions = allocateTable[int32](extents)
	if err := a.chooseConvolver(listDistinctTuples(tables, extents, Index{}, a.contributions.Values), m.countMembers(s)); err != nil {
		return nil, err
	}
	a.states, m.aggregates[key] = a.convolver.listStates()[:len(statistics)], a
	return a, nil
}

func (m *Model) countMembers(s source) int {
	switch playerCount := m.Groups[s.group].Extents[PlayerAxis]; {
	case s.player != anyPlayer:
		return 1
	case s.excludesFocal:
		return playerCount - 1
	default:
		return playerCount
	}
}

// chooseConvolver sets the cheapest convolver for the distinct contributions of playerCount players.
func (a *aggregate) chooseConvolver(contributions [][]float64, playerCount int) error {
	kinds := make([]statisticKind, len(a.statistics))
	for i, statistic := range a.statistics {
		kinds[i] = statistic.kind
	}
	switch a.contributionCount = countTuples(contributions); {
	case slices.Equal(kinds, []statisticKind{maximumStatistic}):
		a.convolver = maximumConvolver{contributions[0], 1}
		return nil
	case slices.Equal(kinds, []statisticKind{maximumStatistic, tieCountStatistic}) && a.contributionCount*playerCount <= maxTransitions:
		a.convolver = maximumConvolver{contributions[0], playerCount}
		return nil
	}
	if exact := newTransitionConvolver(kinds, contributions, playerCount); exact != nil {
		a.convolver = exact
		return nil
	}
	if slices.Equal(kinds, []statisticKind{sumStatistic}) {
		if lattice := newLatticeConvolver(contributions[0], playerCount); lattice != nil {
			a.convolver, a.isApproximate = lattice, true
			return nil
		}
	}
	return ErrTooLarge
}

// mergeTiedValues returns t with the values that differ only by rounding made equal.
func mergeTiedValues(t *Table[float64]) *Table[float64] {
	levels := slices.Compact(slices.Sorted(slices.Values(t.Values)))
	merged := slices.Clone(levels)
	for i := 1; i < len(levels); i++ {
		if levels[i]-merged[i-1] <= symbolic.TieTolerance*math.Abs(levels[i]) && !isNonFinite(levels[i]) {
			merged[i] = merged[i-1]
		}
	}
	result := allocateTable[float64](t.Extents)
	for i, x := range t.Values {
		level, _ := slices.BinarySearch(levels, x)
		result.Values[i] = merged[level]
	}
	return result
}

// A measure is a vector of probabilities, with the same multiplied by expected weights. weighted is nil in an
// aggregate without weights.
type measure struct{ plain, weighted []float64 }

// An aggregateState holds the buffers with which one aggregate is computed.
type aggregateState struct {
	*aggregate
	group   *Group
	masses  []measure // by player
	initial measure
	// partials has a result for each level of the recursion, and then a spare one.
	partials []measure
	// distributions has the final probabilities by focal player, or one entry for all.
	distributions [][]float64
	isShared      bool
}

func (m *Model) newAggregateState(a *aggregate) *aggregateState {
	s := &aggregateState{aggregate: a, group: m.Groups[a.group]}
	playerCount, maxEntryCount := s.group.Extents[PlayerAxis], 0
	s.masses, s.distributions = make([]measure, playerCount), make([][]float64, playerCount)
	s.initial = s.newMeasure(a.convolver.countEntries(0))
	copy(s.initial.plain, a.convolver.newInitial())
	for count := range m.countMembers(a.source) + 1 {
		maxEntryCount = max(maxEntryCount, a.convolver.countEntries(count))
	}
	for span := 4 * m.countMembers(a.source); span > 0; span /= 2 {
		s.partials = append(s.partials, s.newMeasure(maxEntryCount))
	}
	return s
}

func (s *aggregateState) newMeasure(size int) measure {
	if s.weights == nil {
		return measure{plain: make([]float64, size)}
	}
	return measure{make([]float64, size), make([]float64, size)}
}

// getDistribution returns what computeDistributions found for a focal player.
func (s *aggregateState) getDistribution(player int) []float64 {
	if s.isShared {
		return s.distributions[0]
	}
	return s.distributions[player]
}

// computeDistributions computes the probabilities of the states in a scenario, given the source group's strategies.
func (s *aggregateState) computeDistributions(strategies Matrix, scenario int) {
	first, end := 0, s.group.Extents[PlayerAxis]
	if s.player != anyPlayer {
		first, end = s.player, s.player+1
	}
	for player := first; player < end; player++ {
		if player == first || strategies.PlayerCount > 1 {
			s.computeMasses(strategies, player, scenario)
		} else {
			s.masses[player] = measure{} // it has those of the first player
		}
	}
	switch s.isShared = !s.excludesFocal || strategies.PlayerCount == 1; {
	case !s.excludesFocal:
		s.storeDistribution(0, s.addPlayers(s.initial, 0, first, end, 0), end-first)
	case s.isShared:
		s.storeDistribution(0, s.addPlayers(s.initial, 0, 1, end, 0), end-1)
	default:
		s.excludeEachPlayer(s.initial, 0, end, 0)
	}
}

// excludeEachPlayer stores the distribution without each of the players from first to end, given the partial result
// of all those outside that range. Halving the range adds each player log n times, and not n times.
func (s *aggregateState) excludeEachPlayer(outside measure, first, end, level int) {
	outsideCount, middle := s.group.Extents[PlayerAxis]-(end-first), (first+end)/2
	if end-first == 1 {
		s.storeDistribution(first, outside, outsideCount)
		return
	}
	s.excludeEachPlayer(s.addPlayers(outside, outsideCount, middle, end, level), first, middle, level+1)
	s.excludeEachPlayer(s.addPlayers(outside, outsideCount, first, middle, level), middle, end, level+1)
}

// addPlayers extends the partial result of playerCount players by those from first to end, into partials[level].
func (s *aggregateState) addPlayers(partial measure, playerCount, first, end, level int) measure {
	spare := &s.partials[len(s.partials)-1]
	for player := first; player < end; player, playerCount = player+1, playerCount+1 {
		masses, next := s.masses[player], *spare
		if masses.plain == nil {
			masses = s.masses[0]
		}
		size, nextSize := s.convolver.countEntries(playerCount), s.convolver.countEntries(playerCount+1)
		clear(next.plain[:nextSize])
		s.convolver.addPlayer(next.plain, partial.plain[:size], masses.plain, playerCount)
		if s.weights != nil { // the product rule
			clear(next.weighted[:nextSize])
			s.convolver.addPlayer(next.weighted, partial.weighted[:size], masses.plain, playerCount)
			s.convolver.addPlayer(next.weighted, partial.plain[:size], masses.weighted, playerCount)
		}
		*spare, s.partials[level], partial = s.partials[level], next, next
	}
	return partial
}

func (s *aggregateState) storeDistribution(player int, partial measure, playerCount int) {
	entries, size := partial.plain, s.convolver.countEntries(playerCount)
	if s.weights != nil {
		entries = partial.weighted
	}
	s.distributions[player] = append(s.distributions[player][:0], entries[size-countTuples(s.states):size]...)
}

// computeMasses sets a player's probability of each contribution in a scenario.
func (s *aggregateState) computeMasses(strategies Matrix, player, scenario int) {
	if s.masses[player].plain == nil {
		s.masses[player] = s.newMeasure(s.contributionCount)
	}
	masses, extents := s.masses[player], s.group.Extents
	clear(masses.plain)
	clear(masses.weighted)
	for hidden := range extents[HiddenAxis] {
		index := Index{PlayerAxis: player, ScenarioAxis: scenario, HiddenAxis: hidden}
		probabilities := s.group.probabilities.Row(index)
		contributions, weights := s.contributions.Values[s.contributions.computeOffset(index):], []float64(nil)
		for choice := range extents[ChoiceAxis] {
			if index[ChoiceAxis] = choice; s.weights != nil {
				weights = s.weights.Row(index)
			}
			row := contributions[choice*s.contributions.strides[ChoiceAxis]:][:s.contributions.Extents[TypeAxis]]
			masses.addChoice(row, probabilities, strategies.Row(player, choice, len(probabilities)), weights)
		}
	}
}

// addChoice adds the probability of one choice in each type. contributions and weights have an entry for each
// type, or one for all. weights may be nil.
func (m measure) addChoice(contributions []int32, probabilities, strategy, weights []float64) {
	if len(contributions) == 1 && len(weights) <= 1 {
		mass := computeDot(probabilities, strategy)
		if m.plain[contributions[0]] += mass; weights != nil {
			m.weighted[contributions[0]] += float64(mass * weights[0])
		}
		return
	}
	for t, probability := range probabilities {
		contribution, mass := contributions[min(t, len(contributions)-1)], float64(probability*strategy[t])
		if m.plain[contribution] += mass; weights != nil {
			m.weighted[contribution] += float64(mass * weights[min(t, len(weights)-1)])
		}
	}
}
