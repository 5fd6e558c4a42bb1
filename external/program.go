// Package external runs the user's program as the game or as a learner. The program reads one JSON request per
// line, and writes one reply per line; docs/external.md specifies the protocol.
package external

import (
	"bufio"
	"context"
	"io"
	"net"
	"syscall"
	"time"

	"example.com/settle.git/game"
)

// Program specifies how to connect to the user's program. Set either Command or Socket.
type Program struct {
	// Command is the program and its arguments. It is started for each run, and no shell reads it.
	Command []string
	// Socket is the path of a Unix socket on which a running program listens. Each run connects once.
	Socket string
	// Log receives the program's standard error, and a hint if its first reply is late. It may be nil.
	Log io.Writer
}

// IsSet reports whether Command or Socket is set.
func (p Program) IsSet() bool { return len(p.Command) > 0 || p.Socket != "" }

// SessionBinder is a game or a rule that communicates with the program.
type SessionBinder[T any] interface {
	// WithSession returns a copy that sends its requests through the given session.
	WithSession(*Session) T
}

// A connection is a bidirectional stream to a program.
type connection interface {
	io.ReadWriter
	syscall.Conn
	SetReadDeadline(time.Time) error
	// shutDown closes the connection, and returns how the program ended and the tail of its standard error.
	shutDown() (exitDescription, lastOutput string)
}

// Start opens a session, which the caller must close. The returned context is cancelled if the program fails.
func (p Program) Start(ctx context.Context) (context.Context, *Session, error) {
	if p.Log == nil {
		p.Log = io.Discard
	}
	l, err := p.connect()
	if err != nil {
		return nil, nil, err
	}
	s := &Session{conn: l, lines: bufio.NewReaderSize(newPollingReader(l), 1<<16), log: p.Log, queue: make(chan []byte, maxQueuedExchanges)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	context.AfterFunc(s.ctx, func() { _ = l.SetReadDeadline(time.Now()) })
	go s.writeQueued()
	return s.ctx, s, nil
}

func (p Program) connect() (connection, error) {
	if p.Socket == "" {
		return startProcess(p.Command, p.Log)
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: p.Socket})
	if err != nil {
		return nil, game.NewInputError("", "cannot reach the program: %w", err)
	}
	return socketConnection{conn}, nil
}

type socketConnection struct{ *net.UnixConn }

func (s socketConnection) shutDown() (exitDescription, lastOutput string) {
	_ = s.Close()
	return "closed its connection", ""
}
