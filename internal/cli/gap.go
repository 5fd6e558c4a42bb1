package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/report"
)

func newGapCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "gap INPUT PROFILE.json",
		Short: "Measure how far a profile is from equilibrium",
		Long: "Measure the maximum gain of one player from a best response to a profile.\n\n" + inputHelp +
			"\n\nPROFILE.json is {\"profile\": [[0.5], [0.25]]}, with a list of numbers for each\nplayer. The summary.json of a run or a solution will do.\n\n" +
			"For a road network, give link flows instead: a TNTP flow file, or a table with\nthe columns from, to and flow.",
		Example: "  settle solve cournot --json > answer.json\n  settle gap cournot answer.json",
		Args:    requireArguments(inputArgument, "a PROFILE.json, with a list of numbers for each player"),
	}
	in, threads := addInputFlags(command), 0
	in.addShorthandFlag("seed", "seed", "`N` decides the parameters that are drawn once (default 1)")
	addThreadsFlag(command, &threads)
	program := addProgramFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		doc, err := in.loadDocument(args[0])
		if err != nil {
			return err
		}
		var audit *certify.Audit
		err = c.analyzeWithProgram(command.Context(), doc, *program, func(ctx context.Context) (err error) {
			audit, err = doc.AuditProfile(ctx, args[1], threads)
			return err
		})
		if c.printNotices(doc); err != nil {
			return err
		}
		return c.printSummary(struct {
			Format int `json:"format"`
			*certify.Audit
		}{1, audit}, formatAudit(audit))
	}
	return command
}

func formatAudit(a *certify.Audit) string {
	text := "gap: " + report.DescribeGap(&a.Gap) + "\n"
	for _, name := range slices.Sorted(maps.Keys(a.Metrics)) {
		text += fmt.Sprintf("%s: %.6g\n", name, a.Metrics[name])
	}
	switch {
	case a.Gap.Measure == game.RelativeMeasure:
		text += "The flows pass the tests of carrying the demand.\n"
	case a.Deviation != nil:
		text += fmt.Sprintf("Best deviation: %s.\n", a.Deviation)
	case a.Gap.Kind == game.Estimate:
		text += "A search of every player's set found no better action.\n"
	default:
		text += "No player was found to gain more than rounding by deviating.\n"
	}
	if a.Violated != "" {
		text += fmt.Sprintf("The profile exceeds the shared constraint %s by %.6g.\n", a.Violated, *a.Violation)
	}
	return text
}
