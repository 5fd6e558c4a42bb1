package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

func newVersionCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the kernels that this processor runs",
		Args:  requireArguments(),
		RunE: func(*cobra.Command, []string) error {
			build, platform := rundata.CurrentBuild(), runtime.GOOS+"/"+runtime.GOARCH
			summary := map[string]any{"format": results.Format, "version": build.Version, "go": runtime.Version(), "platform": platform, "kernels": build.Kernels}
			return c.printSummary(summary, fmt.Sprintf("settle version %s\n%s, %s, kernels in %s\n", build.Version, runtime.Version(), platform, build.Kernels))
		},
	}
}
