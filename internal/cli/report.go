package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/figure"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

func newReportCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "report DIRECTORY",
		Short: "Rebuild the page of a results directory, and write its figures as files",
		Long: "Rebuild the page of a results directory, and write each of its figures to\nDIRECTORY/figures as SVG, PDF and CSV. " +
			"With flags, write only the figure that they\ndescribe.",
		Example: `  settle report study
  settle report study --metric distance --colour learner --panels loss
  settle report study --x loss --y noise --name map --colour-scale log`,
		Args: requireArguments("the DIRECTORY that a run wrote its results to"),
	}
	var flags []spec.Override
	command.Flags().SortFlags = false
	add := func(name, key, usage string) {
		command.Flags().Func(name, usage, func(value string) error {
			flags = append(flags, spec.Override{Flag: "--" + name, Path: key, Value: value})
			return nil
		})
	}
	for _, k := range spec.FigureKeys {
		name := strings.ReplaceAll(k.Key, "_", "-")
		add(name, k.Key, k.Meaning)
		if usSpelling := strings.Replace(name, "colour", "color", 1); usSpelling != name {
			add(usSpelling, k.Key, "")
			command.Flags().Lookup(usSpelling).Hidden = true
		}
	}
	figurePath := command.Flags().String("out", "", "write the figure that the flags describe to this `DIRECTORY` instead")
	listsFigures := command.Flags().Bool("list", false, "list the names of the page's figures, and write nothing")
	command.RunE = func(_ *cobra.Command, args []string) error {
		outputDir := &results.OutputDir{Path: args[0]}
		switch {
		case *listsFigures:
			return c.listFigures(outputDir)
		case flags != nil:
			return c.drawFigure(outputDir, flags, cmp.Or(*figurePath, filepath.Join(outputDir.Path, figuresDirectory)))
		case *figurePath != "":
			return game.NewInputError("", "--out needs flags that describe a figure, such as --figure gap")
		}
		return c.rebuildReport(outputDir)
	}
	return command
}

func (c *console) rebuildReport(outputDir *results.OutputDir) error {
	var requested spec.Figures
	path := filepath.Join(outputDir.Path, figuresFile)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		if requested, err = spec.LoadFigures(path); err != nil {
			return err
		}
	}
	outcome, custom, defaults, err := loadOutcomeAndFigures(outputDir, requested.List)
	if err != nil {
		return err
	}
	figures := slices.Concat(custom, defaults)
	if err := errors.Join(writeReportPage(outputDir, outcome, figures), saveFigures(outputDir, figures), c.printOutcome(outputDir, outcome)); err != nil || c.printsJSON || figures == nil {
		return err
	}
	_, err = fmt.Fprintf(c.stdout, "Each is in %s as SVG, PDF and CSV.\n", filepath.Join(outputDir.Path, figuresDirectory))
	return err
}

func (c *console) listFigures(outputDir *results.OutputDir) error {
	_, _, defaults, err := loadOutcomeAndFigures(outputDir, nil)
	if err != nil {
		return err
	}
	names := []string{}
	var text strings.Builder
	for _, f := range defaults {
		names = append(names, f.Name)
		fmt.Fprintf(&text, "%s: %s\n", f.Name, f.Title)
	}
	return c.printSummary(map[string]any{"figures": names}, text.String())
}

func (c *console) drawFigure(outputDir *results.OutputDir, flags []spec.Override, figurePath string) error {
	choice, err := spec.ReadFigureFlags(flags)
	if err != nil {
		return err
	}
	_, custom, _, err := loadOutcomeAndFigures(outputDir, []spec.Figure{choice})
	if err == nil {
		err = writeFigureFiles(figurePath, custom)
	}
	if err != nil {
		return err
	}
	stem := filepath.Join(figurePath, choice.Name)
	files, caption := []string{stem + ".svg", stem + ".pdf", stem + ".csv"}, figure.BuildCaption(&custom[0])
	return c.printSummary(map[string]any{"files": files, "caption": caption}, report.WrapText("", custom[0].Title+". "+caption)+"\n"+strings.Join(files, "\n")+"\n")
}

// loadOutcomeAndFigures reads outputDir, and builds its figures with [report.BuildFigures].
func loadOutcomeAndFigures(outputDir *results.OutputDir, requested []spec.Figure) (outcome results.Outcome, custom, defaults []plot.Figure, err error) {
	if outcome, err = outputDir.ReadOutcome(); err != nil {
		return nil, nil, nil, err
	}
	if study, isStudy := outcome.(*results.Study); isStudy {
		digest, err := report.NewStudyDigest(study, requested)
		if err == nil {
			outcome, err = digest, outputDir.ReadCells(study, digest.AddCell, report.PortraitTables...)
		}
		if err != nil {
			return nil, nil, nil, err
		}
	}
	custom, defaults, err = report.BuildFigures(outcome, requested)
	return outcome, custom, defaults, err
}
