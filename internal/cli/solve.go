package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/internal/study"
	"example.com/settle.git/solve"
	"example.com/settle.git/tape"
)

func newSolveCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "solve INPUT [flags] [-- PROGRAM ARGS...]",
		Short: "Find equilibria, with full knowledge of the game",
		Long:  "Find equilibria, with full knowledge of the game.\n\n" + inputHelp + " Its feedback and learners play no part.",
		Example: `  settle solve cournot
  settle solve game.nfg --all
  settle solve game.nfg --concept qre --lambda 2
  settle solve SiouxFalls_net.tntp --until 1e-10 --out flows`,
		Args: requireArguments(inputArgument),
	}
	in, flags, solver := addInputFlags(command), command.Flags(), study.Solver{}
	addSolverFlags(command, &solver.Options)
	isSwept := flags.Bool("sweep", false, "solve each game of the experiment's sweep")
	in.addShorthandFlag("seed", "seed", "`N` decides where a search starts (default 1)")
	outputPath := flags.String("out", "", "also write the results to this `DIRECTORY`")
	addThreadsFlag(command, &solver.Threads)
	program := addProgramFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if isLogit := solver.Concept == solve.Logit; isLogit && !flags.Changed("lambda") {
			return game.NewInputError("", "--concept qre needs --lambda, the precision: 0 gives uniform play, and a large one nears a Nash equilibrium")
		} else if !isLogit && flags.Changed("lambda") {
			return game.NewInputError("", "--lambda is the precision of a logit equilibrium, and needs --concept qre")
		}
		if solver.Program, solver.AddsFigureTables = *program, *outputPath != ""; program.IsSet() { // it must be shut down
			c.watchdog.disarm()
		}
		if *isSwept {
			return c.solveSweep(command.Context(), args[0], in.overrides, *outputPath, solver)
		}
		doc, err := in.loadDocument(args[0])
		if err != nil {
			return err
		}
		return c.solveGame(command.Context(), doc, *outputPath, solver)
	}
	return command
}

func addSolverFlags(command *cobra.Command, options *solve.Options) {
	flags := command.Flags()
	flags.Func("until", "stop at this `GAP`; exit status 3 if not reached", func(text string) (err error) {
		if options.Until, err = strconv.ParseFloat(text, 64); err != nil || options.Until <= 0 || !tape.IsFinite(options.Until) {
			return errors.New("must be a positive gap, such as 1e-8")
		}
		return nil
	})
	flags.BoolVar(&options.All, "all", false, "list every equilibrium that can be found")
	options.Concept = solve.Nash
	flags.Func("concept", "`KIND` of equilibrium: nash (the default), ce, cce or qre", func(text string) error {
		if options.Concept = solve.Concept(text); !slices.Contains([]solve.Concept{solve.Nash, solve.Correlated, solve.CoarseCorrelated, solve.Logit}, options.Concept) {
			return errors.New("the choices are nash, ce, cce and qre")
		}
		return nil
	})
	flags.Func("lambda", "`PRECISION` of the logit equilibrium, for --concept qre", func(text string) (err error) {
		if options.Lambda, err = strconv.ParseFloat(text, 64); err != nil || options.Lambda < 0 || !tape.IsFinite(options.Lambda) {
			return errors.New("must be a finite number that is not negative")
		}
		return nil
	})
}

// claimSolveOutputDir reserves outputPath for the solution of doc. The caller must release the directory.
func (c *console) claimSolveOutputDir(outputPath, command string, doc *spec.Document) (*results.OutputDir, error) {
	outputDir, err := results.ClaimOutputDir(outputPath, study.NewJob(command, doc))
	c.watchdog.releaseOnExit(outputDir)
	return outputDir, err
}

func (c *console) solveGame(ctx context.Context, doc *spec.Document, outputPath string, solver study.Solver) (err error) {
	var outputDir *results.OutputDir
	if outputPath != "" {
		if outputDir, err = c.claimSolveOutputDir(outputPath, formatSolveCommand(solver.Options), doc); err != nil {
			return err
		}
		defer outputDir.Release()
	}
	solution, err := solver.SolveDocument(ctx, doc)
	if err != nil {
		return err
	}
	if err := c.saveAndPrintOutcome(outputDir, solution, spec.Figures{}); err != nil {
		return err
	}
	return getStatusError(solution.Status, true)
}

func (c *console) solveSweep(ctx context.Context, input string, overrides []spec.Override, outputPath string, solver study.Solver) error {
	parsed, err := catalog.Builtin.Open(input, overrides)
	if err != nil {
		return err
	}
	record, err := parsed.RestrictToGames()
	if err != nil {
		return err
	}
	var outputDir *results.OutputDir
	if outputPath != "" {
		if outputDir, err = c.claimSolveOutputDir(outputPath, formatSolveCommand(solver.Options)+" --sweep", record); err != nil {
			return err
		}
		defer outputDir.Release()
	}
	solutions := results.NewSolutionSweep(parsed.Name, parsed.Grid, parsed.Notices, outputDir)
	defer solutions.Discard()
	if err := solver.SolveSweep(ctx, parsed, solutions.AddCell); err != nil {
		return err
	} else if len(solutions.Cells) == 0 {
		return ctx.Err()
	}
	c.watchdog.disarm()
	if err = solutions.Finish(); err == nil && outputDir != nil {
		err = saveReport(outputDir, solutions, spec.Figures{})
	}
	if err != nil {
		return errors.Join(err, c.printOutcome(nil, solutions))
	}
	return cmp.Or(c.printOutcome(outputDir, solutions), getStatusError(solutions.Status, true))
}

// formatSolveCommand returns the command line that is equivalent to options.
func formatSolveCommand(options solve.Options) string {
	command := "solve --concept " + string(options.Concept)
	if options.Concept == solve.Logit {
		command += fmt.Sprint(" --lambda ", options.Lambda)
	}
	if options.All {
		command += " --all"
	}
	if options.Until > 0 {
		command += fmt.Sprint(" --until ", options.Until)
	}
	return command
}
