package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine/iterates"
	"example.com/settle.git/internal/numeric/schedule"
	"example.com/settle.git/tape"
)

// optionalGapRatio is the multiple of Until above which a replicate skips optional measurements.
const optionalGapRatio = 10

// monitor plays a batch from one scheduled measurement to the next, and keeps its replicates' records.
type monitor struct {
	*runner
	batch *batchRunner
	// running lists the replicates that have not ended. The others stay in the batch, and are ignored.
	running  []*diagnosis.Tracker
	iterates *iterates.Writer // nil unless the run records them
}

// newBatchMonitor takes each lane's gap history from histories if the batch was resumed.
func newBatchMonitor(r *runner, batch *batchRunner, histories []certify.GapHistory) *monitor {
	const historyCapacity = 96
	m := &monitor{runner: r, batch: batch}
	for lane := range batch.options.Replicates {
		t := &diagnosis.Tracker{Replicate: &r.store.replicates[batch.options.FirstReplicate+lane], Lane: lane, History: make(certify.GapHistory, 0, historyCapacity)}
		if t.Trace.Rounds == nil && r.setup.Rounds > 0 && r.setup.Until == 0 {
			rowCount := int(schedule.EstimateTraceRows(float64(r.setup.Rounds)))
			t.Trace.Rounds, t.Trace.Values = make([]int, 0, rowCount), make([]float64, 0, rowCount*len(batch.recording.meters.metricNames()))
		}
		if batch.round > 0 {
			t.History = histories[lane]
		}
		if t.Rounds == 0 {
			m.running = append(m.running, t)
		}
	}
	m.openIterateWriter()
	return m
}

// playToEnd plays until every replicate has ended, or ctx has.
func (m *monitor) playToEnd(ctx context.Context) error {
	batch, checkpoints := m.batch, newCheckpointWriter(m.Archive, m.store, m.iterates)
	measurements := schedule.New(m.setup.RoundLimit(), m.setup.Until > 0)
	measurements.SetMinSpacing(m.setup.ComputeMeasurementSpacing())
	for measurements.Next() < batch.round {
		measurements.Advance()
	}
	roundsPerPoll, maxRoundsPerPoll := 1, m.computeMaxRoundsPerPoll()
	for gap := math.NaN(); len(m.running) > 0; {
		previousRound, pathRound, startTime := batch.round, 0, time.Now()
		hasPath, hasOrbits := m.running[0].Lane == 0 && hasDensePath(batch.recording.state), m.hasOrbit(m.running[0])
		if hasPath || hasOrbits {
			pathRound = findNextPathRound(batch.round)
		}
		m.selectLanes(m.running)
		if err := m.playAndSample(min(measurements.Next(), m.findFirstStableRound(), cmp.Or(pathRound, batch.round+roundsPerPoll))); err != nil {
			return err
		}
		roundsPerPoll = min(countRoundsPerPoll(batch.round-previousRound, time.Since(startTime)), maxRoundsPerPoll)
		if err := m.checkFinite(ctx); err != nil {
			return err
		}
		if err := m.extendPaths(hasPath && pathRound > 0, hasOrbits && (pathRound > 0 || batch.round == measurements.Next())); err != nil {
			return err
		}
		isInterrupted := ctx.Err() != nil
		if err := checkpoints.writeIfDue(batch, m.running, isInterrupted); err != nil {
			return err
		}
		if isScheduled := batch.round == measurements.Next(); isInterrupted || isScheduled || batch.round >= m.findFirstStableRound() {
			if err := m.measureReplicates(ctx, m.listDueReplicates(measurements, isInterrupted), measurements.IsTraced(), isInterrupted); err != nil {
				return err
			}
			gap, checkpoints.isInconsistent = m.running[0].LatestGap(), ctx.Err() != nil
			m.running = slices.DeleteFunc(m.running, func(t *diagnosis.Tracker) bool { return t.Rounds > 0 })
			if isScheduled {
				measurements.Advance()
			}
		}
		m.progress.report(float64((batch.round-previousRound)*batch.options.Replicates), batch.round, gap)
	}
	if m.iterates != nil {
		return m.iterates.Close()
	}
	return nil
}

// listDueReplicates returns the running replicates that are measured after the current round.
func (m *monitor) listDueReplicates(measurements *schedule.Schedule, isInterrupted bool) []*diagnosis.Tracker {
	isScheduled := m.batch.round == measurements.Next()
	if isInterrupted || isScheduled && !measurements.IsOptional() {
		return m.running
	}
	return slices.DeleteFunc(slices.Clone(m.running), func(t *diagnosis.Tracker) bool {
		return !m.isStable(t) && (!isScheduled || t.LatestGap() > optionalGapRatio*m.setup.Until)
	})
}

// extendPaths adds the current round to the first replicate's path, to the orbits, or to both.
func (m *monitor) extendPaths(extendsPath, extendsOrbits bool) (err error) {
	if extendsPath {
		err = updateFirstReplicateAnswer(&m.store.answer, m.batch.recording, m.batch.round, false)
	}
	if extendsOrbits && err == nil {
		err = m.extendOrbits()
	}
	return err
}

// computeMaxRoundsPerPoll limits the rounds between two polls of the context. Polling keeps the run
// responsive, and does not change its result.
func (m *monitor) computeMaxRoundsPerPoll() int {
	const entriesPerPoll, minEntriesPerRound = 1 << 22, 256
	if m.setup.SimulatesEpisodes() || m.PollsEveryRound {
		return 1
	} else if m.setup.Traits.Continuing { // a period need not read the entries
		return entriesPerPoll
	}
	return max(entriesPerPoll/max(m.setup.EntryCount*m.batch.options.Replicates, minEntriesPerRound), 1)
}

// countRoundsPerPoll returns how many rounds to play before the context is polled again, given that
// roundCount rounds took elapsed.
func countRoundsPerPoll(roundCount int, elapsed time.Duration) int {
	const pollInterval = 50 * time.Millisecond // small beside the second in which a signal must take effect
	return max(int(float64(roundCount)*float64(pollInterval)/float64(max(elapsed, time.Microsecond))), 1)
}

// checkFinite returns the cause if a watched value of some running replicate is not finite.
func (m *monitor) checkFinite(ctx context.Context) error {
	for _, t := range m.running {
		if !m.batch.recording.detector.isFinite(t.Lane) {
			return m.diagnoseNonFiniteLane(ctx, t.Lane)
		}
	}
	return nil
}

func (m *monitor) diagnoseNonFiniteLane(ctx context.Context, lane int) error {
	options := tape.Options{Seed: m.setup.Seed, FirstReplicate: m.batch.options.FirstReplicate + lane, Replicates: 1, Threads: m.Threads}
	return diagnoseNonFinite(ctx, m.setup, options, m.batch.round)
}

// measureReplicates measures the due replicates, and completes the records of those that end.
func (m *monitor) measureReplicates(ctx context.Context, due []*diagnosis.Tracker, isTraced, isInterrupted bool) error {
	if len(due) == 0 {
		return nil
	}
	r, round := m.batch.recording, m.batch.round
	m.selectLanes(due)
	r.state.MayTraceMeasurement = isTraced || isInterrupted || m.setup.Until > 0 || m.setup.Rounds == 0 || round == m.setup.Rounds
	if err := r.meters.measureRound(round); err != nil {
		return err
	}
	if err := r.assessor.UpdateGapsAcrossJumps(ctx, round); err != nil {
		return err
	}
	var values []float64
	var ended []*diagnosis.Tracker
	for _, t := range due {
		values = r.meters.main.AppendMetrics(values[:0], t.Lane)
		metrics, position := values[:len(values)-1], values[len(values)-1]
		if stop := r.state.EarlyStop; stop != nil && math.IsInf(metrics[0], 1) {
			strategies, err := r.meters.readProfile(round)
			if err != nil {
				return err
			}
			t.Failure = stop.DescribeFailure(tape.CopyRows(strategies, t.Lane))
		} else if !tape.IsFinite(metrics[0] + position) {
			return m.diagnoseNonFiniteLane(ctx, t.Lane)
		}
		t.History = append(t.History, certify.GapSample{Round: round, Gap: m.includeViolation(metrics), Position: position})
		hasEnded := isInterrupted || t.Failure != "" || m.isStable(t) || shouldStop(m.setup, t.History)
		if isTraced || hasEnded {
			t.Trace.Rounds, t.Trace.Values = append(t.Trace.Rounds, r.state.FindLastRound(t.Lane, round)), append(t.Trace.Values, metrics...)
		}
		if hasEnded {
			ended = append(ended, t)
		}
	}
	if r.state.HasFirstReplicate() && due[0].Lane == 0 {
		if err := updateFirstReplicateAnswer(&m.store.answer, r, round, slices.Contains(ended, due[0])); err != nil {
			return err
		}
	}
	if ended == nil {
		return nil
	}
	return m.completeReplicates(ctx, ended, isInterrupted)
}

// includeViolation returns the gap in metrics, or the weighted violation if the gap ignores that and is less.
func (m *monitor) includeViolation(metrics []float64) float64 {
	weight := m.setup.Traits.ViolationWeight
	if weight == 0 {
		return metrics[0]
	}
	return max(metrics[0], weight*metrics[slices.Index(m.batch.recording.meters.main.Names, game.ViolationMetric)])
}

// completeReplicates gives ended replicates their payoffs, regrets and status.
func (m *monitor) completeReplicates(ctx context.Context, ended []*diagnosis.Tracker, isInterrupted bool) error {
	r, round := m.batch.recording, m.batch.round
	if err := cmp.Or(m.saveProfiles(ended), r.regret.updateRegrets(round)); err != nil {
		return err
	}
	for _, t := range ended {
		if t.Rounds = r.state.FindLastRound(t.Lane, round); m.iterates != nil {
			m.iterates.EndLane(t.Lane, t.Rounds)
		}
		t.PayoffStats, t.Trend = r.regret.computePayoffStats(t.Lane, t.Rounds), diagnosis.ComputeTrend(m.setup, t.History)
		if t.Failure != "" {
			t.Trend = certify.Trend{Status: certify.Diverged}
		} else if isInterrupted && !m.isStable(t) && !shouldStop(m.setup, t.History) {
			t.Trend.Status = certify.Interrupted
		}
		if r.state.HasFirstReplicate() && t.Lane == 0 {
			t.AnswerGap = &m.store.answer.Gap
		}
	}
	if err := r.assessor.AssessReplicates(ctx, round, ended); err != nil {
		return err
	}
	for _, t := range ended {
		m.markIfStable(t)
		for _, s := range r.stages {
			s.AdjustReplicateResult(t.Replicate, t.Lane, r.meters.metricNames())
		}
	}
	return updateMeanCells(r, round, ended)
}
