package certify

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
)

// UpdateMeter replaces the gaps that a meter has just measured by those of a search that is brief
// enough to repeat throughout a run. It finds less than [Search.Run] where a reward has several peaks.
func (s *Search) UpdateMeter(ctx context.Context, round int, m *Meter) error {
	replicates := game.SelectAllLanes(s.batch).Lanes
	err := s.prepareRun(round, replicates)
	for i := 0; i < len(s.groups) && err == nil; i++ {
		err = s.groups[i].runShortSearch(context.WithoutCancel(ctx), round)
	}
	violation := slices.Index(m.Names, game.ViolationMetric)
	for _, replicate := range replicates {
		if violation < 0 || m.buffers[violation][replicate] == 0 { // which a search does not count
			m.buffers[0][replicate] = s.Result(replicate).Gap.Value
		}
	}
	return err
}

// runShortSearch tries moves of a few lengths and then, unless each evaluation is a costly mean of samples,
// the thresholds near the actual action and a short ascent.
func (c *bestResponseSearch) runShortSearch(ctx context.Context, round int) error {
	const lengthCount, lengthFactor, maxSteps = 4, 0.25, 20
	c.ctx, c.round = ctx, round
	if c.runPrograms(c.evaluation, c.initialise); c.isLinear() || c.isTooLarge {
		return c.err
	}
	for i := range 2 * lengthCount {
		c.sampleParameters.Fill(float64(i), float64(i%2), math.Pow(lengthFactor, float64(i/2)))
		c.runPrograms(c.moveToSample, c.evaluation, c.keepBestSample)
	}
	if c.sampleCount == 1 {
		c.scanThresholds(c.moveToActual)
	}
	if c.sampleCount == 1 || c.isConcave() {
		c.runPrograms(c.moveToBest)
		c.maximizeReward(maxSteps)
	}
	return c.err
}
