package settle

import (
	"cmp"
	"context"
	"time"

	"example.com/settle.git/archive"
	"example.com/settle.git/certify"
	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/learn/bytype"
	"example.com/settle.git/rundata"
)

// Run plays an experiment. An error that the experiment's author can fix is a [game.InputError].
//
// If the context ends, Run returns what has been played so far, with the status
// [certify.Interrupted] and no error. So it does if the user's program fails after its first reply.
func Run(ctx context.Context, e Experiment) (*Result, error) {
	startTime := time.Now()
	e, err := e.WithDefaults()
	if err != nil {
		return nil, err
	}
	run, err := e.playReplicateSpan(ctx, archive.Span{Count: e.Replicates}, false)
	if err != nil {
		return nil, err
	}
	result := run.buildResult()
	result.Seconds = time.Since(startTime).Seconds()
	return result, nil
}

// RunPart plays some of an experiment's replicates into its archive, where [Run] will find them.
func RunPart(ctx context.Context, e Experiment, part archive.Span) error {
	e, err := e.WithDefaults()
	switch {
	case err != nil:
		return err
	case e.Archive == nil:
		return game.NewInputError("", "part of an experiment can be played only into an archive")
	case part.First < 0 || part.Count < 0 || part.End() > e.Replicates:
		return game.NewInputError("replicates", "there are %d, and replicates %d to %d were asked for", e.Replicates, part.First, part.End()-1)
	}
	run, err := e.playReplicateSpan(ctx, part, true)
	if err == nil && run.programError != nil {
		return run.programError
	}
	return cmp.Or(err, ctx.Err())
}

// endedRun is what the engine has played.
type endedRun struct {
	setup  *setup.Setup
	output *engine.Output
	// programError is set if the user's program failed after its first reply, which interrupts the run.
	programError *external.ProgramError
}

// playReplicateSpan plays the requested replicates, with the user's program running if the experiment needs it.
func (e Experiment) playReplicateSpan(ctx context.Context, requested archive.Span, isPart bool) (run endedRun, err error) {
	needsProgram := e.NeedsExternalProgram()
	if needsProgram {
		if err := e.checkExternalProgram(); err != nil {
			return run, err
		}
		var session *external.Session
		if ctx, session, err = e.Program.Start(ctx); err != nil {
			return run, err
		}
		defer func() {
			if failure := session.Close(); failure != nil && failure.HasReplied {
				run.programError = failure
			} else if failure != nil {
				err = failure
			}
		}()
		e = e.bindExternalSession(session)
	}
	run.setup = setup.New(setup.Settings{
		Game: e.Game, Feedback: e.Feedback, Rules: e.Learners, Start: e.Start, RandomStart: e.RandomStart, Reference: e.Reference,
		Rounds: e.Rounds, Until: e.Until, StableRounds: e.StableRounds, ReplicateCount: e.Replicates, Seed: e.Seed,
		Alternates: e.Updates == Alternating, RecordExact: e.RecordExact, ClosePath: e.ClosePath, NewPriceRule: newPriceRule, WrapByType: bytype.Wrap,
	})
	options := engine.Options{
		Threads: e.Threads, Archive: e.Archive, IsPart: isPart, PollsEveryRound: needsProgram,
		SkipsSavingResults: needsProgram && !isPart, // the archive could not tell if the user's program changed
		Iterates:           rundata.Iterates{Every: e.Iterates.Every, Shape: e.IterateShape(), Path: e.Iterates.Path},
	}
	if e.Progress != nil {
		options.Progress = func(progress engine.Progress) { e.Progress(Progress(progress)) }
	}
	run.output, err = engine.Run(ctx, run.setup, options, requested)
	return run, err
}

func (run endedRun) buildResult() *Result {
	out := run.output
	replicates := out.Replicates[:engine.CountStartedReplicates(out.Replicates)]
	diagnosed := diagnosis.Run{Setup: run.setup, MetricNames: out.Metrics, Replicates: replicates, Equilibrium: out.Reached}
	if run.setup.Traits.Finite {
		diagnosed.FirstAdvisor, diagnosed.LastAdvisor = finite.PolicyAdvisor{}, finite.EquilibriumAdvisor{}
	}
	summary := diagnosed.Summarize()
	result := &Result{
		Status: summary.Status, Reason: summary.Reason, Advice: summary.Advice, Rounds: summary.Rounds, PayoffStats: summary.PayoffStats,
		Profile: out.Profile, ProfileIs: out.ProfileIs, Gap: out.Gap, Prices: out.Prices, Path: out.Path, Tables: rundata.AverageTables(out.Tables, replicates),
		Reached: out.Reached, Metrics: out.Metrics, Replicates: replicates, Reused: out.ReusedCount, ReusedFrom: out.ReusedFrom,
		Iterates: out.Iterates, Clusters: diagnosed.FindClusters(out.Widths),
	}
	result.ClusterStatement = diagnosis.DescribeClusters(result.Clusters)
	if failure := run.programError; failure != nil {
		result.Status, result.Reason, result.Advice, result.ProgramError = certify.Interrupted, failure.Message, "", failure
	}
	return result
}
