package agents

import (
	"bytes"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/live"
)

// A compiledLearner is shared by all agents with the same settings and view.
type compiledLearner struct {
	*live.Learner
	settings        []byte // with every default filled in
	ruleName        string
	feedbackKind    feedback.Kind
	observesActions bool     // it uses context and others
	choices         []string // nil for continuous actions
	estimatedBytes  int
}

type cacheKey struct {
	settings string
	view     live.View
}

// A learnerCache evicts random entries when totalBytes would exceed maxBytes.
type learnerCache struct {
	byKey                map[cacheKey]*compiledLearner
	totalBytes, maxBytes int
}

func newLearnerCache() learnerCache {
	const (
		maxBytes       = 192 << 20 // about 1,000 small learners
		maxMemoryShare = 0.125     // leaves most of the memory to the store
	)
	return learnerCache{byKey: map[cacheKey]*compiledLearner{}, maxBytes: int(min(maxBytes, maxMemoryShare*memory.Limit()))}
}

func (c *learnerCache) getOrCompile(settings []byte, view live.View) (*compiledLearner, error) {
	if k := c.byKey[cacheKey{string(settings), view}]; k != nil && !k.HasFailed() {
		return k, nil
	}
	k, err := compileLearner(settings, view)
	if err != nil {
		return nil, err
	}
	c.put(cacheKey{string(settings), view}, k)
	// The agent is stored with its complete settings, so caching under those avoids a second compilation.
	if complete := (cacheKey{string(k.settings), view}); c.byKey[complete] == nil {
		c.put(complete, k)
	}
	return k, nil
}

func (c *learnerCache) put(key cacheKey, k *compiledLearner) {
	c.evict(key)
	for other := range c.byKey {
		if c.totalBytes+k.estimatedBytes <= c.maxBytes {
			break
		}
		c.evict(other)
	}
	c.byKey[key], c.totalBytes = k, c.totalBytes+k.estimatedBytes
}

func (c *learnerCache) evict(key cacheKey) {
	if k := c.byKey[key]; k != nil {
		c.totalBytes -= k.estimatedBytes
		delete(c.byKey, key)
	}
}

func (c *learnerCache) getForAgent(a *agentRecord) (*compiledLearner, error) {
	return c.getOrCompile(a.settings, a.getObservationSizes())
}

// matchesSettings reports whether an agent's stored settings are those of a request, given as it was sent
// and with its defaults. The request that made an agent of format 1 still matches it.
func matchesSettings(stored, requested, complete []byte) bool {
	if bytes.Equal(stored, complete) {
		return true
	}
	format1, err := catalog.Builtin.CompleteFormat1Agent(requested)
	return err == nil && bytes.Equal(stored, format1)
}

func compileLearner(settings []byte, view live.View) (*compiledLearner, error) {
	e, complete, err := catalog.Builtin.ReadAgent(settings)
	if err != nil {
		return nil, err
	}
	learner, err := live.New(e, view)
	if err != nil {
		return nil, err
	}
	const baseBytes, bytesPerComponent = 150 << 10, 4 << 10 // an estimate of the compiled programs and their buffers
	rule, group := e.Learners[0], e.Game.Groups()[0]
	return &compiledLearner{
		Learner: learner, settings: complete, ruleName: rule.Name(), feedbackKind: e.Feedback.EffectiveKind(),
		observesActions: rule.Needs().Feedback == feedback.PayoffAndActions, choices: group.Actions[0].Choices,
		estimatedBytes: baseBytes + bytesPerComponent*group.ComponentCount(),
	}, nil
}
