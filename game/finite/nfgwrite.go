package finite

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"example.com/settle.git/internal/input/gambit"
)

// WriteNFG writes the game to w in Gambit's format, from which [Read] recovers the exact payoffs. Names are
// changed only where Gambit would reject them: see [Table.NFGLabels].
func (t *Table) WriteNFG(w io.Writer) error {
	var header bytes.Buffer
	players, actions := t.NFGLabels()
	header.WriteString("NFG 1 R " + gambit.Quote(gambit.SanitizeLabel(t.Title)) + " " + gambit.FormatList(players) + "\n\n{\n")
	for _, labels := range actions {
		header.WriteString(gambit.FormatList(labels) + "\n")
	}
	header.WriteString("}\n\"\"\n\n")
	if _, err := header.WriteTo(w); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for profile := range iterateColumnMajor(t.ActionCounts()) {
		line := out.AvailableBuffer()
		for player, own := range t.Payoffs {
			if exact, ok := t.exactPayoffs[payoffKey{player, profile}]; ok {
				line = append(line, exact.RatString()...)
			} else {
				line = strconv.AppendFloat(line, own[profile], 'f', -1, 64)
			}
			line = append(line, ' ')
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// NFGLabels returns the names of the players and of their actions as valid Gambit labels: non-empty,
// unique in their list, and printable ASCII with no leading, trailing or consecutive spaces.
func (t *Table) NFGLabels() (players []string, actions [][]string) {
	for _, names := range t.Actions {
		actions = append(actions, gambit.SanitizeLabels(names))
	}
	return gambit.SanitizeLabels(t.Players), actions
}
