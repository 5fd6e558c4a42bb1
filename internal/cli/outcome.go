package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

// saveAndPrintOutcome saves o unless outputDir is nil, and prints it even if saving fails.
func (c *console) saveAndPrintOutcome(outputDir *results.OutputDir, o results.Outcome, figures spec.Figures) error {
	c.watchdog.disarm()
	if outputDir == nil {
		return c.printOutcome(nil, o)
	}
	if err := outputDir.Save(o); err != nil {
		return errors.Join(fmt.Errorf("the results were not saved: %w", err), c.printOutcome(nil, o))
	}
	return errors.Join(saveReport(outputDir, o, figures), c.printOutcome(outputDir, o))
}

func (c *console) printOutcome(outputDir *results.OutputDir, o results.Outcome) error {
	switch {
	case c.printsJSON && outputDir != nil:
		return outputDir.CopySummary(c.stdout)
	case c.printsJSON:
		return o.WriteJSON(c.stdout)
	}
	if err := report.WriteText(c.stdout, o); err != nil || outputDir == nil {
		return err
	}
	_, err := fmt.Fprintf(c.stdout, "\nResults are in %s\nOpen %s for the figures.\n", outputDir.Path, filepath.Join(outputDir.Path, results.ReportFile))
	return err
}

// getStatusError maps status to the error that selects the exit status, or to nil for success.
func getStatusError(status certify.Status, hasTarget bool) error {
	switch {
	case status == certify.Interrupted:
		return errInterrupted
	case status != certify.Converged && hasTarget:
		return errTargetNotReached
	}
	return nil
}
