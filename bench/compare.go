package main

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
)

// An measurement is how fast Settle or a peer did a workload. Peer scripts print one a line.
type measurement struct {
	Name    string   `json:"peer"`
	Class   string   `json:"class"`
	Seconds float64  `json:"seconds"`
	Rate    float64  `json:"rate"`  // work a second
	Check   *float64 `json:"check"` // an error measure, which shows that the work was the same
}

// runPeerScript runs a script of bench/peers on one core.
func (b *bench) runPeerScript(script string, args ...string) ([]measurement, error) {
	if *noPeers {
		return nil, nil
	}
	run, err := b.measureProcessOnce(1, *python, append([]string{b.buildPeerPath(script)}, args...)...)
	if err != nil {
		return nil, fmt.Errorf("%w\nName a Python that has the peers' packages with -python; see docs/speed.md", err)
	}
	var entries []measurement
	for line := range bytes.Lines(run.output) {
		var e measurement
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, fmt.Errorf("%s printed %q: %w", script, line, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// printComparison prints our entries, and each peer with the ratio of each of our rates to its own.
func printComparison(unit string, ours, peers []measurement) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "  \t\tseconds\t%s/s\tcheck", unit)
	for _, our := range ours {
		fmt.Fprintf(w, "\tratio, %s", our.Class)
	}
	for i, e := range slices.Concat(ours, peers) {
		check := ""
		if e.Check != nil {
			check = fmt.Sprintf("%.2g", *e.Check)
		}
		fmt.Fprintf(w, "\n  %s\t%s\t%.3g\t%s\t%s", e.Name, e.Class, e.Seconds, formatWithSIPrefix(e.Rate), check)
		for _, our := range ours {
			if fmt.Fprint(w, "\t"); i >= len(ours) {
				fmt.Fprintf(w, "%.2f×", our.Rate/e.Rate)
			}
		}
	}
	fmt.Fprintln(w)
	return w.Flush()
}

func formatWithSIPrefix(x float64) string {
	power := min(max(int(math.Log10(x*1.001)/3), 0), 3)
	return fmt.Sprintf("%.3g%s", x/math.Pow(1000, float64(power)), [...]string{"", " k", " M", " G"}[power])
}

// A comparison is a `settle run` of a number of rounds, beside the workload of the same name in a peer script.
type comparison struct {
	script       string
	peerWorkload string   // if its name in the script differs
	args         []string // of settle, without --rounds
	rounds       int      // as many as the peers play
	workPerRound float64  // work
	unit         string
	// check, if there is one, computes the peers' error measure from our profile.
	check func(profile [][]float64) float64
}

// runComparison times the whole process twice: at the peers' own size, where starting and writing the
// results may take much of the time, and with enough rounds to last about a second.
func (b *bench) runComparison(r comparison) error {
	peers, err := b.runPeerScript(r.script, cmp.Or(r.peerWorkload, b.workload))
	if err != nil {
		return err
	}
	same, longer, err := b.measureAtPeerSize(r)
	if err != nil {
		return err
	}
	ours := []measurement{same}
	if longer > r.rounds {
		long, err := b.measureSettleRun(r, longer, 1)
		if err != nil {
			return err
		}
		long.Class = fmt.Sprintf("%d× rounds", longer/r.rounds)
		ours = append(ours, long)
	}
	return printComparison(r.unit, ours, peers)
}

// measureAtPeerSize also returns the multiple of the peers' rounds that would last about a second.
func (b *bench) measureAtPeerSize(r comparison) (same measurement, longer int, err error) {
	if same, err = b.measureSettleRun(r, r.rounds, 1); err != nil {
		return same, 0, err
	}
	if same.Class = "same size"; r.check != nil {
		var summary struct{ Profile [][]float64 }
		if err := b.readLastSummary(&summary); err != nil {
			return same, 0, err
		}
		same.Check = new(r.check(summary.Profile))
	}
	// A first guess falls short, since part of the time does not grow with the rounds.
	multiple := math.Round(1 / same.Seconds)
	if multiple > 1 {
		trial, err := b.measureProcessOnce(1, b.binary, r.buildArguments(r.rounds*int(multiple))...)
		if err != nil {
			return same, 0, err
		}
		multiple = math.Round(multiple / trial.seconds)
	}
	return same, r.rounds * int(multiple), nil
}

// buildArguments returns the arguments of settle for a number of rounds.
func (r comparison) buildArguments(rounds int) []string {
	return slices.Concat(r.args, []string{"--rounds", strconv.Itoa(rounds)})
}

func (b *bench) measureSettleRun(r comparison, rounds, cores int) (measurement, error) {
	run, err := b.measureMedianRun(cores, b.binary, r.buildArguments(rounds)...)
	return measurement{Name: "settle", Seconds: run.seconds, Rate: r.workPerRound * float64(rounds) / run.seconds}, err
}
