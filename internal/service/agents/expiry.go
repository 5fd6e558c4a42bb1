package agents

import (
	"cmp"
	"slices"
	"strings"

	"example.com/settle.git/internal/service/store"
)

// markDecisionsLost closes the open decisions ids of a as lost.
func markDecisionsLost(tx *store.Tx, a *agentRecord, ids ...string) {
	lost := loadLostDecisions(tx, a.name)
	for _, id := range ids {
		number, _ := a.parseDecisionID(id)
		lost.numbers = append(lost.numbers, number)
		tx.Delete(openTable, formatOpenDecisionKey(a.name, id))
	}
	slices.Sort(lost.numbers[len(lost.numbers)-len(ids):])
	a.Lost += len(ids)
	lost.save(tx, a.name)
	a.save(tx)
}

// ExpireDecisions marks the decisions past their deadline as lost, and removes those of deleted agents. It returns
// the number marked lost. It scans the store only if a deadline has passed or an agent was deleted.
func (s *Service) ExpireDecisions() (lost int, err error) {
	var expiredKeys []string
	err = s.store.Update(func(tx *store.Tx) error {
		expiredKeys = s.findExpiredKeys(tx)
		return nil
	})
	slices.Sort(expiredKeys) // by agent
	const chunkSize = 256
	for _, r := range applyBatch(s, slices.Collect(slices.Chunk(expiredKeys, chunkSize)), closeExpiredDecisions) {
		lost, err = lost+r.Reply, cmp.Or(err, r.Err)
	}
	if err != nil {
		s.store.View(func(*store.Tx) { s.mayHaveOrphans = true }) // forces a scan in the next call
	}
	return lost, err
}

// findExpiredKeys returns the keys of the open decisions that are to be closed.
func (s *Service) findExpiredKeys(tx *store.Tx) (expiredKeys []string) {
	now := s.now()
	if now.Before(s.nextDeadline) && !s.mayHaveOrphans {
		return nil
	}
	s.nextDeadline = now.Add(MaxTimeout)
	for key, open := range tx.All(openTable) {
		switch deadline, _ := decodeOpenDecision(open); {
		case now.After(deadline) || s.mayHaveOrphans && findDecisionAgent(tx, key) == nil:
			expiredKeys = append(expiredKeys, key)
		case deadline.Before(s.nextDeadline):
			s.nextDeadline = deadline
		}
	}
	s.mayHaveOrphans = false
	return expiredKeys
}

// findDecisionAgent returns the agent of an open decision, or nil if it has been deleted.
func findDecisionAgent(tx *store.Tx, key string) *agentRecord {
	name, id, _ := strings.Cut(key, "/")
	if a, err := loadAgent(tx, name); err == nil {
		if _, isValid := a.parseDecisionID(id); isValid {
			return a
		}
	}
	return nil
}

func closeExpiredDecisions(tx *store.Tx, keys *[]string) (lost int, _ error) {
	byAgent := map[string][]string{}
	for _, key := range *keys {
		if findDecisionAgent(tx, key) == nil {
			tx.Delete(openTable, key)
		} else if name, id, _ := strings.Cut(key, "/"); tx.Get(openTable, key) != nil {
			byAgent[name] = append(byAgent[name], id)
		}
	}
	for name, ids := range byAgent {
		a, err := loadAgent(tx, name)
		if err != nil {
			return 0, err
		}
		markDecisionsLost(tx, a, ids...)
		lost += len(ids)
	}
	return lost, nil
}
