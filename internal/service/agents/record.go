package agents

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/service/store"
	"example.com/settle.git/live"
)

// The tables of [store.Format] 1. All but openTable are keyed by an agent's name. Numbers are uvarints.
const (
	agentsTable   store.Table = iota // the fields of [agentRecord.save], then the learner's variables by name
	settingsTable                    // JSON, with every default filled in
	modelsTable                      // JSON, if the learner has a model
	lostTable                        // the numbers of a [lostDecisions]
	openTable                        // by name/id: the deadline in Unix nanoseconds, then the memo by name
	epochsTable                      // the numbers of each [epoch]
)

// An agentRecord is the decoded state of an agent, valid for one request.
type agentRecord struct {
	live.Agent
	name     string
	settings []byte
	tag      uint32        // distinguishes its decisions from those of a deleted agent with the same name
	timeout  time.Duration // 0 for the service's default
	// The sizes of the view plus one, or 0 until the first request sets them.
	context, others int
}

func newRandomTag() uint32 { return rand.Uint32() }

func appendUvarints(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// A uvarintReader consumes uvarints from a record. It does not validate them, since the store has checksums.
type uvarintReader []byte

func (r *uvarintReader) readUint64() uint64 {
	n, length := binary.Uvarint(*r)
	*r = (*r)[max(length, 0):]
	return n
}

func (r *uvarintReader) readInt() int { return int(r.readUint64()) }

func loadAgent(tx *store.Tx, name string) (*agentRecord, error) {
	r := uvarintReader(tx.Get(agentsTable, name))
	if r == nil {
		return nil, newRequestError(ErrNotFound, "there is no agent named %s", source.QuoteTruncated(name))
	}
	a := &agentRecord{name: name, settings: tx.Get(settingsTable, name)}
	a.Seed, a.Player, a.Decisions, a.Feedbacks, a.Lost = r.readUint64(), r.readInt(), r.readInt(), r.readInt(), r.readInt()
	a.tag, a.timeout, a.context, a.others = uint32(r.readUint64()), time.Duration(r.readUint64()), r.readInt(), r.readInt()
	a.State, a.Model = r, tx.Get(modelsTable, name)
	return a, nil
}

func (a *agentRecord) save(tx *store.Tx) {
	var buffer [9 * binary.MaxVarintLen64]byte
	numbers := appendUvarints(buffer[:0], a.Seed, uint64(a.Player), uint64(a.Decisions), uint64(a.Feedbacks), uint64(a.Lost),
		uint64(a.tag), uint64(a.timeout), uint64(a.context), uint64(a.others))
	tx.Put(agentsTable, a.name, slices.Concat(numbers, a.State))
	if a.Model != nil && string(a.Model) != string(tx.Get(modelsTable, a.name)) {
		tx.Put(modelsTable, a.name, a.Model)
	}
}

func (a *agentRecord) countOpenDecisions() int { return a.Decisions - a.Feedbacks - a.Lost }

func (a *agentRecord) getObservationSizes() live.View {
	return live.View{Context: max(a.context-1, 0), Others: max(a.others-1, 0)}
}

// formatLatestID returns the ID of the latest decision: its number, a dash, and the agent's tag and runID in hex.
func (a *agentRecord) formatLatestID(runID uint32) string { return a.formatID(a.Decisions, runID) }

func (a *agentRecord) formatID(number int, runID uint32) string {
	return fmt.Sprintf("%d-%08x%08x", number, a.tag, runID)
}

// parseDecisionID returns the number in id, and whether the agent has made that decision.
func (a *agentRecord) parseDecisionID(id string) (number int, isValid bool) {
	digits, hex, _ := strings.Cut(id, "-")
	number, _ = strconv.Atoi(digits)
	tags, err := strconv.ParseUint(hex, 16, 64)
	return number, err == nil && number >= 1 && number <= a.Decisions && id == a.formatID(number, uint32(tags))
}

func formatOpenDecisionKey(name, id string) string { return name + "/" + id }

func encodeOpenDecision(deadline time.Time, memo []byte) []byte {
	return append(appendUvarints(make([]byte, 0, binary.MaxVarintLen64+len(memo)), uint64(deadline.UnixNano())), memo...)
}

func decodeOpenDecision(r uvarintReader) (deadline time.Time, memo []byte) {
	deadline = time.Unix(0, int64(r.readUint64()))
	return deadline, r
}

// lostDecisions distinguishes lost decisions from those that had feedback, in bounded space.
type lostDecisions struct {
	maxEvicted int   // the highest decision number that was evicted from numbers
	numbers    []int // in the order of their loss
}

const maxLostDecisions = 256

func loadLostDecisions(tx *store.Tx, name string) (l lostDecisions) {
	r := uvarintReader(tx.Get(lostTable, name))
	for l.maxEvicted = r.readInt(); len(r) > 0; {
		l.numbers = append(l.numbers, r.readInt())
	}
	return l
}

func (l lostDecisions) save(tx *store.Tx, name string) {
	for ; len(l.numbers) > maxLostDecisions; l.numbers = l.numbers[1:] {
		l.maxEvicted = max(l.maxEvicted, l.numbers[0])
	}
	record := appendUvarints(nil, uint64(l.maxEvicted))
	for _, number := range l.numbers {
		record = appendUvarints(record, uint64(number))
	}
	tx.Put(lostTable, name, record)
}
