package live

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"

	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/learn"
)

// A modelCodec serialises the state of a [learn.Stateful]. The methods of a nil codec are no-ops.
type modelCodec struct {
	state     any
	initial   []byte
	lastSaved []byte // the encoding of state, or nil if a program has run since the last save
}

func newModelCodec(learner learn.Learner) (*modelCodec, error) {
	stateful, ok := learner.(learn.Stateful)
	if !ok {
		return nil, nil
	}
	m := &modelCodec{state: stateful.State(0, 0)}
	var err error
	m.initial, err = json.Marshal(m.state, jsonopt.Exact)
	return m, err
}

// loadState decodes saved, and resets the fields that it omits to their initial values.
func (m *modelCodec) loadState(saved []byte) error {
	if m == nil {
		return nil
	}
	lastSaved := m.lastSaved
	if m.lastSaved = nil; lastSaved != nil && bytes.Equal(lastSaved, saved) {
		return nil
	}
	if err := json.Unmarshal(m.initial, m.state); err != nil || saved == nil {
		return err
	}
	return json.Unmarshal(saved, m.state)
}

// saveState encodes the state. With changesOnly it omits the fields that have their initial values, whose shape
// depends on the [View].
func (m *modelCodec) saveState(changesOnly bool) (saved []byte, err error) {
	if m == nil {
		return nil, nil
	}
	if saved, err = json.Marshal(m.state, jsonopt.Exact); err == nil && changesOnly {
		var current, initial map[string]jsontext.Value
		_, _ = json.Unmarshal(saved, &current), json.Unmarshal(m.initial, &initial) // both are outputs of json.Marshal
		maps.DeleteFunc(current, func(field string, value jsontext.Value) bool { return bytes.Equal(value, initial[field]) })
		saved, err = json.Marshal(current, jsonopt.Exact)
	}
	m.lastSaved = saved
	return saved, err
}
