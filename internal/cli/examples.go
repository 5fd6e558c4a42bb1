package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/settle.git/examples"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/output/report"
)

func newExamplesCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "examples [NAME]",
		Short: "List the built-in experiments, or print one to edit",
		Example: `  settle examples
  settle examples cournot > my-game.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return c.listExamples()
			}
			return c.printExample(args[0])
		},
	}
}

type exampleJSON struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Text        string `json:"text,omitempty"`
}

func (c *console) listExamples() error {
	all, width := examples.List(), 0
	for _, e := range all {
		width = max(width, len(e.Name)+2)
	}
	var list []exampleJSON
	var text strings.Builder
	for _, e := range all {
		list = append(list, exampleJSON{Name: e.Name, Description: e.Description})
		text.WriteString(report.WrapText(fmt.Sprintf("%-*s", width, e.Name), e.Description))
	}
	text.WriteString("\nRun one with 'settle run NAME', or print it with 'settle examples NAME'.\n")
	return c.printSummary(map[string]any{"examples": list}, text.String())
}

func (c *console) printExample(name string) error {
	var names []string
	for _, e := range examples.List() {
		if e.Name == name {
			return c.printSummary(exampleJSON{e.Name, e.Description, e.Text}, e.Text)
		}
		names = append(names, e.Name)
	}
	return game.NewInputError("", "there is no example named %s%s", source.QuoteTruncated(name), source.FormatSuggestion(name, names))
}
