// Package study runs the cells of an experiment into its output directory: in one process, in shards, or on a
// cluster.
package study

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/plotdata"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/solve"
)

// Study is a validated experiment. Without a sweep it has one cell.
type Study struct {
	*spec.Study
	Job     results.Job
	Threads int
	Program external.Program
	// ProgramError is the first failure of the program that interrupted a cell.
	ProgramError error
	// OutputDir and Archive must be set before any cell is run.
	OutputDir *results.OutputDir
	Archive   *archive.Archive
	Progress  func(settle.Progress)

	singleCell      *cell // nil if there is a sweep
	replicateCount  int   // of a typical cell
	recordsIterates bool  // in a typical cell of a sweep

	format1Learners map[string]string // see [readFormat1Learners]

	mutex         sync.Mutex
	cellProgress  map[int]float64 // completed fraction, by index of each running cell
	finishedCount int
	iteratePaths  []string // the temporary files of all cells so far
}

// prepareStudy validates parsed, and builds its job. A thread count of 0 means every core.
func prepareStudy(ctx context.Context, parsed *spec.Study, threads int) (s *Study, err error) {
	s = &Study{Study: parsed, Threads: cmp.Or(threads, runtime.GOMAXPROCS(0)), cellProgress: map[int]float64{}}
	if len(s.Grid) > 0 {
		typical, record, err := s.Validate(ctx)
		if err != nil {
			return nil, err
		}
		s.Job, s.replicateCount = NewJob("run", record), typical.Replicates
		s.recordsIterates = typical.Iterates.Every > 0
		return s, nil
	}
	doc, err := s.ReadWithoutSweep()
	if err == nil {
		s.singleCell, err = readCell(ctx, doc)
	}
	if err != nil {
		return nil, err
	}
	s.Job, s.replicateCount = NewJob("run", doc), s.singleCell.Replicates
	return s, nil
}

// A cell is an experiment that is ready to run.
type cell struct {
	settle.Experiment
	doc *spec.Document
}

func readCell(ctx context.Context, doc *spec.Document) (*cell, error) {
	e, err := doc.ReadExperiment(ctx)
	if err == nil {
		e, err = e.WithDefaults()
	}
	// An interrupted search for the learner or the equilibrium may have returned a different result.
	return &cell{e, doc}, cmp.Or(doc.LocateError(err), ctx.Err())
}

// checkProgramIsUsed returns an error if program is set and the cell would not use it.
func (c *cell) checkProgramIsUsed(program external.Program) error {
	if program.IsSet() && !c.NeedsExternalProgram() {
		return game.NewInputError("", "the experiment has no use for a program; set game.type or learner to external")
	}
	return nil
}

// A worker runs cells sequentially.
type worker struct {
	*Study
	reader    *spec.CellReader
	threads   int
	cellCount int // over all workers
}

func (w worker) openCell(ctx context.Context, index int) (c *cell, err error) {
	if c = w.singleCell; c != nil {
		c.Archive = w.findCellShelf(index, c.doc, true)
	} else if c, err = w.readSweepCell(ctx, index); err != nil {
		return nil, err
	}
	const maxPortraitCells = 9 // the panels of one figure
	c.ClosePath = w.singleCell != nil || c.RandomStart && w.Grid.CellCount() <= maxPortraitCells
	c.Threads, c.Program = w.threads, w.Program
	c.Progress = func(progress settle.Progress) { w.reportProgress(index, progress) }
	return c, nil
}

func (w worker) runCell(ctx context.Context, index int) (*results.Run, error) {
	c, err := w.openCell(ctx, index)
	if err != nil {
		return nil, err
	}
	if c.Iterates.Every > 0 {
		c.Iterates.Path = w.reserveIteratesPath()
	}
	result, err := settle.Run(ctx, c.Experiment)
	if err != nil {
		return nil, c.doc.LocateError(err)
	}
	if c.ClosePath {
		result.Tables = append(result.Tables, plotdata.BuildRunTables(c.Experiment, result)...)
	}
	w.mutex.Lock()
	w.ProgramError = cmp.Or(w.ProgramError, result.ProgramError)
	w.mutex.Unlock()
	run := results.NewRun(w.Name, c.doc.LearnerChoice, c.Experiment, result)
	if w.singleCell != nil { // a sweep lists its notices once, not per cell
		run.Notices = append(c.doc.Notices(), c.doc.ReviewOutcome(ctx, solve.Equilibrium{Profile: result.Profile, Gap: result.Gap}, true, w.threads)...)
		addRandomPayoffs(run, c)
	}
	run.SetEfficiency(c.doc.MeasureRunEfficiency(ctx, result, w.threads, w.singleCell == nil))
	return run, nil
}

// reportProgress merges the progress of cell index into that of the study, and calls Progress.
func (w worker) reportProgress(index int, progress settle.Progress) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cellProgress[index], progress.Done = progress.Done, float64(w.finishedCount)
	for _, fraction := range w.cellProgress {
		progress.Done += fraction
	}
	if progress.Done /= float64(w.cellCount); w.Progress != nil {
		w.Progress(progress)
	}
}

func (w worker) markCellFinished(index, rounds int, gap float64) {
	w.reportProgress(index, settle.Progress{Done: 1, Round: rounds, Gap: gap})
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.cellProgress, index)
	w.finishedCount++
}

// RunSingleExperiment runs an experiment that has no sweep.
func (s *Study) RunSingleExperiment(ctx context.Context) (*results.Run, error) {
	if err := s.singleCell.checkProgramIsUsed(s.Program); err != nil {
		return nil, err
	}
	return worker{s, nil, s.Threads, 1}.runCell(ctx, 0)
}

// RunSweep runs every cell, and passes the results to consume in order. Cancelling ctx stops it without an error.
func (s *Study) RunSweep(ctx context.Context, consume func(*results.Cell) error) error {
	return runInOrder(ctx, s, s.Grid.CellCount(), func(ctx context.Context, w worker, index int) (*results.Cell, error) {
		run, err := w.runCell(ctx, index)
		if err != nil {
			return nil, s.WrapCellError(index, err)
		}
		w.markCellFinished(index, run.Rounds, float64(run.Metrics[game.GapMetric].Median))
		return results.NewCell(s.Grid, index, run), nil
	}, consume)
}
