package engine

import (
	"example.com/settle.git/archive"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/tape"
)

// batchRunner plays the rounds of one batch of replicates.
type batchRunner struct {
	setup   *setup.Setup
	options tape.Options
	// isDiagnosticReplay says that it replays a failure, to locate a value that is not finite.
	isDiagnosticReplay bool
	delayBuffers       delayBuffers
	round              int // the last one played

	// These are replaced when the action sets grow.
	tape      *tape.Batch
	recording *recording
}

func newBatchRunner(s *setup.Setup, options tape.Options, isDiagnosticReplay bool) (*batchRunner, error) {
	b := &batchRunner{
		setup: s, options: options, isDiagnosticReplay: isDiagnosticReplay,
		delayBuffers: newDelayBuffers(s), tape: tape.NewBatch(options),
	}
	arena, err := s.Game.Open(b.tape)
	if err == nil {
		err = b.recordArena(arena)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *batchRunner) recordArena(arena game.Arena) (err error) {
	state := &stage.State{Setup: b.setup, Options: b.options, Batch: b.tape, Arena: arena, Capabilities: game.ResolveCapabilities(arena)}
	if skipper := state.Capabilities.LaneSkipper; skipper != nil {
		state.Selection = skipper.LaneSelection()
	}
	b.recording, err = recordBatchPrograms(state, b.delayBuffers, b.isDiagnosticReplay)
	return err
}

func (b *batchRunner) close() { b.tape.Close() }

func (b *batchRunner) replicateSpan() archive.Span {
	return archive.Span{First: b.options.FirstReplicate, Count: b.options.Replicates}
}

// playThroughRound plays up to and including lastRound.
func (b *batchRunner) playThroughRound(lastRound int) error {
	for b.round < lastRound {
		end, generationRound := lastRound, 0
		if generator := b.recording.generator; generator != nil {
			generationRound = generator.NextGenerationRound(b.round)
			end = min(end, generationRound)
		}
		if err := b.playRoundSegment(end); err != nil {
			return err
		}
		if b.round == generationRound {
			if err := b.generateColumns(); err != nil {
				return err
			}
		}
	}
	return nil
}

// playRoundSegment plays consecutive rounds that have the same weight in the regret, up to end at most.
func (b *batchRunner) playRoundSegment(end int) error {
	r, first := b.recording, b.round+1
	program := r.uncountedRound
	last, weight := r.regret.beginSegment(first)
	if weight > 0 || b.isDiagnosticReplay {
		program = r.countedRound
	}
	if b.round = min(last, end); !b.isDiagnosticReplay && r.state.PlayRounds != nil {
		if isPlayed, err := r.state.PlayRounds(first, b.round-first+1); isPlayed {
			return err
		}
	}
	if r.backlog == nil {
		return program.Run(first, b.round-first+1)
	}
	b.round = first
	if err := program.Run(first, 1); err != nil {
		return err
	}
	for b.delayBuffers.hasPending() {
		if err := r.backlog.Run(first, 1); err != nil {
			return err
		}
	}
	return nil
}

// generateColumns lets the arena change the players' choices, and records the batch anew if their sets grow.
func (b *batchRunner) generateColumns() error {
	strategies, err := b.recording.meters.readProfile(b.round)
	if err != nil || !b.recording.generator.GenerateColumns(b.round, b.setup.Feedback.Delay.MaxRounds(), strategies) {
		return err
	}
	previous, err := b.reopenArena()
	if err == nil {
		b.tape.CopyStateFrom(previous)
	}
	previous.Close()
	memory.ReleaseGarbage()
	return err
}

// reopenArena records the batch on a new tape, and returns the previous one for the caller to close.
func (b *batchRunner) reopenArena() (previous *tape.Batch, err error) {
	generator := b.recording.generator
	previous, b.tape, b.recording = b.tape, tape.NewBatch(b.options), nil
	memory.ReleaseGarbage() // the previous programs
	return previous, b.recordArena(generator.ReopenOnBatch(b.tape))
}
