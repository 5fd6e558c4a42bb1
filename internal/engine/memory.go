package engine

import (
	"cmp"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/internal/numeric/schedule"
)

// checkMemory refuses a run that would exceed the available memory as it is played. The buffers of the
// recorded programs are allocated already, and need no estimate.
func checkMemory(r *recording) error {
	const valueBytes, appendOverhead = 8, 2 // a slice that grows by appending may be half empty
	const replicateBytes, groupBytes, playerBytes = 400, 150, 64
	s := r.state
	rounds := float64(cmp.Or(s.Rounds, setup.DefaultRounds))
	traceBytes := schedule.EstimateTraceRows(rounds) * float64(len(r.meters.main.Names)) * valueBytes * appendOverhead
	recordBytes := float64(s.ReplicateCount-s.Options.FirstReplicate) * (replicateBytes + groupBytes*float64(len(s.Groups)) + traceBytes)
	if s.KeepsProfiles() {
		recordBytes += float64(s.ReplicateCount-s.Options.FirstReplicate) * float64(s.EntryCount) * valueBytes * float64(1+min(len(r.starts), 1))
	}
	answerBytes := float64(s.PlayerCount*playerBytes + s.EntryCount*valueBytes*appendOverhead)

	minDelay, maxDelay := s.Feedback.Delay.Mean.Range()
	delayedBytes := min((minDelay+maxDelay)/2, rounds) * float64(s.Options.Replicates*r.delayedValueCount) * valueBytes
	if s.Feedback.Delay.IsRandom() {
		delayedBytes *= 2 * appendOverhead // the queues are copied as they grow
	}

	switch err := memory.CheckAvailable(recordBytes + answerBytes + delayedBytes); {
	case err == nil:
		return nil
	case delayedBytes > max(recordBytes, answerBytes):
		return game.NewInputError("feedback.delay", "with the feedback that is on its way, the run %w; shorten the delay, or use fewer players", err)
	case recordBytes > answerBytes:
		return game.NewInputError("replicates", "with the traces of %d replicates, the run %w; play fewer", s.ReplicateCount, err)
	default:
		return game.NewInputError("game", "with %d players who choose %d numbers, the run %w", s.PlayerCount, s.EntryCount, err)
	}
}
