// Settle finds where self-interested learners end up when their feedback is lost, late, noisy or a
// single payoff. Run it with no arguments for a list of its commands.
package main

import (
	"os"

	"example.com/settle.git/internal/cli"
	_ "example.com/settle.git/internal/memory/heapsetup" // halves the fixed cost of a run
)

func main() { os.Exit(cli.Main()) }
