package agents

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/service/store"
)

// CreateRequest is the body of a request to create an agent.
type CreateRequest struct {
	Agent string `json:"agent"`
	Settings
	Seed    *Unsigned `json:"seed"`
	Player  Unsigned  `json:"player"`
	Timeout *float64  `json:"timeout"` // seconds
	Context *Unsigned `json:"context"`
	Others  *Unsigned `json:"others"`
}

// Settings is the part of a [CreateRequest] that defines the learner, and that agents may share.
type Settings struct {
	Actions  jsontext.Value `json:"actions,omitzero"`
	Choices  jsontext.Value `json:"choices,omitzero"`
	Start    jsontext.Value `json:"start,omitzero"`
	Feedback jsontext.Value `json:"feedback,omitzero"`
	Learner  jsontext.Value `json:"learner,omitzero"`
}

// Agent is the representation of an agent in replies.
type Agent struct {
	Name      string         `json:"name"`
	Learner   string         `json:"learner"`
	Decisions int            `json:"decisions"`
	Feedbacks int            `json:"feedbacks"`
	Lost      int            `json:"lost"`
	Open      int            `json:"open"`
	Reception float64        `json:"reception"`
	Strategy  []float64      `json:"strategy"`
	Seed      uint64         `json:"seed"`
	Player    int            `json:"player"`
	Timeout   float64        `json:"timeout"`
	Settings  jsontext.Value `json:"settings"`
	IsNew     bool           `json:"-"`
}

// Limits of one agent.
const (
	maxNameLength    = 128
	maxSettingsBytes = 64 << 10
	MaxTimeout       = 10 * 365 * 24 * time.Hour
)

// CreateAgents creates each requested agent that does not exist.
func (s *Service) CreateAgents(requests ...CreateRequest) []Result[Agent] {
	return applyBatch(s, requests, s.createAgent)
}

func (s *Service) createAgent(tx *store.Tx, c *CreateRequest) (Agent, error) {
	a, err := c.buildRecord()
	if err != nil {
		return Agent{}, err
	}
	requested := a.settings
	if a.settings, err = s.getCompleteSettings(a); err != nil {
		return Agent{}, err
	}
	if old, err := loadAgent(tx, a.name); err == nil {
		// A later release may fill in more defaults than the one that created the agent.
		if settings, err := s.getCompleteSettings(old); err != nil || !matchesSettings(settings, requested, a.settings) || !a.matchesOptions(old) {
			return Agent{}, newRequestError(ErrConflict, "the agent %s exists with other settings; delete it first, or use another name", source.QuoteTruncated(a.name))
		}
		return s.describeAgent(old)
	}
	if tx.Len(agentsTable) >= s.MaxAgents {
		return Agent{}, newRequestError(ErrLimit, "the server has its limit of %d agents; delete some, or raise --max-agents", s.MaxAgents)
	}
	if err := s.checkCapacity(tx); err != nil {
		return Agent{}, err
	}
	tx.Put(settingsTable, a.name, a.settings)
	a.save(tx)
	description, err := s.describeAgent(a)
	description.IsNew = true
	return description, err
}

func (s *Service) getCompleteSettings(a *agentRecord) ([]byte, error) {
	k, err := s.learners.getForAgent(a)
	if err != nil {
		return nil, err
	}
	return k.settings, nil
}

// matchesOptions reports whether old has the seed, player, timeout and view sizes that a requests.
func (a *agentRecord) matchesOptions(old *agentRecord) bool {
	return a.Seed == old.Seed && a.Player == old.Player && a.timeout == old.timeout &&
		cmp.Or(a.context, old.context) == old.context && cmp.Or(a.others, old.others) == old.others
}

func (c *CreateRequest) buildRecord() (a *agentRecord, err error) {
	if err := checkName(c.Agent); err != nil {
		return nil, err
	}
	a = &agentRecord{name: c.Agent, tag: newRandomTag()}
	if a.Seed, a.Player = deriveSeed(c.Agent), int(c.Player); c.Seed != nil {
		a.Seed = uint64(*c.Seed)
	}
	if c.Player > math.MaxInt32 {
		return nil, game.NewInputError("player", "must be at most %d", math.MaxInt32)
	}
	if c.Timeout != nil {
		if *c.Timeout < time.Millisecond.Seconds() || *c.Timeout > MaxTimeout.Seconds() {
			return nil, game.NewInputError("timeout", "must be in seconds, from 0.001 to ten years")
		}
		a.timeout = time.Duration(*c.Timeout * float64(time.Second))
	}
	if c.Context != nil {
		err = setViewSize(&a.context, "context", int(*c.Context))
	}
	if c.Others != nil && err == nil {
		err = setViewSize(&a.others, "others", int(*c.Others))
	}
	if err != nil {
		return nil, err
	}
	if a.settings, err = json.Marshal(c.Settings, jsonopt.Exact, jsontext.PreserveRawStrings(true)); err == nil && len(a.settings) > maxSettingsBytes {
		err = game.NewInputError("", "an agent's settings are limited to %d kB", maxSettingsBytes>>10)
	}
	return a, err
}

// setViewSize stores size+1 in field. It returns an error that names key if size is out of range, or differs from
// the stored size.
func setViewSize(field *int, key string, size int) error {
	switch {
	case size < 0 || size > spec.MaxAgentSize:
		return game.NewInputError(key, "may have from 0 to %d numbers", spec.MaxAgentSize)
	case *field != 0 && *field != size+1:
		return game.NewInputError(key, "has %d numbers, and this agent takes %d each time", size, *field-1)
	}
	*field = size + 1
	return nil
}

// deriveSeed hashes name, so that agents explore independently by default. The result is below 2^53, so that
// JavaScript represents it exactly.
func deriveSeed(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64() % (1 << 53)
}

func checkName(name string) error {
	const punctuation = "-_.:@"
	isInvalidRune := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	}
	if name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, isInvalidRune) || strings.ContainsAny(name[:1], punctuation) {
		return game.NewInputError("agent", "%s is not a valid name: use up to %d ASCII letters, digits and %s, with a letter or a digit first", source.QuoteTruncated(name), maxNameLength, punctuation)
	}
	return nil
}

func (s *Service) getTimeout(a *agentRecord) time.Duration { return cmp.Or(a.timeout, s.Timeout) }

func (s *Service) describeAgent(a *agentRecord) (Agent, error) {
	k, err := s.learners.getForAgent(a)
	if err != nil {
		return Agent{}, err
	}
	strategy, err := k.Strategy(&a.Agent)
	return Agent{
		Name: a.name, Learner: k.ruleName, Decisions: a.Decisions, Feedbacks: a.Feedbacks, Lost: a.Lost, Open: a.countOpenDecisions(), Reception: a.EstimateReceptionProbability(),
		Strategy: strategy, Seed: a.Seed, Player: a.Player, Timeout: s.getTimeout(a).Seconds(), Settings: a.settings,
	}, err
}

// GetAgents returns the agents with the given names.
func (s *Service) GetAgents(names ...string) []Result[Agent] {
	const agentsPerTransaction = 50 // bounds the time for which other callers wait for the lock
	results := make([]Result[Agent], len(names))
	for first := 0; first < len(names); first += agentsPerTransaction {
		s.store.View(func(tx *store.Tx) {
			for i := first; i < min(first+agentsPerTransaction, len(names)); i++ {
				a, err := loadAgent(tx, names[i])
				if results[i].Err = err; err == nil {
					results[i].Reply, results[i].Err = s.describeAgent(a)
				}
			}
		})
	}
	return results
}

// Page is one page of the agents, sorted by name.
type Page struct {
	Agents []Agent `json:"agents"`
	Next   string  `json:"next,omitempty"` // the name after which the next page starts
}

// ListAgents returns up to limit agents whose names sort after the name after.
func (s *Service) ListAgents(after string, limit int) (Page, error) {
	var names []string
	s.store.View(func(tx *store.Tx) { names = tx.Keys(agentsTable) })
	names = slices.DeleteFunc(names, func(name string) bool { return name <= after })
	slices.Sort(names)
	page := Page{Agents: []Agent{}}
	if len(names) > limit {
		names, page.Next = names[:limit], names[limit-1]
	}
	for _, r := range s.GetAgents(names...) {
		if r.Err == nil {
			page.Agents = append(page.Agents, r.Reply)
		} else if !errors.Is(r.Err, ErrNotFound) { // skips an agent that was deleted concurrently
			return page, r.Err
		}
	}
	return page, nil
}

// DeleteAgent removes an agent. The next [Service.ExpireDecisions] removes its open decisions.
func (s *Service) DeleteAgent(name string) error {
	return s.store.Update(func(tx *store.Tx) error {
		a, err := loadAgent(tx, name)
		if err != nil {
			return err
		}
		for _, t := range []store.Table{agentsTable, settingsTable, modelsTable, lostTable, epochsTable} {
			tx.Delete(t, name)
		}
		s.mayHaveOrphans = s.mayHaveOrphans || a.countOpenDecisions() > 0
		return nil
	})
}
