package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
)

func newCheckCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:     "check INPUT [flags] [-- PROGRAM ARGS...]",
		Short:   "Say what kind of game this is, and which learners have a guarantee on it",
		Long:    "Prove or refute the properties that decide whether learning converges.\n\n" + inputHelp,
		Example: "  settle check cournot\n  settle check three-players --feedback full --json",
		Args:    requireArguments(inputArgument),
	}
	in, threads := addInputFlags(command), 0
	in.addFeedbackFlags()
	in.addShorthandFlag("seed", "seed", "`N` decides which profiles are sampled (default 1)")
	addThreadsFlag(command, &threads)
	program := addProgramFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		doc, err := in.loadDocument(args[0])
		if err != nil {
			return err
		}
		var analysis *spec.Analysis
		err = c.analyzeWithProgram(command.Context(), doc, *program, func(ctx context.Context) (err error) {
			analysis, err = doc.Analyze(ctx, threads)
			return err
		})
		if err != nil {
			return err
		}
		c.printNotices(doc)
		return c.printSummary(struct {
			Format int `json:"format"`
			*spec.Analysis
		}{1, analysis}, formatAnalysis(analysis))
	}
	return command
}

func formatAnalysis(a *spec.Analysis) string {
	var text strings.Builder
	isPrinted := map[*certify.Witness]bool{nil: true}
	if a.Facts != nil {
		fmt.Fprintf(&text, "%s\n\n", a.Facts)
	}
	for _, p := range append([]game.Property{game.PerfectRecall, game.PerfectInformation}, certify.Properties...) {
		property, isAssessed := a.Properties[p]
		if !isAssessed {
			continue
		}
		fmt.Fprintf(&text, "%s: %s", strings.ReplaceAll(string(p), "_", " "), strings.ReplaceAll(string(property.Verdict), "-", " "))
		if property.Modulus > 0 {
			fmt.Fprintf(&text, ", with modulus %.6g", property.Modulus)
		}
		fmt.Fprintf(&text, "\n    %s\n", property.Reason)
		if !isPrinted[property.Witness] {
			isPrinted[property.Witness] = true
			for i, profile := range property.Witness.Profiles {
				fmt.Fprintf(&text, "    %c = %s\n", 'a'+i, certify.FormatProfile(profile))
			}
		}
	}
	fmt.Fprintf(&text, "\nrecommended: %s\n    %s\n", cmp.Or(strings.Join(a.Recommended, ", "), "none has a guarantee"), a.Reason)
	if len(isPrinted) > 1 {
		text.WriteString("\nF stacks each player's gradient of its own reward. --json gives the witnesses in full.\n")
	}
	return text.String()
}
