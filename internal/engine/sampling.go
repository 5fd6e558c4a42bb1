package engine

import (
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/rundata"
)

// maxOrbitCount is the number of replicates whose orbits a phase portrait can tell apart.
const maxOrbitCount = 32

// openIterateWriter sets m.iterates if the run records them.
func (m *monitor) openIterateWriter() {
	if m.iterateStore == nil {
		return
	}
	span := m.batch.replicateSpan()
	m.iterates = m.iterateStore.NewWriter(span, m.batch.round/m.Iterates.Every, m.store.iterateChecksums[span.First:span.End()])
	for lane, replicate := range m.store.replicates[span.First:span.End()] {
		if replicate.Rounds > 0 {
			m.iterates.EndLane(lane, replicate.Rounds)
		}
	}
}

// playAndSample plays through lastRound, and writes the iterates on the way.
func (m *monitor) playAndSample(lastRound int) error {
	for m.iterates != nil && m.iterates.NextRound() <= lastRound {
		if err := m.batch.playThroughRound(m.iterates.NextRound()); err != nil {
			return err
		}
		strategies, err := m.batch.recording.strategies.readStrategies(m.batch.round)
		if err == nil {
			err = m.iterates.AppendSample(strategies)
		}
		if err != nil {
			return err
		}
	}
	return m.batch.playThroughRound(lastRound)
}

// hasOrbit reports whether a replicate of the batch records its orbit.
func (m *monitor) hasOrbit(t *diagnosis.Tracker) bool {
	s := m.setup
	return s.ClosePath && s.RandomStart && s.EntryCount <= maxPathEntries && m.batch.options.FirstReplicate+t.Lane < maxOrbitCount
}

// extendOrbits adds the current round to the orbits of the running replicates. An orbit begins with the start.
func (m *monitor) extendOrbits() error {
	r, round := m.batch.recording, m.batch.round
	strategies, err := r.strategies.readStrategies(round)
	for _, t := range m.running {
		if err != nil || !m.hasOrbit(t) {
			break
		}
		orbit := &t.Orbit
		if orbit.Rounds == nil {
			*orbit = rundata.Trace{Rounds: []int{0}, Values: appendLane(nil, r.starts, t.Lane)}
		}
		if orbit.Rounds[len(orbit.Rounds)-1] < round {
			orbit.Rounds, orbit.Values = append(orbit.Rounds, round), appendLane(orbit.Values, strategies, t.Lane)
		}
	}
	return err
}

// saveProfiles gives ended replicates their answers, and their starts if those are random.
func (m *monitor) saveProfiles(ended []*diagnosis.Tracker) error {
	r := m.batch.recording
	if !m.setup.KeepsProfiles() {
		return nil
	}
	profile, err := r.meters.readProfile(m.batch.round)
	if err != nil {
		return err
	}
	for _, t := range ended {
		if r.generator != nil {
			t.Profile = r.generator.SummarizeProfile(profile)
		} else if t.Profile = appendLane(make([]float64, 0, m.setup.EntryCount), profile, t.Lane); r.starts != nil {
			t.Start = appendLane(make([]float64, 0, m.setup.EntryCount), r.starts, t.Lane)
		}
	}
	return nil
}

// recoverFinishedIterates moves the iterates of the reused replicates into the store, and returns how many replicates
// must be played again because theirs are missing.
func (r *runner) recoverFinishedIterates(first, end int) (missingCount int) {
	for i := first; i < end && r.iterateStore != nil; i++ {
		if r.store.replicates[i].Rounds > 0 && !r.iterateStore.Recover(i, r.iterateStore.SampleCount(), r.store.iterateChecksums[i]) {
			r.store.discardReplicate(i)
			missingCount++
		}
	}
	return missingCount
}

// recoverCheckpointIterates reports whether the store holds the iterates that precede a batch's checkpoint.
func (r *runner) recoverCheckpointIterates(first, round int, checksums []uint32) bool {
	for lane, checksum := range checksums {
		if !r.iterateStore.Recover(first+lane, round/r.Iterates.Every, checksum) {
			return false
		}
	}
	return true
}
