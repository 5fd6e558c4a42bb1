package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"example.com/settle.git/external"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/study"
)

// addProgramFlags makes command accept a program after --, or --socket. The command's existing validator receives
// only the arguments before --.
func addProgramFlags(command *cobra.Command) *external.Program {
	program, validateArgs := &external.Program{Log: &synchronizedWriter{w: &escapingWriter{w: os.Stderr}}}, command.Args
	command.Flags().StringVar(&program.Socket, "socket", "", "`PATH` of a Unix socket where PROGRAM already listens")
	command.Args = func(command *cobra.Command, args []string) error {
		if dashIndex := command.ArgsLenAtDash(); dashIndex >= 0 {
			args, program.Command = args[:dashIndex], args[dashIndex:]
			if len(program.Command) == 0 {
				return errors.New("-- must be followed by a PROGRAM")
			} else if program.Socket != "" {
				return errors.New("give a PROGRAM or a socket, not both")
			}
		}
		return validateArgs(command, args)
	}
	return program
}

// analyzeWithProgram is [study.AnalyzeWithProgram], with the watchdog disarmed if there is a program to shut down.
func (c *console) analyzeWithProgram(ctx context.Context, doc *spec.Document, program external.Program, analyze func(context.Context) error) error {
	if program.IsSet() {
		c.watchdog.disarm()
	}
	return study.AnalyzeWithProgram(ctx, doc, program, analyze)
}

// A synchronizedWriter lets the concurrent programs of a sweep share a writer.
type synchronizedWriter struct {
	mutex sync.Mutex
	w     io.Writer
}

func (o *synchronizedWriter) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.w.Write(text)
}
