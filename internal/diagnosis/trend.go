package diagnosis

import (
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
)

// ComputeTrend classifies a replicate's gap history, by the test that suits the run's noise.
func ComputeTrend(s *setup.Setup, history certify.GapHistory) certify.Trend {
	if history = SelectSinceChange(s, history); s.Traits.Simulated {
		return history.ComputeSearchedTrend(s.Until)
	}
	if classifyNoise(s) == certify.AveragedNoise {
		return history.ComputeNoisyTrend(s.Until)
	}
	return history.ComputeTrend(s.Until)
}

// SelectSinceChange returns the samples since the game's latest change, with rounds that count from it.
func SelectSinceChange(s *setup.Setup, history certify.GapHistory) certify.GapHistory {
	for _, change := range slices.Backward(s.ChangeRounds()) {
		if first := slices.IndexFunc(history, func(sample certify.GapSample) bool { return sample.Round >= change }); first >= 0 {
			recent := slices.Clone(history[first:])
			for i := range recent {
				recent[i].Round -= change - 1
			}
			return recent
		}
	}
	return history
}

// classifyNoise returns what the learners do with the noise in their feedback.
func classifyNoise(s *setup.Setup) certify.NoiseModel {
	switch step := s.StepSchedule(); {
	case !s.IsNoisy():
		return certify.NoNoise
	case !step.IsSet() || step.Decay > 0 && step.Decay <= 1:
		return certify.AveragedNoise
	}
	return certify.PersistentNoise
}

// isProvedAttracting reports whether a proof shows that gradient play with a small step does not cycle.
func isProvedAttracting(s *setup.Setup) bool {
	if s.Traits.Finite || s.PlayerCount > 1 && s.IsPropertyProved(game.PossibleSharedKink) {
		return false
	}
	return s.PlayerCount == 1 || s.IsPropertyProved(game.StronglyMonotone) || s.IsPropertyProved(game.RescaledMonotone) || s.IsPropertyProved(game.Potential)
}
