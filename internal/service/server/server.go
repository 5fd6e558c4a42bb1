// Package server serves the agents of package live over HTTP.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/service/store"
)

// Options configure a [Server].
type Options struct {
	DataDirectory string
	Address       string
	Token         string // if empty, generated and stored in DataDirectory
	BackupFile    string // to restore at start, or empty
	// CertificateFile and KeyFile are PEM files, or both empty.
	CertificateFile, KeyFile string
	agents.Limits

	Version string
	Log     io.Writer
}

// Server is a listening HTTP server, which handles requests during [Server.Serve].
type Server struct {
	URL       string
	TokenFile string // empty if the token was given
	// IsTokenExposed reports that the token would cross a network unencrypted.
	IsTokenExposed bool

	options   Options
	startTime time.Time
	log       *log.Logger
	listener  net.Listener
	store     *store.Store
	agents    *agents.Service
	meters    *metricRegistry
}

// Open listens on o.Address, and opens o.DataDirectory.
func Open(o Options) (s *Server, err error) {
	s = &Server{options: o, startTime: time.Now(), log: log.New(o.Log, "settle: ", log.LstdFlags|log.Lmsgprefix)}
	// The options are validated first, so that an invalid one leaves no restored directory behind.
	tlsConfig, err := o.loadTLSConfig()
	if err != nil {
		return nil, err
	}
	if s.listener, err = net.Listen("tcp", o.Address); err != nil {
		return nil, fmt.Errorf("%w; is another server running? --listen takes another address", err)
	}
	if err := s.openDataDirectory(); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	address := s.listener.Addr().(*net.TCPAddr)
	if s.URL, s.IsTokenExposed = "http://"+address.String(), !address.IP.IsLoopback(); tlsConfig != nil {
		s.URL, s.IsTokenExposed, s.listener = "https://"+address.String(), false, tls.NewListener(s.listener, tlsConfig)
	}
	s.agents = agents.New(s.store, o.Limits)
	s.meters = newMetricRegistry()
	return s, nil
}

func (o Options) loadTLSConfig() (*tls.Config, error) {
	if o.CertificateFile == "" && o.KeyFile == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(o.CertificateFile, o.KeyFile)
	if err != nil {
		return nil, game.NewInputError("", "cannot use the certificate %s with the key %s: %w", o.CertificateFile, o.KeyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

func (s *Server) openDataDirectory() (err error) {
	o, path := &s.options, filepath.Join(s.options.DataDirectory, "store.db")
	if err := os.MkdirAll(o.DataDirectory, 0o700); err != nil {
		return err
	}
	if o.BackupFile != "" {
		if err := restoreBackup(path, o.BackupFile, o.MaxStoreBytes); err != nil {
			return game.NewInputError("", "%s: %w", o.BackupFile, err)
		}
	}
	if s.store, err = store.Open(path); err != nil {
		return err
	}
	if o.Token == "" {
		s.TokenFile = filepath.Join(o.DataDirectory, "token")
		if o.Token, err = loadOrCreateToken(s.TokenFile); err != nil {
			return errors.Join(err, s.store.Close())
		}
	}
	syncDirectory(o.DataDirectory)
	syncDirectory(filepath.Dir(o.DataDirectory))
	return nil
}

func restoreBackup(path, backup string, maxBytes int) error {
	file, err := os.Open(backup)
	if err != nil {
		return errors.Unwrap(err) // the caller adds the path
	}
	defer file.Close()
	return store.Restore(path, file, 2*maxBytes) // feedback may take a store past its limit
}

// syncDirectory makes the entries of the directory at path durable, on systems that support it.
func syncDirectory(path string) {
	if directory, err := os.Open(path); err == nil {
		_, _ = directory.Sync(), directory.Close()
	}
}

// Serve handles requests until ctx is cancelled. It then finishes those in progress, and closes the store.
func (s *Server) Serve(ctx context.Context) error {
	const timeout = 10 * time.Second
	httpServer := &http.Server{
		Handler: s.newHandler(), ErrorLog: s.log, MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: timeout, ReadTimeout: time.Minute, WriteTimeout: 10 * time.Minute, IdleTimeout: 5 * time.Minute,
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var workers sync.WaitGroup
	var failure error
	workers.Go(func() { s.runExpiryLoop(ctx) })
	workers.Go(func() {
		if err := httpServer.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
		stop()
	})
	<-ctx.Done()
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if httpServer.Shutdown(shutdownCtx) != nil {
		_ = httpServer.Close() // an aborted request has not been acknowledged
	}
	workers.Wait()
	return errors.Join(failure, s.store.Close())
}

// runExpiryLoop expires decisions periodically, using at most a twentieth of the time. It also logs when the store
// starts and stops failing.
func (s *Server) runExpiryLoop(ctx context.Context) {
	const minInterval, maxInterval, intervalRatio = 100 * time.Millisecond, 10 * time.Second, 20
	var failure error
	for interval := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		startTime := time.Now()
		lost, _ := s.agents.ExpireDecisions() // only a commit can fail, which is logged below
		s.meters.runLocked(func() { s.meters.outcomes[agents.Lost] += lost })
		interval = min(max(intervalRatio*time.Since(startTime), minInterval), maxInterval)
		before := failure
		if failure = s.store.LastCommitError(); failure != nil && before == nil {
			s.log.Print(failure)
		} else if failure == nil && before != nil {
			s.log.Print("the store can be written again")
		}
	}
}
