package markov

import (
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// terminalStateName denotes termination where a next state is expected, unless a state has that name.
const (
	terminalStateName = "end"
	terminalState     = -1
)

func (r *reader) findTransitionColumns() error {
	columns, names := r.findPrefixedColumns("phi")
	switch hasListColumn := r.Has("to_state"); {
	case hasListColumn && columns != nil:
		return r.Errorf("there are both a to_state column and phi_ columns; keep one kind")
	case hasListColumn:
		column, err := r.Column("to_state")
		r.readTransitions = func(row int) ([]Transition, error) { return r.readTransitionList(column.Cell(row)) }
		return err
	case columns == nil:
		return r.Errorf("the next states are missing; add a column to_state, or a column phi_STATE for each state")
	}
	states, hasColumn := make([]int, len(columns)), map[int]bool{}
	for k, name := range names {
		var known bool
		if states[k], known = r.lookUpHeaderState(name); !known {
			return r.Errorf("the column %s is for no state%s", source.QuoteTruncated(columns[k].Name), r.suggestState(name))
		} else if hasColumn[states[k]] {
			return r.Errorf("two columns are for the state %s; keep one", source.QuoteTruncated(name))
		}
		hasColumn[states[k]] = true
	}
	if err := r.rejectMisspeltHeaders(hasColumn, slices.Concat(r.choices, r.rewards, columns)); err != nil {
		return err
	}
	r.readTransitions = func(row int) ([]Transition, error) {
		var builder transitionBuilder
		for k, column := range columns {
			if cell := column.Cell(row); cell.Text() != "" && cell.Text() != "0" {
				if err := builder.addTransition(cell, cell.Text(), states[k]); err != nil {
					return nil, err
				}
			}
		}
		return builder.normaliseTransitions(columns[0].Cell(row))
	}
	return nil
}

// lookUpState returns the index of the state name, or terminalState. It accepts "3.0" for "3", which programs
// write in a numeric column that has empty cells.
func (r *reader) lookUpState(name string) (state int, known bool) {
	if state, known = r.stateIndex[name]; !known {
		state, known = r.stateIndex[strings.TrimSuffix(name, ".0")]
	}
	if last := len(name) - 1; !known && last > 0 && name[0] == name[last] && (name[0] == '"' || name[0] == '\'') {
		return r.lookUpState(name[1:last]) // a quoted Python or JSON key
	}
	if !known && strings.EqualFold(name, terminalStateName) {
		return terminalState, true
	}
	return state, known
}

// lookUpHeaderState is lookUpState with a fallback to a unique case-insensitive match, since headers are
// case-insensitive.
func (r *reader) lookUpHeaderState(name string) (state int, known bool) {
	if state, known = r.lookUpState(name); known {
		return state, true
	}
	matches := func(s State) bool { return strings.EqualFold(s.Name, name) }
	state = slices.IndexFunc(r.States, matches)
	return state, state >= 0 && !slices.ContainsFunc(r.States[state+1:], matches)
}

func (r *reader) suggestState(name string) string {
	return source.FormatSuggestion(name, slices.Sorted(maps.Keys(r.stateIndex)))
}

// readTransitionList parses cell as a state name, or as a list such as "a: 0.3, b: 0.7" with optional braces. An
// empty cell means termination.
func (r *reader) readTransitionList(cell table.Cell) ([]Transition, error) {
	text := cell.Text()
	if state, known := r.lookUpState(text); known && state != terminalState {
		return []Transition{{state, 1}}, nil
	} else if known || text == "" {
		return nil, nil
	}
	if inner, isMapping := strings.CutPrefix(text, "{"); isMapping && strings.HasSuffix(inner, "}") {
		if text = strings.TrimSpace(strings.TrimSuffix(inner, "}")); text == "" {
			return nil, nil
		}
	}
	pieces := strings.Split(strings.TrimRight(text, ",; "), ":")
	builder, name := transitionBuilder{transitions: make([]Transition, 0, len(pieces)-1)}, strings.TrimSpace(pieces[0])
	if len(pieces) == 1 {
		return nil, cell.Errorf("no row has the state %s%s", source.QuoteTruncated(name), r.suggestState(name))
	}
	for k, piece := range pieces[1:] {
		state, known := r.lookUpState(name)
		if !known {
			return nil, cell.Errorf("no row has the state %s%s", source.QuoteTruncated(name), r.suggestState(name))
		}
		if k < len(pieces)-2 {
			if piece, name, known = r.splitProbabilityAndName(piece); !known {
				return nil, cell.Errorf("a comma is missing; write the next states as in a: 0.3, b: 0.7")
			}
		}
		if err := builder.addTransition(cell, strings.TrimSpace(piece), state); err != nil {
			return nil, err
		}
	}
	return builder.normaliseTransitions(cell)
}

// splitProbabilityAndName splits piece into a probability and the following state name. A comma may also be part
// of a name or a decimal mark, so it splits at the first separator that leaves a known name, or else at the last.
func (r *reader) splitProbabilityAndName(piece string) (probability, name string, found bool) {
	for offset, c := range piece {
		if c == ',' || c == ';' {
			probability, name, found = piece[:offset], strings.TrimSpace(piece[offset+1:]), true
			if _, known := r.lookUpState(name); known {
				break
			}
		}
	}
	return probability, name, found
}

// transitionBuilder accumulates the transitions of one row.
type transitionBuilder struct {
	transitions      []Transition
	total            float64
	roundingBound    float64 // the maximum error in total if the probabilities were rounded to the digits written
	hasTerminalEntry bool    // the row gives the termination probability explicitly
}

func (c *transitionBuilder) addTransition(cell table.Cell, text string, state int) error {
	probability, err := cell.ParseNumberIn(text)
	if err == nil && (probability < 0 || probability > 1) {
		err = cell.Errorf("the probability %s is not between 0 and 1", source.QuoteTruncated(text))
	}
	if mark := strings.IndexAny(text, ".,"); mark >= 0 && len(text)-mark > 2 {
		c.roundingBound += 0.5 * math.Pow10(mark+1-len(text))
	}
	if c.total += probability; state == terminalState {
		c.hasTerminalEntry = true
	} else if probability > 0 {
		c.transitions = append(c.transitions, Transition{state, probability})
	}
	return err
}

// normaliseTransitions returns the transitions. A total within rounding error of 1 is normalised to 1. A lower
// total leaves the remainder to termination, and is an error if rounding could also explain it.
func (c *transitionBuilder) normaliseTransitions(cell table.Cell) ([]Transition, error) {
	const (
		float32Tolerance = 1e-6 // of probabilities that were computed in single precision
		maxRoundingError = 2e-4 // a larger shortfall may be an intended termination probability
	)
	switch deviation := math.Abs(1 - c.total); {
	case deviation <= probabilityTolerance, len(c.transitions) > 1 && deviation <= max(float32Tolerance, min(c.roundingBound, maxRoundingError)):
		for k := range c.transitions {
			c.transitions[k].Probability /= c.total
		}
	case c.total > 1 || c.hasTerminalEntry:
		return nil, cell.Errorf("the probabilities in this row add up to %.10g, not 1; write them with more digits, or as fractions such as 1/3", c.total)
	case len(c.transitions) > 1 && deviation <= c.roundingBound:
		return nil, cell.Errorf("the probabilities in this row add up to %.10g; if that is rounding, write them with more digits or as fractions such as 1/3, "+
			"and if the game may end, give the rest to the state %q", c.total, terminalStateName)
	}
	return c.transitions, nil
}
