package tape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Named gives the variable the name under which it is saved, and returns it. Saved names persist across
// releases: give a variable a new one if its meaning changes, and see [Batch.AddMigration].
func (v *Var) Named(name string) *Var {
	v.name = name
	return v
}

// NamedVars returns the batch's variables that have names.
func (b *Batch) NamedVars() []*Var {
	return slices.DeleteFunc(slices.Clone(b.vars), func(v *Var) bool { return v.name == "" })
}

// WithNamePrefix prepends prefix to the name of each variable that f creates, so that a component can be used twice.
func (b *Batch) WithNamePrefix(prefix string, f func()) {
	first, firstMigration := len(b.vars), len(b.migrations)
	f()
	for i := firstMigration; i < len(b.migrations); i++ {
		b.migrations[i].prefix = prefix + " " + b.migrations[i].prefix
	}
	for _, v := range b.vars[first:] {
		if v.name != "" {
			v.name = prefix + " " + v.name
		}
	}
}

// SetsUnnamedVar reports whether the recording has set a variable that has no name.
func (b *Batch) SetsUnnamedVar() bool {
	return slices.ContainsFunc(b.vars, func(v *Var) bool { return v.name == "" && v.current != v.start })
}

// State saves and loads some variables of a batch of one replicate and one player.
//
// The saved form has, for each variable, its name and then its numbers, each after its length in
// bytes as a uvarint. Numbers are little-endian float64s. The order of the variables is irrelevant.
type State struct {
	vars    []*Var // by name
	initial []byte
}

// NewState takes the variables' current values as their initial ones. Their names must differ.
func NewState(vars ...*Var) *State {
	s := &State{vars: slices.SortedFunc(slices.Values(vars), func(a, b *Var) int { return strings.Compare(a.name, b.name) })}
	for i := 1; i < len(vars); i++ {
		if s.vars[i].name == s.vars[i-1].name {
			panic("tape: two variables are named " + s.vars[i].name)
		}
	}
	s.initial = s.Save(nil)
	return s
}

func (v *Var) savedNumbers() []float64 { return v.start.data[:v.start.Size] }

// Save appends the saved form to dst.
func (s *State) Save(dst []byte) []byte {
	dst = slices.Grow(dst, len(s.initial))
	for _, v := range s.vars {
		dst = appendVariable(dst, v.name, v.savedNumbers())
	}
	return dst
}

func appendVariable(dst []byte, name string, numbers []float64) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(len(name))), name...)
	dst = binary.AppendUvarint(dst, uint64(8*len(numbers)))
	for _, x := range numbers {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
	}
	return dst
}

// cutSavedVariable splits the first variable off a saved form.
func cutSavedVariable(saved []byte) (name, content, rest []byte, err error) {
	cutField := func() (field []byte) {
		if length, n := binary.Uvarint(saved); n > 0 && length <= uint64(len(saved)-n) {
			field, saved = saved[n:][:length], saved[n+int(length):]
		}
		return field
	}
	if name, content = cutField(), cutField(); name == nil || content == nil {
		return nil, nil, nil, errors.New("the saved state is truncated")
	}
	return name, content, saved, nil
}

func decodeNumbers(dst []float64, content []byte) {
	for k := range dst {
		dst[k] = math.Float64frombits(binary.LittleEndian.Uint64(content[8*k:]))
	}
}

// Load sets the variables from a saved form. A form with other names or sizes first passes through
// the batch's migrations. A variable that it then lacks takes its initial value, so a later release
// may add variables. One that only the form has is an error, so none is dropped silently.
func (s *State) Load(saved []byte) error {
	count, err := s.decodeVariables(saved)
	if err == nil && count == len(s.vars) {
		return nil
	}
	if len(s.vars) > 0 {
		if saved, err = applyMigrations(saved, s.vars[0].start.batch.migrations); err != nil {
			return err
		}
	}
	_, _ = s.decodeVariables(s.initial) // it was saved from the same variables, so it cannot fail
	_, err = s.decodeVariables(saved)
	return err
}

func (s *State) decodeVariables(saved []byte) (count int, err error) {
	for ; len(saved) > 0; count++ {
		var name, content []byte
		if name, content, saved, err = cutSavedVariable(saved); err != nil {
			return count, err
		}
		i := count
		if i >= len(s.vars) || s.vars[i].name != string(name) {
			i = slices.IndexFunc(s.vars, func(v *Var) bool { return v.name == string(name) })
		}
		if i < 0 || len(content) != 8*s.vars[i].start.Size {
			return count, fmt.Errorf("the saved state has %d numbers named %q, which match no variable of that size", len(content)/8, name)
		}
		decodeNumbers(s.vars[i].savedNumbers(), content)
	}
	return count, nil
}

// IsFinite reports whether all the variables' numbers are finite.
func (s *State) IsFinite() bool {
	for _, v := range s.vars {
		if slices.ContainsFunc(v.savedNumbers(), func(x float64) bool { return !IsFinite(x) }) {
			return false
		}
	}
	return true
}
