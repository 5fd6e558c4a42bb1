// Package cli implements the settle command, with one file for each subcommand.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

// Exit statuses.
const (
	exitSuccess          = 0
	exitFailure          = 1
	exitInvalidInput     = 2
	exitTargetNotReached = 3
)

// A command returns these after printing its summary, so they only set the exit status.
var (
	errTargetNotReached = errors.New("the target gap was not reached")
	errInterrupted      = errors.New("interrupted")
)

// A console holds a command's output streams. In [Main] they escape terminal control characters.
type console struct {
	stdout, stderr io.Writer
	printsJSON     bool
	watchdog       watchdog
}

// printSummary prints value as JSON under --json, and otherwise text.
func (c *console) printSummary(value any, text string) error {
	c.watchdog.disarm()
	if c.printsJSON {
		return results.WriteJSON(c.stdout, value)
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// Main runs the command line, and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if len(os.Args) == 2 && os.Args[1] == workerCommand {
		return serveRequests(ctx)
	}
	return runCommandLine(ctx, os.Args[1:])
}

// runCommandLine runs one command, which a signal interrupts through ctx, and returns its exit status.
func runCommandLine(ctx context.Context, arguments []string) int {
	c := &console{stdout: &escapingWriter{w: os.Stdout}, stderr: &escapingWriter{w: os.Stderr}}
	root, isParsed := newRootCommand(c), false
	profilePath := root.PersistentFlags().String("cpuprofile", "", "write a CPU profile for go tool pprof to this `file`")
	root.SetArgs(arguments)
	var stopProfile func() error
	stopWatchdog, uninstallGuard := func() bool { return false }, func() {}
	defer func() {
		stopWatchdog()
		uninstallGuard()
	}()
	root.PersistentPreRunE = func(command *cobra.Command, args []string) (err error) {
		if stopProfile, err = startCPUProfile(*profilePath); err != nil {
			return err
		}
		stopWatchdog = c.watchdog.start(ctx, command.Name(), c.stderr)
		if isParsed = true; len(args) > 0 { // serve has no argument, and enforces its own memory limit
			uninstallGuard = memory.InstallGuard(func(memoryErr error) {
				fmt.Fprintf(c.stderr, "%s: this %v; make it smaller, or allow more memory\n", args[0], memoryErr)
				os.Exit(exitInvalidInput)
			})
		}
		return nil
	}
	command, err := root.ExecuteContextC(ctx)
	if c.watchdog.disarm(); stopProfile != nil {
		err = cmp.Or(stopProfile(), err)
	}
	_, isInputError := errors.AsType[*game.InputError](err)
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errTargetNotReached):
		return exitTargetNotReached
	case errors.Is(err, errInterrupted):
		return exitFailure
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(c.stderr, interruptedMessage)
		return exitFailure
	case !isParsed:
		fmt.Fprintf(c.stderr, "settle: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return exitInvalidInput
	case isInputError:
		fmt.Fprintln(c.stderr, err)
		return exitInvalidInput
	}
	fmt.Fprintln(c.stderr, "settle:", err)
	return exitFailure
}

func newRootCommand(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "settle",
		Short: "Settle finds where self-interested learners end up\nwhen their feedback is lost, late, noisy or a single payoff.",
		Example: `  settle examples
  settle run cournot --loss 0.5
  settle examples cournot > my-game.yaml`,
		Version:       rundata.CurrentBuild().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.PersistentFlags().BoolVar(&c.printsJSON, "json", false, "print the summary as JSON, and nothing else")
	// The RunE of a subcommand returns a [game.InputError] for an error that the user can correct.
	root.AddCommand(
		newCompareCommand(c),
		newCheckCommand(c), newDesignCommand(c), newExamplesCommand(c), newExportCommand(c), newGalleryCommand(c), newGapCommand(c),
		newReportCommand(c), newRunCommand(c), newSchemaCommand(c), newServeCommand(c), newSolveCommand(c), newVersionCommand(c),
	)
	return root
}

// requireArguments requires one argument for each description, such as [inputArgument].
func requireArguments(descriptions ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < len(descriptions):
			return fmt.Errorf("%s needs %s", command.Name(), descriptions[len(args)])
		case len(args) > len(descriptions):
			return fmt.Errorf("%s does not expect the argument %q", command.Name(), args[len(descriptions)])
		}
		return nil
	}
}
