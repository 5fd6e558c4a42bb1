package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/output/gallery"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

const galleryPage = "gallery.html"

func newGalleryCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "gallery [CLAIM...]",
		Short: "Test every claim of the two papers, and compare each with the measurement",
		Example: `  settle gallery
  settle gallery reweighting --out one-claim`,
	}
	outputPath := command.Flags().String("out", "gallery", "`DIRECTORY` for the page, its figures and every run")
	var threads int
	addThreadsFlag(command, &threads)
	command.RunE = func(command *cobra.Command, names []string) error {
		papers, err := selectClaims(names)
		if err != nil {
			return err
		}
		return c.runGallery(papers, &results.OutputDir{Path: *outputPath}, newGalleryRunner(command.Context(), *outputPath, threads))
	}
	return command
}

// selectClaims returns the claims in names, or all if names is empty.
func selectClaims(names []string) ([]gallery.Paper, error) {
	papers, known := gallery.LoadClaimsByPaper(), []string{}
	for i := range papers {
		papers[i].Claims = slices.DeleteFunc(papers[i].Claims, func(claim gallery.Claim) bool {
			known = append(known, claim.Name)
			return len(names) > 0 && !slices.Contains(names, claim.Name)
		})
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, game.NewInputError("", "there is no claim named %s%s", source.QuoteTruncated(name), source.FormatSuggestion(name, known))
		}
	}
	return slices.DeleteFunc(papers, func(p gallery.Paper) bool { return len(p.Claims) == 0 }), nil
}

func (c *console) runGallery(papers []gallery.Paper, outputDir *results.OutputDir, run gallery.Runner) error {
	if err := os.MkdirAll(outputDir.Path, 0o777); err != nil {
		return game.NewInputError("", "cannot put the gallery in %s: %w; name another directory with --out", outputDir.Path, errors.Unwrap(err))
	}
	var allFindings []report.PaperFindings
	var figures []plot.Figure
	for _, paper := range papers {
		paperFindings := report.PaperFindings{Title: paper.Title, Authors: paper.Authors}
		for _, claim := range paper.Claims {
			finding, err := claim.RunTrials(run)
			if err != nil {
				return err
			}
			if paperFindings.Findings = append(paperFindings.Findings, finding); finding.Figure != nil {
				figures = append(figures, *finding.Figure)
			}
			if !c.printsJSON {
				fmt.Fprintf(c.stdout, "%-28s %s\n", claim.Name, finding.Verdict())
			}
		}
		allFindings = append(allFindings, paperFindings)
	}
	page := func(w io.Writer) error { return report.WriteGallery(w, allFindings) }
	if err := errors.Join(outputDir.WriteFile(galleryPage, page), saveFigures(outputDir, figures)); err != nil {
		return err
	}
	return c.printSummary(map[string]any{"papers": allFindings}, "\n"+report.WrapText("", report.SummarizeVerdicts(allFindings))+"Open "+filepath.Join(outputDir.Path, galleryPage)+"\n")
}

// newGalleryRunner returns a runner that executes command lines in this process, with results under
// parentDirectory.
func newGalleryRunner(ctx context.Context, parentDirectory string, threads int) gallery.Runner {
	return func(args []string, name string) ([]byte, results.Outcome, error) {
		var summary bytes.Buffer
		outputDir, root := &results.OutputDir{Path: filepath.Join(parentDirectory, name)}, newRootCommand(&console{stdout: &summary, stderr: io.Discard})
		if args = append(args, "--json"); name != "" {
			args = append(args, "--out", outputDir.Path)
		}
		if threads > 0 {
			args = append(args, "--threads", strconv.Itoa(threads))
		}
		root.SetArgs(args)
		if err := root.ExecuteContext(ctx); err != nil && !errors.Is(err, errTargetNotReached) || name == "" {
			return summary.Bytes(), nil, err
		}
		outcome, err := outputDir.ReadOutcome()
		return summary.Bytes(), outcome, err
	}
}
