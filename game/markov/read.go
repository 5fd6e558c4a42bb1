package markov

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
	"example.com/settle.git/internal/memory"
)

// discountRowName is the value of the state column in the row that holds the discounts.
const discountRowName = "delta"

// Read parses data as a table in either of sGameSolver's layouts. The table has a row for each state and profile
// of choices, the columns state, a_PLAYER and u_PLAYER, and either to_state or phi_STATE for each state. Discounts
// is nil in the result if there is no discount row.
func Read(name string, data []byte) (Spec, error) { return readTable(name, data, false) }

func readTable(name string, data []byte, readsQuantities bool) (Spec, error) {
	sheet, err := table.Parse(name, data)
	if err != nil {
		return Spec{}, err
	}
	columns, err := sheet.ReadColumns()
	if err != nil {
		return Spec{}, err
	}
	r := &reader{Columns: columns, stateIndex: map[string]int{}}
	for _, step := range []func() error{r.findColumns, r.findStates, r.findTransitionColumns} {
		if err := step(); err != nil {
			return Spec{}, err
		}
	}
	for state := range r.States {
		if err := r.readState(&r.States[state], r.rows[state]); err != nil {
			return Spec{}, err
		}
	}
	if readsQuantities {
		if err := r.readQuantities(); err != nil {
			return Spec{}, err
		}
	}
	misspellings, err := r.listMisspeltStates()
	r.Spec.Notices = append(columns.Notices(), misspellings...)
	return r.Spec, err
}

type reader struct {
	Spec
	*table.Columns
	state            table.Column
	choices, rewards []table.Column // by player
	stateIndex       map[string]int // by state name
	rows             [][]int        // by state
	outcomeRows      []int          // by outcome, state by state
	readTransitions  func(row int) ([]Transition, error)
}

// findPrefixedColumns returns the columns whose names start with word and a separator, and the rest of each name.
func (r *reader) findPrefixedColumns(word string) (columns []table.Column, names []string) {
	prefix := regexp.MustCompile(`(?i)^` + word + `[_ -]\s*`)
	for _, column := range r.All() {
		if found := prefix.FindString(column.Name); found != "" {
			columns, names = append(columns, column), append(names, column.Name[len(found):])
		}
	}
	return columns, names
}

func (r *reader) findColumns() (err error) {
	if r.state, err = r.Column("state"); err != nil {
		return err
	}
	if r.choices, r.Players = r.findPrefixedColumns("a"); r.Players == nil {
		return r.Errorf("there are no players; give each a column of actions and one of rewards, such as a_alice and u_alice")
	}
	for _, player := range r.Players {
		if _, err := r.Column("a_" + player); err != nil {
			return err
		}
		rewards, err := r.Column("u_" + player)
		if err != nil {
			return err
		}
		r.rewards = append(r.rewards, rewards)
	}
	columns, names := r.findPrefixedColumns("u")
	for i, column := range columns {
		if !r.Has("a_" + names[i]) {
			return r.Errorf("%s has no column of actions; add %s", source.QuoteTruncated(column.Name), source.QuoteTruncated("a_"+names[i]))
		}
	}
	return nil
}

func (r *reader) findStates() error {
	names := r.state.Texts()
	for row, name := range names {
		_, known := r.stateIndex[name]
		switch {
		case name == "":
			return r.state.Cell(row).Errorf("the state is missing; name it in every row")
		case strings.EqualFold(name, discountRowName):
			if err := r.readDiscounts(row); err != nil {
				return err
			}
			continue
		case !known:
			r.stateIndex[name], r.States, r.rows = len(r.States), append(r.States, State{Name: name}), append(r.rows, nil)
		}
		r.rows[r.stateIndex[name]] = append(r.rows[r.stateIndex[name]], row)
	}
	if r.States == nil {
		return r.Errorf("the table has no states")
	}
	return nil
}

func (r *reader) readDiscounts(row int) error {
	if r.Discounts != nil || slices.ContainsFunc(r.choices, func(c table.Column) bool { return c.Cell(row).Text() != "" }) {
		return r.state.Cell(row).Errorf("%q marks the one row of discounts, which has no actions; give a state another name", discountRowName)
	}
	for _, column := range r.rewards {
		discount, err := column.Cell(row).ParseNumber()
		if err == nil && (discount < 0 || discount > 1) {
			err = column.Cell(row).Errorf("a discount must be between 0 and 1")
		}
		if err != nil {
			return err
		}
		r.Discounts = append(r.Discounts, discount)
	}
	return nil
}

// readState fills state from its rows. It indexes each player's choices in order of first appearance.
func (r *reader) readState(state *State, rows []int) (err error) {
	profileIndices, profiles := make([]int, len(rows)), 1
	for _, column := range r.choices {
		var names []string
		index, choiceIndices := map[string]int{}, make([]int, len(rows))
		for k, row := range rows {
			name := column.Cell(row).Text()
			if _, known := index[name]; !known {
				index[name], names = len(names), append(names, cmp.Or(name, "none"))
			}
			choiceIndices[k] = index[name]
		}
		if emptyIndex, hasEmpty := index[""]; hasEmpty && len(names) > 1 {
			return column.Cell(rows[slices.Index(choiceIndices, emptyIndex)]).Errorf("the action is missing; only a player with no choice in a state may leave it empty")
		}
		for k := range profileIndices {
			profileIndices[k] = profileIndices[k]*len(names) + choiceIndices[k]
		}
		state.Choices, profiles = append(state.Choices, names), min(profiles*len(names), MaxEntries+1)
	}
	if profiles > len(rows) {
		return r.newMissingProfileError(state, rows, profileIndices)
	}
	state.Outcomes = make([]Outcome, profiles)
	rewards := memory.MakeFloats(profiles * len(r.Players))
	firstOutcome := len(r.outcomeRows)
	r.outcomeRows = append(r.outcomeRows, rows...)
	for k, row := range rows {
		r.outcomeRows[firstOutcome+profileIndices[k]] = row
		outcome := &state.Outcomes[profileIndices[k]]
		if outcome.Rewards != nil {
			return r.state.Cell(row).Errorf("this row has the same state and actions as line %d; keep one, and list all its next states there",
				r.state.Cell(rows[slices.Index(profileIndices, profileIndices[k])]).Line())
		}
		outcome.Rewards = rewards[profileIndices[k]*len(r.Players):][:len(r.Players)]
		for player, column := range r.rewards {
			if outcome.Rewards[player], err = column.Cell(row).ParseNumber(); err != nil {
				return err
			}
		}
		if outcome.Transitions, err = r.readTransitions(row); err != nil {
			return err
		}
	}
	return nil
}

// newMissingProfileError returns an error that names the first profile of state that has no row.
func (r *reader) newMissingProfileError(state *State, rows, profileIndices []int) error {
	slices.Sort(profileIndices)
	missingIndex := 0
	for _, profileIndex := range profileIndices {
		if profileIndex == missingIndex {
			missingIndex++
		}
	}
	parts := make([]string, len(r.Players))
	for player, names := range slices.Backward(state.Choices) {
		parts[player], missingIndex = fmt.Sprint(r.Players[player], " plays ", source.QuoteTruncated(names[missingIndex%len(names)])), missingIndex/len(names)
	}
	return r.state.Cell(rows[0]).Errorf("the state %s has no row in which %s; it needs one for each profile of its actions",
		source.QuoteTruncated(state.Name), strings.Join(parts, " and "))
}
