// Bench times the settle binary beside its peers, in one run, and prints the ratios.
//
//	go run ./bench [options] [workload...]
//
// A workload may be a pattern, such as 'rogd-*'. docs/speed.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A family's file adds its own options, such as the path of a peer.
var (
	python         = flag.String("python", "python3", "the Python `interpreter` that runs bench/peers")
	binaryPath     = flag.String("settle", "", "time this `binary` instead of building one")
	noPeers        = flag.Bool("alone", false, "leave out the Python peers")
	keepDirectory  = flag.String("keep", "", "keep the inputs and results in a new directory inside this `directory`")
	listsWorkloads = flag.Bool("list", false, "list the workloads")
)

type workload struct {
	name    string
	measure func(*bench) error
}

var workloads []workload

// registerWorkload adds a workload.
func registerWorkload(name string, measure func(*bench) error) {
	workloads = append(workloads, workload{name, measure})
}

// errSkipped is wrapped by a workload that lacks a peer or a file, and says which option gives it.
var errSkipped = errors.New("skipped")

// A bench runs programs for a workload. They run in workDirectory, so paths must be absolute.
type bench struct {
	ctx           context.Context
	workload      string
	root          string // of the checkout
	workDirectory string
	binary        string
}

// registrations lists the workloads of each file, in the order in which they run.
var registrations = []func(){
	registerAuctionWorkloads,
	registerCollusionWorkloads,
	registerContinuousWorkloads,
	registerDynamicWorkloads,
	registerExternalWorkloads,
	registerFormulaGameWorkloads,
	registerFormulaLearnerWorkloads,
	registerGPMWWorkloads,
	registerIterateWorkloads,
	registerLiveWorkloads,
	registerMarketWorkloads,
	registerMatrixWorkloads,
	registerRegretWorkloads,
	registerRoutingWorkloads,
	registerClientScalingWorkloads,
	registerScalingFamiliesWorkloads,
	registerScalingFiniteWorkloads,
	registerScalingFormulaWorkloads,
	registerStudyWorkloads,
	registerTreeWorkloads,
}

func main() {
	for _, register := range registrations {
		register()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measureSelectedWorkloads(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measureSelectedWorkloads(ctx context.Context, patterns []string) error {
	chosen, err := selectWorkloads(patterns)
	if err != nil {
		return err
	}
	if *listsWorkloads {
		for _, w := range chosen {
			fmt.Println(w.name)
		}
		return nil
	}
	b := &bench{ctx: ctx}
	if b.workDirectory, err = os.MkdirTemp(*keepDirectory, "settle-bench-"); err != nil {
		return err
	}
	if b.workDirectory, err = filepath.Abs(b.workDirectory); err != nil {
		return err
	}
	if *keepDirectory == "" {
		defer os.RemoveAll(b.workDirectory)
	}
	if err := b.buildBinary(); err != nil {
		return err
	}
	var failures error
	for _, w := range chosen {
		b.workload = w.name
		fmt.Printf("\n%s\n", w.name)
		switch err := w.measure(b); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errSkipped):
			fmt.Println(" ", err)
		case err != nil:
			fmt.Println("  failed")
			failures = errors.Join(failures, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return failures
}

func selectWorkloads(patterns []string) ([]workload, error) {
	if len(patterns) == 0 {
		return workloads, nil
	}
	var chosen []workload
	for _, pattern := range patterns {
		matching := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool {
			matches, _ := path.Match(pattern, w.name) // a bad pattern matches nothing
			return !matches
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("no workload is named %q; options come first, and -list lists the workloads", pattern)
		}
		chosen = append(chosen, matching...)
	}
	return chosen, nil
}

// buildBinary finds the checkout, and builds the binary.
func (b *bench) buildBinary() error {
	module, err := exec.CommandContext(b.ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	b.root = filepath.Dir(strings.TrimSpace(string(module)))
	if *binaryPath != "" {
		b.binary, err = filepath.Abs(*binaryPath)
		return err
	}
	b.binary = filepath.Join(b.workDirectory, "settle")
	build := exec.CommandContext(b.ctx, "go", "build", "-C", b.root, "-o", b.binary, "./cmd/settle")
	build.Stderr = os.Stderr
	return build.Run()
}

// buildPeerPath returns the path of a file in bench/peers.
func (b *bench) buildPeerPath(name string) string {
	return filepath.Join(b.root, "bench", "peers", name)
}
