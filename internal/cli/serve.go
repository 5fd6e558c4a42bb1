package cli

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/service/server"
	"example.com/settle.git/rundata"
)

func newServeCommand(c *console) *cobra.Command {
	var o server.Options
	var megabytes int
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run learners as live agents over HTTP",
		Long: `Run learners as live agents over HTTP.

Every call but GET /healthz needs the header 'Authorization: Bearer TOKEN'. The
token is SETTLE_TOKEN, or is generated at first start and stored in the data directory.
GET /openapi.json describes the calls.`,
		Example: "  settle serve --data shop --listen 127.0.0.1:8642",
		Args:    requireArguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			o.MaxStoreBytes, o.Token = min(megabytes, 1<<30)<<20, strings.TrimSpace(os.Getenv("SETTLE_TOKEN"))
			o.Version, o.Log = rundata.CurrentBuild().Version, c.stderr
			if err := validateServerOptions(o); err != nil {
				return err
			}
			memory.RegulateGarbageCollector()
			s, err := server.Open(o)
			if err != nil {
				return err
			}
			c.printServerAddress(s, o.DataDirectory)
			return s.Serve(command.Context())
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.DataDirectory, "data", "settle-data", "keep the agents and the token in this `directory`")
	flags.StringVar(&o.Address, "listen", "127.0.0.1:8642", "listen at this `address`")
	flags.StringVar(&o.CertificateFile, "tls-cert", "", "serve HTTPS with the certificate in this `file`")
	flags.StringVar(&o.KeyFile, "tls-key", "", "the `file` of the certificate's key")
	flags.StringVar(&o.BackupFile, "restore", "", "initialise an empty directory from this `backup`")
	flags.DurationVar(&o.Timeout, "timeout", time.Hour, "count a decision as lost after this `time`")
	flags.IntVar(&o.MaxAgents, "max-agents", 1_000_000, "maximum number of agents")
	flags.IntVar(&o.MaxOpenDecisions, "max-open", 1_000_000, "maximum number of open decisions")
	flags.IntVar(&megabytes, "max-store", 1024, "maximum size of the store in `MB`")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func validateServerOptions(o server.Options) error {
	switch _, _, err := net.SplitHostPort(o.Address); {
	case err != nil:
		return game.NewInputError("--listen", "must be a host and a port, such as 127.0.0.1:8642")
	case o.DataDirectory == "":
		return game.NewInputError("--data", "must name a directory")
	case o.Timeout < time.Millisecond || o.Timeout > agents.MaxTimeout:
		return game.NewInputError("--timeout", "must be from 1ms to ten years")
	case min(o.MaxAgents, o.MaxOpenDecisions, o.MaxStoreBytes) < 1:
		return game.NewInputError("", "--max-agents, --max-open and --max-store must be at least 1")
	}
	return nil
}

// printServerAddress prints the URL and the location of the token, never its value.
func (c *console) printServerAddress(s *server.Server, outputDir string) {
	if s.IsTokenExposed {
		fmt.Fprintln(c.stderr, "settle: other machines can reach this address, and their token crosses the network unencrypted; see --tls-cert")
	}
	if !c.printsJSON {
		fmt.Fprintf(c.stdout, "Serving the agents of %s at %s\nThe token is in %s. Ctrl-C stops the server.\n", outputDir, s.URL, cmp.Or(s.TokenFile, "SETTLE_TOKEN"))
		return
	}
	// The JSON is one line, so that a program can read it while the server runs. A write error must not stop the
	// server.
	_ = json.MarshalEncode(jsontext.NewEncoder(c.stdout, jsonopt.Output), struct {
		URL       string `json:"url"`
		Data      string `json:"data"`
		TokenFile string `json:"token_file,omitempty"`
	}{s.URL, outputDir, s.TokenFile})
}
