package study

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/parallel"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/plotdata"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

// AnalyzeWithProgram calls analyze, during which doc.Game can be evaluated at any profile. If program is set, it supplies
// the rewards.
func AnalyzeWithProgram(ctx context.Context, doc *spec.Document, program external.Program, analyze func(context.Context) error) error {
	original, isExternal := doc.Game.(external.Game)
	switch _, isSimulator := doc.Game.(external.Simulator); {
	case !program.IsSet():
		return analyze(ctx)
	case !isSimulator:
		return game.NewInputError("", "the experiment has no use for a program; set game.type to external")
	case !isExternal:
		return game.NewInputError("", "a program's dynamic game can only be played: settle run INPUT -- PROGRAM ARGS")
	}
	defer func() { doc.Game = original }()
	return doc.LocateError(original.Analyze(ctx, program, doc.Seed, func(ctx context.Context, analyzed game.Game) error {
		doc.Game = analyzed
		return analyze(ctx)
	}))
}

// Solver finds equilibria of documents.
type Solver struct {
	solve.Options // except Seed, which each document has
	Program       external.Program
	// AddsFigureTables adds the tables of the game that only figures read.
	AddsFigureTables bool
}

// SolveDocument solves the game of doc.
func (s Solver) SolveDocument(ctx context.Context, doc *spec.Document) (solution *results.Solution, err error) {
	s.Seed = doc.Seed
	err = AnalyzeWithProgram(ctx, doc, s.Program, func(ctx context.Context) error {
		startTime := time.Now()
		found, err := doc.Solve(ctx, s.Options)
		if err != nil {
			return err
		}
		seconds := time.Since(startTime).Seconds()
		if s.AddsFigureTables {
			found.Tables = append(found.Tables, plotdata.BuildTables(doc.Game, doc.Seed, rundata.Path{})...)
		}
		solution = results.NewSolution(doc.Name, doc.Game, s.Concept, found, seconds)
		solution.Notices = doc.Notices()
		if s.Concept != solve.Logit {
			solution.Notices = append(solution.Notices, doc.ReviewOutcome(ctx, found.Equilibrium, false, s.Threads)...)
		}
		solution.Efficiency = doc.MeasureSolutionEfficiency(ctx, found, s.Threads)
		return nil
	})
	return solution, err
}

// SolveSweep solves each cell of parsed, and passes the solutions to consume in order. Cancelling ctx stops it without
// an error.
func (s Solver) SolveSweep(ctx context.Context, parsed *spec.Study, consume func(*results.Solution) error) error {
	threads := cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	workerCount := min(threads, parsed.Grid.CellCount())
	s.Threads = threads / workerCount
	err := parallel.MapInOrder(ctx, parsed.Grid.CellCount(), workerCount, func() func(context.Context, int) (*results.Solution, error) {
		reader := parsed.NewCellReader()
		return func(ctx context.Context, cell int) (solution *results.Solution, err error) {
			doc, err := reader.ReadCell(cell)
			if err == nil {
				solution, err = s.SolveDocument(ctx, doc)
			}
			return solution, parsed.WrapCellError(cell, err)
		}
	}, consume)
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}
