package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/internal/study"
)

func newRunCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "run INPUT [flags] [-- PROGRAM ARGS...]",
		Short: "Let the players learn, and say where they end up",
		Long: "Let the players learn, and say where they end up.\n\n" + inputHelp +
			" Ctrl-C keeps the results so far, and the same\ncommand with the same --out resumes from there.",
		Example: `  settle run cournot
  settle run cournot --loss 0.5 --replicates 100 --out lossy
  settle run market.yaml --set game.params.N=1000 --until 1e-8
  settle run cournot --set 'sweep={feedback.loss: [0, 0.9], learner: [ogd, rogd]}'`,
		Args: requireArguments(inputArgument),
	}
	in := addInputFlags(command)
	outputPath, threads := in.addRunFlags()
	distribution, program := addDistributionFlags(command), addProgramFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := study.Open(command.Context(), args[0], in.overrides, *threads, *outputPath)
		if err != nil {
			return err
		}
		distribution.slurm.Threads, s.Program = *threads, *program
		return c.runStudy(command.Context(), s, *outputPath, distribution)
	}
	return command
}

func (c *console) runStudy(ctx context.Context, s *study.Study, outputPath string, distribution *distributionFlags) error {
	if err := report.CheckFigures(s.Figures.List, s.Grid); err != nil {
		return err
	}
	outputDir, err := results.ClaimOutputDir(outputPath, s.Job)
	if err != nil {
		return err
	}
	if distribution.shard == nil { // a shard must not release the directory that other shards share
		defer outputDir.Release()
		c.watchdog.releaseOnExit(outputDir)
		if err := s.CheckIterateSpace(ctx, outputDir); err != nil {
			return err
		}
	}
	s.OutputDir = outputDir
	defer s.DiscardUnsavedIterates()
	if s.Program.IsSet() { // the program must be shut down, and its run cannot be resumed
		c.watchdog.disarm()
	}
	if distribution.onSlurm {
		distribution.slurm.Log = func(message string) { fmt.Fprintln(c.stderr, message) }
		if err := c.watchdog.runWhileSuspended(func() error { return distribution.slurm.Run(ctx, s, outputDir) }); err != nil {
			return err
		}
	}
	if s.Archive, err = archive.Open(outputDir.WorkPath()); err != nil {
		return err
	}
	defer s.Archive.Close()
	progress := newProgressLine()
	defer progress.clear()
	s.Progress = func(current settle.Progress) {
		if current.UnsavedDuration > maxUnsavedDuration && distribution.shard == nil { // a shard writes no results
			c.watchdog.disarm()
		}
		progress.update(current)
	}
	switch {
	case distribution.shard != nil:
		err := s.RunShard(ctx, *distribution.shard)
		if progress.clear(); err != nil {
			return err
		}
		return c.printShardSummary(outputDir, *distribution.shard)
	case len(s.Grid) > 0:
		return c.runSweep(ctx, s, outputDir, progress)
	}
	run, err := s.RunSingleExperiment(ctx)
	if progress.clear(); err != nil {
		return err
	}
	if err := c.saveAndPrintOutcome(outputDir, run, s.Figures); err != nil {
		return err
	}
	return cmp.Or(s.ProgramError, getStatusError(run.Status, run.Until > 0))
}

func (c *console) runSweep(ctx context.Context, s *study.Study, outputDir *results.OutputDir, progress *progressLine) error {
	startTime := time.Now()
	digest, err := report.NewStudyDigest(results.NewStudy(s.Name, s.Grid), s.Figures.List)
	if err != nil {
		return err
	}
	digest.Notices = s.Notices
	files, err := outputDir.BeginStudy(digest.Study)
	defer files.Discard()
	if err != nil {
		return err
	}
	err = s.RunSweep(ctx, func(cell *results.Cell) error {
		err := files.AddCell(cell)
		digest.AddCell(cell)
		return err
	})
	if progress.clear(); err != nil {
		return err
	} else if digest.CountPlayedCells() == 0 {
		return ctx.Err()
	}
	c.watchdog.disarm()
	if err := files.Save(time.Since(startTime).Seconds()); err != nil {
		return fmt.Errorf("the results were not saved, and the same command resumes from the stored work: %w", err)
	}
	if err := errors.Join(saveReport(outputDir, digest, s.Figures), c.printOutcome(outputDir, digest)); err != nil {
		return err
	}
	return cmp.Or(s.ProgramError, getStatusError(digest.Status, digest.MissedTarget))
}
