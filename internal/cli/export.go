package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/input/source"
)

func newExportCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "export INPUT",
		Short: "Write a finite game or a game tree as a Gambit file",
		Long:  "Write a finite game as a Gambit .nfg file, with its names and exact payoffs, or\na game tree as an .efg file or in reduced normal form.\n\n" + inputHelp,
		Example: `  settle export payoffs.xlsx --out game.nfg
  settle export auction.yaml > auction.nfg
  settle export kuhn --out kuhn.efg`,
		Args: requireArguments(inputArgument),
	}
	in := addInputFlags(command)
	outputPath := command.Flags().String("out", "", "write to this new `FILE` instead of standard output")
	format := command.Flags().String("format", "", "`FORMAT`: efg or nfg (default: by --out, or else by the game)")
	command.RunE = func(command *cobra.Command, args []string) error {
		doc, err := in.loadDocument(args[0])
		if err != nil {
			return err
		}
		c.printNotices(doc)
		tree, isTree := doc.Game.(*extensive.Game)
		if extension := source.Extension(*outputPath); *format == "" && (extension == ".efg" || extension == ".nfg") {
			*format = extension[1:]
		}
		switch {
		case !slices.Contains([]string{"", "efg", "nfg"}, *format):
			return game.NewInputError("--format", "%s is neither efg nor nfg", source.QuoteTruncated(*format))
		case isTree && *format != "nfg":
			return c.writeExport(exportJSON{File: *outputPath, Players: tree.Players}, tree.WriteEFG)
		case *format == "efg":
			return game.NewInputError("game", "only a game tree can be written as an .efg file; write an .nfg file")
		}
		t, err := doc.BuildTable(command.Context())
		if err != nil {
			return err
		}
		if t.Title == "" {
			t.Title = doc.Name
		}
		return c.exportTable(t, *outputPath)
	}
	return command
}

type exportJSON struct {
	Players []string   `json:"players"`
	Actions [][]string `json:"actions,omitempty"`
	File    string     `json:"file,omitempty"`
	Text    string     `json:"text,omitempty"`
}

func (c *console) exportTable(t *finite.Table, outputPath string) error {
	summary := exportJSON{File: outputPath}
	summary.Players, summary.Actions = t.NFGLabels()
	c.reportRenamedLabels(append(slices.Concat(t.Actions...), t.Players...), append(slices.Concat(summary.Actions...), summary.Players...))
	return c.writeExport(summary, t.WriteNFG)
}

// writeExport writes to summary.File, or else to standard output.
func (c *console) writeExport(summary exportJSON, write func(io.Writer) error) error {
	c.watchdog.disarm()
	switch {
	case summary.File != "":
		if err := writeNewFile(summary.File, write); err != nil {
			return err
		}
		return c.printSummary(summary, fmt.Sprintf("Wrote %s.\n", summary.File))
	case c.printsJSON:
		var text strings.Builder
		err := write(&text)
		summary.Text = text.String()
		return errors.Join(err, c.printSummary(summary, ""))
	}
	return write(c.stdout)
}

// reportRenamedLabels prints to standard error how many names differ from their labels, with the first example.
func (c *console) reportRenamedLabels(names, labels []string) {
	var renamed []int
	for i, name := range names {
		if name != labels[i] {
			renamed = append(renamed, i)
		}
	}
	if len(renamed) > 0 {
		fmt.Fprintf(c.stderr, "Renamed %d of %d labels, since Gambit accepts only printable ASCII with single spaces: %s is now %s.\n",
			len(renamed), len(names), source.QuoteTruncated(names[renamed[0]]), source.QuoteTruncated(labels[renamed[0]]))
	}
}

// writeNewFile never replaces a file, and leaves none that is incomplete.
func writeNewFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return source.Position{File: path}.Errorf("the file exists; delete it, or give --out another name")
	}
	if err != nil {
		return game.NewInputError("--out", "%w", err)
	}
	if err = errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
