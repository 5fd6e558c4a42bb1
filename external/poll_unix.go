//go:build unix

package external

import (
	"errors"
	"io"
	"runtime"
	"syscall"
	"time"
)

// A pollingReader busy-polls for up to maxPollDuration before it blocks, since waking a core takes several times
// as long as a fast program takes to reply. It backs off exponentially while polling fails.
type pollingReader struct {
	connection
	raw                syscall.RawConn
	skipCount, backoff int // reads that skip polling: those remaining, and those after the next failure
}

const (
	maxPollDuration = 100 * time.Microsecond
	maxBackoff      = 256
)

func newPollingReader(l connection) io.Reader {
	raw, err := l.SyscallConn()
	if err != nil || runtime.NumCPU() == 1 {
		return l
	}
	return &pollingReader{connection: l, raw: raw}
}

func (r *pollingReader) Read(buffer []byte) (n int, _ error) {
	if r.skipCount > 0 {
		r.skipCount--
		return r.connection.Read(buffer)
	}
	// Any error here recurs in the blocking read.
	_ = r.raw.Read(func(fd uintptr) bool {
		for startTime := time.Now(); ; {
			var err error
			if n, err = syscall.Read(int(fd), buffer); !errors.Is(err, syscall.EAGAIN) || time.Since(startTime) > maxPollDuration {
				return true
			}
		}
	})
	if n > 0 {
		r.backoff = 0
		return n, nil
	}
	r.skipCount, r.backoff = r.backoff, min(2*r.backoff+1, maxBackoff)
	return r.connection.Read(buffer)
}
