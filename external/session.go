package external

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/memory"
)

// Session is one run's connection to the program. It is not safe for concurrent use.
//
// After the program has failed or the run is interrupted, no request gets a reply.
type Session struct {
	conn   connection
	lines  *bufio.Reader
	log    io.Writer
	ctx    context.Context
	cancel context.CancelFunc

	requests          requestBuilder // those not yet sent
	lastID            int
	isPending         []bool // for each request of this exchange
	line              []byte
	reply             reply
	timeout           time.Duration // of this exchange
	hasDeadline       bool          // a read deadline is set on conn
	hasReplied        bool          // to any request
	hasUnreadRequests bool          // the last exchange timed out, so the pipe may be full
	hasTimedOut       bool          // in any exchange, so stale replies may arrive

	queue       chan []byte // requests that might block, for [Session.writeQueued]
	queuedCount atomic.Int64

	round int
	err   error
}

// Limits on a program.
const (
	maxQueuedExchanges = 1000     // not yet read by the program
	maxLineBytes       = 64 << 20 // of one reply
	// maxInvalidLineBytes is the size in bytes above which an invalid reply is rejected as oversized input,
	// so that the exit status does not depend on whether there was memory to read it.
	maxInvalidLineBytes = 1 << 20
	// minFirstReplyTimeout allows for the program's start-up time.
	minFirstReplyTimeout = 5 * time.Second
)

var errOutputClosed = errors.New("the program's output ended")

// beginRequest starts a request, to which the caller adds fields.
func (s *Session) beginRequest(kind string, replicate, round int) *requestBuilder {
	s.lastID++
	s.isPending, s.round = append(s.isPending, true), round
	return s.requests.openObject(s.lastID, kind, replicate, round)
}

// exchangeRequests sends the pending requests, and calls handleReply with each reply and its request's index. It
// abandons the remaining requests if no reply arrives within timeout, unless timeout is 0.
func (s *Session) exchangeRequests(timeout time.Duration, handleReply func(i int, r *reply) error) {
	if len(s.isPending) > 0 && s.ctx.Err() == nil {
		s.timeout = timeout
		err := s.sendRequests(s.requests.closeObject())
		if err == nil {
			err = s.receiveReplies(handleReply)
		}
		if s.hasUnreadRequests = errors.Is(err, os.ErrDeadlineExceeded); s.hasUnreadRequests {
			s.hasTimedOut = true
		} else if err != nil && s.ctx.Err() == nil {
			s.err = err
			s.cancel()
		}
	}
	s.requests, s.isPending = s.requests[:0], s.isPending[:0]
}

// sendRequests ignores write errors, which surface as end of file in the next read.
func (s *Session) sendRequests(requests []byte) error {
	const minPipeCapacity = 4096
	if len(requests) <= minPipeCapacity && !s.hasUnreadRequests && s.queuedCount.Load() == 0 {
		_, _ = s.conn.Write(requests)
		return nil
	}
	if s.queuedCount.Add(1) > maxQueuedExchanges {
		return errors.New("the program has stopped reading, or is far slower than game.timeout allows")
	}
	s.queue <- slices.Clone(requests)
	return nil
}

// writeQueued writes concurrently with the session's reads, because otherwise both processes could block on a full
// pipe.
func (s *Session) writeQueued() {
	for requests := range s.queue {
		_, _ = s.conn.Write(requests)
		s.queuedCount.Add(-1)
	}
}

func (s *Session) receiveReplies(handleReply func(i int, r *reply) error) error {
	first := s.lastID - len(s.isPending) + 1
	if !s.hasReplied {
		defer time.AfterFunc(minFirstReplyTimeout, s.logFlushHint).Stop()
	}
	s.resetDeadline()
	for missing := len(s.isPending); missing > 0; {
		line, err := s.readLine()
		if err != nil {
			return err
		} else if len(line) == 0 {
			continue
		}
		s.hasReplied, err = true, s.reply.parse(line)
		switch i := s.reply.ID - first; {
		case err != nil:
		case i < 0 && s.hasTimedOut:
			continue
		case i < 0 || i >= len(s.isPending) || !s.isPending[i]:
			err = fmt.Errorf("no request with the id %d is waiting for a reply", s.reply.ID)
		default:
			s.isPending[i], err = false, handleReply(i, &s.reply)
		}
		if err != nil && len(line) > maxInvalidLineBytes {
			err = game.NewInputError("", "it has %d MB, and %w", len(line)>>20, err)
		}
		if err != nil {
			return replyError{err, truncateLine(line)}
		}
		if missing--; missing > 0 {
			s.resetDeadline()
		}
	}
	return nil
}

// resetDeadline restarts the timeout for the next reply.
func (s *Session) resetDeadline() {
	var deadline time.Time
	switch {
	case s.timeout > 0 && !s.hasReplied && !s.hasTimedOut:
		deadline = time.Now().Add(max(s.timeout, minFirstReplyTimeout))
	case s.timeout > 0:
		deadline = time.Now().Add(s.timeout)
	case !s.hasDeadline:
		return
	}
	_ = s.conn.SetReadDeadline(deadline)
	if s.hasDeadline = s.timeout > 0; s.ctx.Err() != nil { // the call may have overwritten the deadline that cancellation set
		_ = s.conn.SetReadDeadline(time.Now())
	}
}

func (s *Session) logFlushHint() {
	fmt.Fprintln(s.log, "settle: still waiting for the program's first reply; it must read its input line by line, and flush its output after each")
}

// readLine returns the next line. On a timeout it retains the partial line for the next call.
func (s *Session) readLine() ([]byte, error) {
	for {
		part, err := s.lines.ReadSlice('\n')
		if len(s.line)+len(part) > cap(s.line) { // doubling leaves less garbage than append does
			if err := memory.CheckAvailable(float64(2 * len(s.line))); err != nil {
				return nil, replyError{game.NewInputError("", "reading it %w", err), truncateLine(s.line)}
			}
			s.line = slices.Grow(s.line, len(s.line))
		}
		switch s.line = append(s.line, part...); {
		case err == nil:
			line := bytes.TrimSpace(bytes.TrimPrefix(s.line, []byte("\uFEFF")))
			s.line = s.line[:0]
			return line, nil
		case len(s.line) > maxLineBytes:
			return nil, replyError{game.NewInputError("", "it is longer than the limit of %d MB", maxLineBytes>>20), truncateLine(s.line)}
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, err
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, errOutputClosed
		}
	}
}

// ProgramError describes a failure of the program.
type ProgramError struct {
	// Message is a clause, such as "the program ended (exit status 1) in round 7".
	Message string
	// Output is the program's last output, and may be empty.
	Output string
	// HasReplied reports whether the program sent at least one reply.
	HasReplied bool

	cause error
}

// Unwrap returns the cause, which is a [game.InputError] if a reply exceeded a limit.
func (e *ProgramError) Unwrap() error { return e.cause }

func (e *ProgramError) Error() string {
	if e.Output == "" {
		return e.Message
	}
	return e.Message + "; its last output was:\n" + e.Output
}

// Close terminates the program and its process group. It returns nil unless the program failed.
func (s *Session) Close() *ProgramError {
	s.cancel()
	close(s.queue)
	exitDescription, output := s.conn.shutDown()
	replyErr, isReplyError := errors.AsType[replyError](s.err)
	switch {
	case s.err == nil:
		return nil
	case isReplyError:
		return &ProgramError{fmt.Sprintf("the program's reply in round %d cannot be used: %v", s.round, replyErr), replyErr.line, s.hasReplied, replyErr.error}
	case !errors.Is(s.err, errOutputClosed):
		return &ProgramError{fmt.Sprintf("by round %d %v", s.round, s.err), output, s.hasReplied, nil}
	case output == "" && len(s.line) > 0:
		output = truncateLine(s.line)
	}
	return &ProgramError{fmt.Sprintf("the program %s in round %d", exitDescription, s.round), output, s.hasReplied, nil}
}
