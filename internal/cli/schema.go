package cli

import (
	"github.com/spf13/cobra"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/output/results"
)

func newSchemaCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of an experiment file, for editors",
		Example: `  settle schema > settle.schema.json
  # Then start an experiment with this line:
  # yaml-language-server: $schema=settle.schema.json`,
		Args: requireArguments(),
		RunE: func(*cobra.Command, []string) error {
			return results.WriteJSON(c.stdout, catalog.Builtin.BuildSchema())
		},
	}
}
