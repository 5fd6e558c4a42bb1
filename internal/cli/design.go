package cli

import (
	"github.com/spf13/cobra"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/internal/study"
)

func newDesignCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "design INPUT [flags] [-- PROGRAM ARGS...]",
		Short: "Choose parameters that improve the outcome that the learners reach",
		Long: "Choose parameters that improve the outcome that the learners reach.\n\n" + inputHelp +
			" Its key design says what to choose and what to\nimprove. Ctrl-C keeps the best so far.",
		Example: `  settle design emissions-tax
  settle design braess --set 'design={choose: {game.toll_factor: [0, 50]}, minimise: total_cost}'`,
		Args: requireArguments(inputArgument),
	}
	in := addInputFlags(command)
	outputPath, threads := in.addRunFlags()
	program := addProgramFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		parsed, err := catalog.Builtin.Open(args[0], in.overrides)
		if err != nil {
			return err
		}
		designer, err := study.NewDesigner(command.Context(), parsed, *program, *threads)
		if err != nil {
			return err
		}
		outputDir, err := results.ClaimOutputDir(*outputPath, designer.Job)
		if err != nil {
			return err
		}
		defer outputDir.Release()
		c.watchdog.releaseOnExit(outputDir)
		if program.IsSet() { // the program must be shut down, and its run cannot be resumed
			c.watchdog.disarm()
		}
		progress := newProgressLine()
		designer.Progress = progress.update
		run, err := designer.Optimize(command.Context())
		if progress.clear(); err != nil {
			return err
		}
		if err := c.saveAndPrintOutcome(outputDir, run, parsed.Figures); err != nil {
			return err
		}
		return getStatusError(run.Status, run.Until > 0)
	}
	return command
}
