// Package agents persists live agents in a store, and processes their decisions and feedback.
package agents

import (
	"errors"
	"fmt"
	"time"

	"example.com/settle.git/internal/service/store"
)

// Limits bounds the resources of a [Service].
type Limits struct {
	MaxAgents, MaxOpenDecisions int
	MaxStoreBytes               int // of the store's contents
	// Timeout is the default time after which an open decision counts as lost.
	Timeout time.Duration
}

// Service is safe for concurrent use.
type Service struct {
	Limits
	store *store.Store
	now   func() time.Time

	// The store's lock guards these.
	learners       learnerCache
	memoryProbe    memoryProbe
	nextDeadline   time.Time // no open decision expires before it
	mayHaveOrphans bool      // an open decision may belong to a deleted agent
	runID          uint32    // part of each decision ID, so that a restored store never repeats an ID
}

// New returns the service of the agents in a store.
func New(s *store.Store, limits Limits) *Service {
	return &Service{Limits: limits, store: s, now: time.Now, mayHaveOrphans: true, runID: newRandomTag(), learners: newLearnerCache()}
}

// The error of a rejected request wraps one of these, or is a [game.InputError].
var (
	ErrNotFound = errors.New("unknown")
	ErrConflict = errors.New("conflict")
	ErrExpired  = errors.New("too late")
	ErrLimit    = errors.New("limit")
)

type requestError struct {
	kind error
	text string
}

func newRequestError(kind error, format string, args ...any) error {
	return requestError{kind, fmt.Sprintf(format, args...)}
}

func (r requestError) Error() string { return r.text }
func (r requestError) Unwrap() error { return r.kind }

// Result is the reply to one request, or its error.
type Result[Reply any] struct {
	Reply Reply
	Err   error
}

// applyBatch calls apply for each of requests in order, and returns when their changes are on disk. A long batch
// is split into several transactions, which bounds both the wait of other callers and the size of a commit.
func applyBatch[Request, Reply any](s *Service, requests []Request, apply func(*store.Tx, *Request) (Reply, error)) []Result[Reply] {
	const maxTransactionDuration, maxTransactionBytes = 20 * time.Millisecond, 4 << 20
	results := make([]Result[Reply], len(requests))
	for next := 0; next < len(requests); {
		first := next
		err := s.store.Update(func(tx *store.Tx) error {
			for startTime := time.Now(); next == first || next < len(requests) && tx.PendingBytes() < maxTransactionBytes && time.Since(startTime) < maxTransactionDuration; next++ {
				r := &results[next]
				r.Err = tx.RunAtomically(func(tx *store.Tx) (err error) {
					r.Reply, err = apply(tx, &requests[next])
					return err
				})
			}
			return nil
		})
		if err != nil {
			for next = first; next < len(requests); next++ {
				results[next] = Result[Reply]{Err: err}
			}
		}
	}
	return results
}

// Totals summarises the store's contents.
type Totals struct{ AgentCount, OpenDecisionCount, StoreBytes int }

// Totals returns the current counts and size.
func (s *Service) Totals() (totals Totals) {
	s.store.View(func(tx *store.Tx) { totals = Totals{tx.Len(agentsTable), tx.Len(openTable), tx.Size()} })
	return totals
}
