package external

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"example.com/settle.git/game"
)

// A process is a child process, which must not outlive its session.
type process struct {
	*os.File   // its standard output
	input      *os.File
	command    *exec.Cmd
	stderrTail tailBuffer
	exited     chan struct{}
}

// gracePeriod is the time that a program has to exit after its input is closed, and again after SIGTERM.
const gracePeriod = 2 * time.Second

func startProcess(args []string, log io.Writer) (connection, error) {
	requests, input, inErr := os.Pipe()
	output, replies, outErr := os.Pipe()
	defer requests.Close()
	defer replies.Close()
	p := &process{File: output, input: input, command: exec.Command(args[0], args[1:]...), exited: make(chan struct{})}
	p.command.Stdin, p.command.Stdout, p.command.Stderr = requests, replies, io.MultiWriter(&p.stderrTail, log)
	p.command.SysProcAttr = newProcessAttributes()
	p.command.WaitDelay = 100 * time.Millisecond // its children may hold its standard error open
	err := errors.Join(inErr, outErr)
	if err == nil {
		started := make(chan error)
		go p.supervise(started)
		err = <-started
	}
	if err != nil {
		_, _ = input.Close(), output.Close()
		return nil, game.NewInputError("", "cannot start the program: %w%s", err, getStartErrorHint(args[0], err))
	}
	return p, nil
}

func getStartErrorHint(name string, err error) string {
	_, statErr := os.Stat(name)
	switch {
	case statErr == nil && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrPermission)):
		return "; a script needs its interpreter first, as in -- python3 SCRIPT, and a program in this directory needs ./"
	case statErr != nil && strings.Contains(name, " "):
		return "; no shell reads the command, so give its arguments without quotes"
	}
	return ""
}

func (p *process) supervise(started chan<- error) {
	runtime.LockOSThread() // Pdeathsig fires when the parent thread exits
	defer runtime.UnlockOSThread()
	err := p.command.Start()
	if started <- err; err == nil {
		_ = p.command.Wait() // shutDown reads ProcessState
		killProcessGroup(p.command.Process)
		close(p.exited)
	}
}

func (p *process) Write(requests []byte) (int, error) { return p.input.Write(requests) }

func (p *process) shutDown() (exitDescription, lastOutput string) {
	_ = p.input.Close()
	exitDescription = "closed its output"
	if p.waitForExit(gracePeriod) {
		exitDescription = "ended (" + p.command.ProcessState.String() + ")"
	} else if terminateProcessGroup(p.command.Process); !p.waitForExit(gracePeriod) {
		killProcessGroup(p.command.Process)
		<-p.exited
	}
	_ = p.Close()
	return exitDescription, p.stderrTail.String()
}

func (p *process) waitForExit(timeout time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(timeout):
		return false
	}
}

// A tailBuffer retains the last bytes written to it.
type tailBuffer []byte

func (t *tailBuffer) Write(text []byte) (int, error) {
	const maxBytes = 1000
	*t = append(*t, text...)
	*t = (*t)[max(len(*t)-maxBytes, 0):]
	return len(text), nil
}

func (t *tailBuffer) String() string {
	const maxLines = 5
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(*t), "\r\n", "\n"), "\n "), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(len(lines)-maxLines, 0):], "\n"), "")
}
