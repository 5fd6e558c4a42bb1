package finite

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// A profileList is a spreadsheet with a row for each profile. It suits any number of players.
//
//	Ann    Bo     Cy     Ann payoff   Bo payoff   Cy payoff
//	help   help   wait   1            1           2
type profileList struct {
	*table.Columns
	choices, payoffs []table.Column // by player
}

// payoffHeaderPattern captures the player's name in headers such as "Ann payoff", "Ann's payoff" and "payoff to
// Ann".
var payoffHeaderPattern = lazyregexp.New(`(?i)^(?:(.+?)(?:['’]s)?[ _]+payoffs?|payoffs?[ _:]+(?:(?:of|to|for)[ _]+)?(.+))$`)

// parseProfileList reports in ok whether the header of sheet has an action column and a payoff column for each of
// two or more players.
func parseProfileList(sheet *table.Sheet) (l profileList, ok bool) {
	columns, err := sheet.ReadColumns()
	if err != nil {
		return l, false
	}
	var payoffs []table.Column
	var owners []string
	for _, column := range columns.All() {
		if names := payoffHeaderPattern().FindStringSubmatch(column.Name); names != nil && len(owners) <= maxPlayers {
			payoffs, owners = append(payoffs, column), append(owners, names[1]+names[2])
		}
	}
	l.Columns = columns
	for _, column := range columns.All() {
		if ownerIndex := slices.IndexFunc(owners, func(name string) bool { return table.IsSameName(name, column.Name) }); ownerIndex >= 0 {
			l.choices, l.payoffs = append(l.choices, column), append(l.payoffs, payoffs[ownerIndex])
		}
	}
	return l, len(l.choices) > 1 && len(l.choices) == len(owners)
}

// buildTensors returns each player's payoffs. Actions are in the order in which they first appear.
func (l profileList) buildTensors() ([]Tensor, error) {
	var layout Tensor
	var actionIndices [][]int // by player and row
	for _, column := range l.choices {
		actions, indices, err := indexActions(column, l.Len())
		if err != nil {
			return nil, err
		}
		layout.Players, layout.Actions = append(layout.Players, column.Name), append(layout.Actions, actions)
		layout.Shape, actionIndices = append(layout.Shape, len(actions)), append(actionIndices, indices)
	}
	rows, err := l.mapProfilesToRows(layout, actionIndices)
	if err != nil {
		return nil, err
	}
	tensors := slices.Repeat([]Tensor{layout}, len(l.payoffs))
	for player, column := range l.payoffs {
		for _, row := range rows {
			payoff, exact, err := column.Cell(row).ParseExact()
			if err != nil {
				return nil, err
			}
			tensors[player].Append(payoff, exact)
		}
	}
	tensors[0].Notices = l.Notices()
	return tensors, nil
}

// indexActions returns the distinct actions in column, compared case-insensitively, and the action index of each
// row.
func indexActions(column table.Column, rows int) (actions []string, indices []int, err error) {
	known := map[string]int{}
	for row := range rows {
		cell := column.Cell(row)
		if cell.Text() == "" {
			return nil, nil, cell.Errorf("an action is missing; name every player's in every row")
		}
		key := strings.ToLower(norm.NFC.String(cell.Text()))
		if _, seen := known[key]; !seen {
			known[key], actions = len(actions), append(actions, cell.Text())
		}
		indices = append(indices, known[key])
	}
	return actions, indices, nil
}

// mapProfilesToRows returns the row index of each profile. A duplicate or missing profile is an error.
func (l profileList) mapProfilesToRows(layout Tensor, actionIndices [][]int) ([]int, error) {
	profiles, err := countProfiles(layout.Shape)
	if err != nil {
		return nil, l.Errorf("the players have %s actions, which is too many", formatShape(layout.Shape))
	}
	strides, rowOf := computeStrides(layout.Shape), map[int]int{}
	for row := range l.Len() {
		profile := 0
		for player, stride := range strides {
			profile += actionIndices[player][row] * stride
		}
		if previousRow, isDuplicate := rowOf[profile]; isDuplicate {
			return nil, l.choices[0].Cell(row).Errorf("line %d has the same actions; give each profile one row", l.choices[0].Cell(previousRow).Line())
		}
		rowOf[profile] = row
	}
	var rows []int
	for profile := range profiles {
		row, listed := rowOf[profile]
		if !listed {
			var actions []string
			for player, stride := range strides {
				actions = append(actions, source.QuoteTruncated(layout.Actions[player][profile/stride%layout.Shape[player]]))
			}
			return nil, l.Errorf("no row has the actions %s; the players have %s actions, so add a row or correct a misspelling", strings.Join(actions, ", "), formatShape(layout.Shape))
		}
		rows = append(rows, row)
	}
	return rows, nil
}
