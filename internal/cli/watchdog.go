package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"example.com/settle.git/internal/output/results"
)

// gracePeriod is how long a computation has, after a signal, to return its results so far. The rest of
// the promised second is for writing them, or for the system to free a large heap.
const gracePeriod = 700 * time.Millisecond

// maxUnsavedDuration is the maximum run time without a checkpoint that a forced exit may discard. Beyond it, the
// partial results are the only record of the work, so the command waits for them.
const maxUnsavedDuration = 10 * time.Second

const interruptedMessage = "settle: interrupted before there was a result"

// watchedCommands compute first and write last, and the work that they store meanwhile survives an exit
// at any moment.
var watchedCommands = []string{"run", "solve", "check", "gap", "design", "export"}

// A watchdog ends the process if a computation does not return within gracePeriod of a signal. It covers
// the steps that cannot poll a context, such as parsing, a factorisation or one round of a huge game.
type watchdog struct {
	mutex      sync.Mutex
	isDisarmed bool
	directory  *results.OutputDir // to release, or nil
}

// start arms the watchdog for a command, whose signal cancels ctx.
func (w *watchdog) start(ctx context.Context, command string, stderr io.Writer) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		if slices.Contains(watchedCommands, command) {
			time.AfterFunc(gracePeriod, func() { w.exitIfArmed(stderr) })
		}
	})
}

func (w *watchdog) exitIfArmed(stderr io.Writer) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.isDisarmed {
		return
	}
	fmt.Fprintln(stderr, interruptedMessage)
	if w.directory != nil {
		w.directory.Release()
		if _, err := os.Stat(w.directory.WorkPath()); err == nil {
			fmt.Fprintf(stderr, "The same command with --out %s resumes from the stored work.\n", w.directory.Path)
		}
	}
	os.Exit(exitFailure) //nolint:gocritic // the mutex stays locked, so that no output begins
}

// disarm must precede any step that has to finish: writing results, or ending other processes.
func (w *watchdog) disarm() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.isDisarmed = true
}

// runWhileSuspended keeps the watchdog from ending the process while step runs.
func (w *watchdog) runWhileSuspended(step func() error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return step()
}

// releaseOnExit makes the watchdog release a claimed directory, instead of the command's deferred call.
func (w *watchdog) releaseOnExit(directory *results.OutputDir) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.directory = directory
}
