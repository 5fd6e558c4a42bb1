package setup

// CountExactRounds returns how many of the first rounds all count towards payoffs and regret. Later
// rounds are sampled.
func (s *Setup) CountExactRounds() int {
	const (
		minExactRounds = 16
		// A run of up to shortRunRounds is counted in full, unless the game has more than maxEntries or
		// its counterfactuals cost highCost rounds or more.
		shortRunRounds = 1000
		maxEntries     = 10_000
		highCost       = 200
	)
	switch {
	case s.RecordExact || s.AnyGroupObservesActions(): // an observer's model costs far more than the counting
		return MaxRounds
	case s.Traits.Continuing: // only the rewards are summed
		return MaxRounds
	case s.Traits.Finite:
		if rounds := s.countAffordableRounds(); s.Rounds <= rounds || s.Until > 0 {
			return max(rounds, minExactRounds)
		}
	case s.EntryCount <= maxEntries && s.Traits.CounterfactualCost < highCost && (s.Rounds <= shortRunRounds || s.Until > 0):
		return shortRunRounds
	}
	return minExactRounds
}

// CountsSwapRegret reports whether a finite game is small enough for its swap regret to be measured.
func (s *Setup) CountsSwapRegret() bool {
	const maxPairsInCache, maxPairsInMemory = 1 << 18, 1 << 22
	pairCount := s.countSwapPairs()
	return pairCount <= maxPairsInCache || s.RecordExact && pairCount <= maxPairsInMemory
}

// countSwapPairs counts the ways for one player to swap one choice for another. Swap regret holds a
// number for each, and adds to it in each counted round.
func (s *Setup) countSwapPairs() int {
	pairCount := 0
	for _, g := range s.Groups {
		pairCount += g.Players * g.ComponentCount() * g.ComponentCount()
	}
	return pairCount
}

// countAffordableRounds returns how many rounds of a finite game it costs little to count one by one.
// Rounds with sampled choices are so fast that the same counting would slow them far more.
func (s *Setup) countAffordableRounds() int {
	const mixedBudget, sampledBudget = 1 << 24, 1 << 20 // additions to swap pairs
	if s.SamplesChoices() {
		return sampledBudget / s.countSwapPairs()
	}
	return mixedBudget / s.countSwapPairs()
}
