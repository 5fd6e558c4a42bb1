package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

func newCompareCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DIRECTORY DIRECTORY",
		Short: "Report the differences between two results",
		Long:  "Report the differences in the metrics and tables of two results directories, as\nthe second minus the first. Each may hold a run, a solution or a sweep.",
		Example: `  settle solve roads.yaml --out before
  settle solve roads.yaml --set game.demand_factor=1.2 --out after
  settle compare before after --out growth`,
		Args: requireArguments("the DIRECTORY of the results before", "a second DIRECTORY, of the results after"),
	}
	outputPath := command.Flags().String("out", "", "also write the tables and figures to this `DIRECTORY`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		difference, err := results.CompareDirectories(args[0], args[1], report.IsFigureInput)
		if err != nil {
			return err
		}
		if *outputPath == "" {
			if err = c.printOutcome(nil, difference); err == nil && !c.printsJSON {
				_, err = fmt.Fprintln(c.stdout, "\nAdd --out DIRECTORY for the whole tables and the figures.")
			}
			return err
		}
		outputDir, err := results.ClaimOutputDir(*outputPath, difference.DescribeJob())
		if err != nil {
			return err
		}
		defer outputDir.Release()
		return c.saveAndPrintOutcome(outputDir, difference, spec.Figures{})
	}
	return command
}
