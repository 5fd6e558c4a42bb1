package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
)

const (
	inputArgument = "an INPUT: an experiment file, a game file, or a name from 'settle examples'"
	inputHelp     = `INPUT is an experiment file (YAML or JSON), the name of a built-in example, or a
game file alone.`
)

// inputFlags collects the flags that override keys of an experiment, in command-line order.
type inputFlags struct {
	command   *cobra.Command
	overrides []spec.Override
}

// addInputFlags adds the flag --set to command.
func addInputFlags(command *cobra.Command) *inputFlags {
	in := &inputFlags{command: command}
	command.Flags().SortFlags = false
	command.Flags().Func("set", "`PATH=VALUE` replaces any key: game.params.N=1000", func(text string) error {
		override, ok := spec.ParseSetting("--set", text)
		if !ok {
			return errors.New("write PATH=VALUE, such as game.params.N=1000")
		}
		in.overrides = append(in.overrides, override)
		return nil
	})
	return in
}

// addShorthandFlag adds the flag name, which is equivalent to --set of the key at path.
func (in *inputFlags) addShorthandFlag(name, path, usage string) {
	in.command.Flags().Func(name, usage, func(value string) error {
		in.overrides = append(in.overrides, spec.Override{Flag: "--" + name, Path: path, Value: value})
		return nil
	})
}

// addRunFlags adds the flags that configure a run and its output directory.
func (in *inputFlags) addRunFlags() (outputPath *string, threads *int) {
	in.addShorthandFlag("learner", "learner", "`NAME` of the learner (default: Settle picks one)")
	in.addFeedbackFlags()
	in.addShorthandFlag("rounds", "rounds", "play at most `N` rounds")
	in.addShorthandFlag("until", "until", "stop at this `GAP`; exit status 3 if not reached")
	in.addShorthandFlag("replicates", "replicates", "play `N` times, independently")
	in.addShorthandFlag("seed", "seed", "`N` decides every random draw (default 1)")
	outputPath, threads = in.command.Flags().String("out", "", "`DIRECTORY` for the results (default: new, under runs/)"), new(int)
	addThreadsFlag(in.command, threads)
	return outputPath, threads
}

// addFeedbackFlags adds the flags that configure the feedback channel.
func (in *inputFlags) addFeedbackFlags() {
	in.addShorthandFlag("feedback", "feedback.kind", "`KIND`: full, payoff or payoff-and-actions")
	in.addShorthandFlag("loss", "feedback.loss", "`PROBABILITY` that a player's feedback is lost")
	in.addShorthandFlag("delay", "feedback.delay", "`ROUNDS` by which feedback is late")
	in.addShorthandFlag("noise", "feedback.noise", "standard deviation (`SD`) of the noise in feedback")
}

func (in *inputFlags) loadDocument(name string) (*spec.Document, error) {
	return catalog.Builtin.Load(name, in.overrides)
}

// printNotices lists a document's notices on standard error, for the commands that have no summary.
func (c *console) printNotices(doc *spec.Document) {
	for _, notice := range doc.Notices() {
		fmt.Fprintln(c.stderr, "notice:", notice)
	}
}

// addThreadsFlag adds --threads. Without the flag threads remains 0, which means every core.
func addThreadsFlag(command *cobra.Command, threads *int) {
	const maxThreads = 4096
	command.Flags().Func("threads", "use `N` threads (default: all cores)", func(text string) (err error) {
		if *threads, err = strconv.Atoi(text); err != nil || *threads < 1 || *threads > maxThreads {
			return fmt.Errorf("must be an integer from 1 to %d", maxThreads)
		}
		return nil
	})
}
