package markov

import (
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// listMisspeltStates returns a notice for each unreachable state whose name is close to another's, since a
// misspelt state takes its row's actions away from the intended one. An unreachable state is otherwise valid,
// because play may start in any state. It is an error if its name equals that of a reachable state after
// [table.NormalizeLabel].
func (r *reader) listMisspeltStates() (notices []string, err error) {
	isReachable, names := make([]bool, len(r.States)), make([]string, len(r.States))
	for from, state := range r.States {
		names[from] = state.Name
		for _, outcome := range state.Outcomes {
			for _, transition := range outcome.Transitions {
				isReachable[transition.State] = isReachable[transition.State] || transition.State != from
			}
		}
	}
	var unreachable []int
	reachableNames := map[string]string{} // by label
	for state, name := range names {
		if isReachable[state] {
			reachableNames[table.NormalizeLabel(name)] = name
		} else {
			unreachable = append(unreachable, state)
		}
	}
	for _, state := range unreachable {
		if other, found := reachableNames[table.NormalizeLabel(names[state])]; found && len(other) > 1 { // h and H are commonly distinct states
			return nil, r.state.Cell(r.rows[state][0]).Errorf("the state %s is unreachable; did you mean %s? If not, give it a more distinct name",
				source.QuoteTruncated(names[state]), source.QuoteTruncated(other))
		}
	}
	for _, pair := range source.FindMisspellings(names, unreachable) {
		notices = append(notices, r.state.Cell(r.rows[pair[0]][0]).Noticef(
			"the state %s is unreachable, and its name is close to %s; if it is a misspelling, correct it", source.QuoteTruncated(names[pair[0]]), source.QuoteTruncated(names[pair[1]])))
	}
	return notices, nil
}

// rejectMisspeltHeaders rejects an unread numeric column, such as ph_storm, whose name ends in that of a state
// with no phi_ column. Its probabilities would otherwise count as termination.
func (r *reader) rejectMisspeltHeaders(hasColumn map[int]bool, known []table.Column) error {
	for _, column := range r.UnreadColumns() {
		name := column.Name
		if _, rest, found := strings.Cut(strings.NewReplacer(" ", "_", "-", "_").Replace(name), "_"); found {
			name = name[len(name)-len(rest):]
		} else {
			name = strings.TrimPrefix(strings.ToLower(name), "phi")
		}
		if state, isState := r.lookUpHeaderState(name); isState && !hasColumn[state] && column.HasNumbers() &&
			!slices.ContainsFunc(known, func(c table.Column) bool { return c.Name == column.Name }) {
			return r.Errorf("unknown column %s; did you mean %s?", source.QuoteTruncated(column.Name), source.QuoteTruncated("phi_"+name))
		}
	}
	return nil
}
