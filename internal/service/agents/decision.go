package agents

import (
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/service/store"
)

// DecisionRequest asks an agent for a decision.
type DecisionRequest struct {
	Agent   string  `json:"agent"`
	Context Numbers `json:"context"`
}

// Decision is the reply to a [DecisionRequest].
type Decision struct {
	ID     string    `json:"id"`
	Action []float64 `json:"action"`
	Choice string    `json:"choice,omitempty"`
}

// Decide opens a decision for each request.
func (s *Service) Decide(requests ...DecisionRequest) []Result[Decision] {
	return applyBatch(s, requests, s.openDecision)
}

func (s *Service) openDecision(tx *store.Tx, q *DecisionRequest) (d Decision, err error) {
	a, err := loadAgent(tx, q.Agent)
	if err != nil {
		return d, err
	}
	if tx.Len(openTable) >= s.MaxOpenDecisions {
		return d, newRequestError(ErrLimit, "the server has its limit of %d open decisions; send their feedback, shorten the timeout, or raise --max-open", s.MaxOpenDecisions)
	}
	if err := s.checkCapacity(tx); err != nil {
		return d, err
	}
	k, err := s.getLearnerForView(a, &a.context, "context", q.Context)
	if err != nil {
		return d, err
	}
	decision, err := k.Decide(&a.Agent, q.Context)
	if err != nil {
		return d, err
	}
	if d = (Decision{ID: a.formatLatestID(s.runID), Action: decision.Action}); decision.Choice >= 0 {
		d.Action, d.Choice = []float64{float64(decision.Choice)}, k.choices[decision.Choice]
	}
	deadline := s.now().Add(s.getTimeout(a))
	if deadline.Before(s.nextDeadline) {
		s.nextDeadline = deadline
	}
	tx.Put(openTable, formatOpenDecisionKey(a.name, d.ID), encodeOpenDecision(deadline, decision.Memo))
	recordEpoch(tx, a, s.runID)
	a.save(tx)
	return d, nil
}

// getLearnerForView returns the compiled learner of a. If that observes actions, len(numbers) first sets or must
// match size, the view size named key.
func (s *Service) getLearnerForView(a *agentRecord, size *int, key string, numbers Numbers) (*compiledLearner, error) {
	k, err := s.learners.getForAgent(a)
	if err != nil || !k.observesActions {
		return k, err
	}
	if err := setViewSize(size, key, len(numbers)); err != nil {
		return nil, err
	}
	return s.learners.getForAgent(a)
}

// Feedback reports the result of a decision.
type Feedback struct {
	Agent    string   `json:"agent"`
	ID       string   `json:"id"`
	Reward   *float64 `json:"reward"`
	Cost     *float64 `json:"cost"`
	Gradient Numbers  `json:"gradient"`
	Others   Numbers  `json:"others"`
	Lost     bool     `json:"lost"`
}

// FeedbackReply is the reply to a [Feedback].
type FeedbackReply struct {
	Outcome Outcome `json:"outcome"`
}

// Outcome is the effect of a [Feedback].
type Outcome string

// The outcomes. Closed is for a decision that is too old to determine whether it had feedback.
const (
	Applied  Outcome = "applied"
	Lost     Outcome = "lost"
	Repeated Outcome = "repeated"
	Closed   Outcome = "closed"
)

// Learn applies each feedback, and closes its decision.
func (s *Service) Learn(feedback ...Feedback) []Result[FeedbackReply] {
	return applyBatch(s, feedback, s.applyFeedback)
}

func (s *Service) applyFeedback(tx *store.Tx, f *Feedback) (FeedbackReply, error) {
	a, err := loadAgent(tx, f.Agent)
	if err != nil {
		return FeedbackReply{}, err
	}
	number, isValid := a.parseDecisionID(f.ID)
	if !isValid {
		return FeedbackReply{}, newRequestError(ErrNotFound, "the agent %s has made no decision %s", source.QuoteTruncated(a.name), source.QuoteTruncated(f.ID))
	}
	key := formatOpenDecisionKey(a.name, f.ID)
	open := tx.Get(openTable, key)
	deadline, memo := decodeOpenDecision(open)
	switch {
	case open == nil:
		return s.handleClosedDecision(tx, a, number, f)
	case f.Lost && (f.Reward != nil || f.Cost != nil || f.Gradient != nil):
		return FeedbackReply{}, game.NewInputError("lost", "feedback that is lost has no reward, cost or gradient")
	case f.Lost:
		markDecisionsLost(tx, a, f.ID)
		return FeedbackReply{Lost}, nil
	case s.now().After(deadline):
		return FeedbackReply{}, s.newExpiredError(a, f) // the next ExpireDecisions counts it as lost
	}
	k, err := s.getLearnerForView(a, &a.others, "others", f.Others)
	if err != nil {
		return FeedbackReply{}, err
	}
	signal, err := f.extractSignal(k.feedbackKind)
	if err != nil {
		return FeedbackReply{}, err
	}
	if err := k.Learn(&a.Agent, memo, signal, f.Others); err != nil {
		return FeedbackReply{}, err
	}
	tx.Delete(openTable, key)
	a.save(tx)
	return FeedbackReply{Applied}, nil
}

// handleClosedDecision returns the reply to feedback f for decision number, which is already closed.
func (s *Service) handleClosedDecision(tx *store.Tx, a *agentRecord, number int, f *Feedback) (FeedbackReply, error) {
	epochs := loadEpochs(tx, a.name)
	runID, isRecorded := findRunID(epochs, number)
	switch lost := loadLostDecisions(tx, a.name); {
	case isRecorded && f.ID != a.formatID(number, runID):
		return FeedbackReply{}, newRequestError(ErrNotFound, "the agent %s has made no decision %s, or it was discarded when a backup was restored", source.QuoteTruncated(a.name), source.QuoteTruncated(f.ID))
	case slices.Contains(lost.numbers, number) && !f.Lost:
		return FeedbackReply{}, s.newExpiredError(a, f)
	case number <= lost.maxEvicted || !isRecorded && len(epochs) == maxEpochs:
		return FeedbackReply{Closed}, nil
	}
	return FeedbackReply{Repeated}, nil
}

func (s *Service) newExpiredError(a *agentRecord, f *Feedback) error {
	return newRequestError(ErrExpired, "the decision %s counts as lost; the agent waits %v for feedback", source.QuoteTruncated(f.ID), s.getTimeout(a))
}

// maxSignalMagnitude keeps the squares of signals finite, so that one outlier cannot freeze or corrupt an agent.
const maxSignalMagnitude = 1e100

func (f *Feedback) extractSignal(kind feedback.Kind) (signal []float64, err error) {
	switch {
	case kind == feedback.Full && f.Gradient == nil:
		return nil, game.NewInputError("", `the agent learns from full feedback, and needs a "gradient"`)
	case kind == feedback.Full:
		signal = f.Gradient
	case (f.Reward == nil) == (f.Cost == nil):
		return nil, game.NewInputError("", `the agent learns from payoffs, and needs either a "reward" or a "cost"; if there is none, send {"lost": true}`)
	case f.Reward != nil:
		signal = []float64{*f.Reward}
	default:
		signal = []float64{-*f.Cost}
	}
	if slices.ContainsFunc(signal, func(x float64) bool { return x < -maxSignalMagnitude || x > maxSignalMagnitude }) {
		return nil, game.NewInputError("", "feedback must lie between ±%g", maxSignalMagnitude)
	}
	return signal, nil
}
