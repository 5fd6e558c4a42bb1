package main

import (
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var gambit = flag.String("gambit", "", "the `directory` of gambit-lcp, gambit-ipa and gambit-gnm, for the nash workloads")

func registerMatrixWorkloads() {
	registerWorkload("zero-sum", compareZeroSum)
	lcp, ipa, gnm := []string{"lcp", "-e", "1"}, []string{"ipa"}, []string{"gnm"}
	registerWorkload("nash-50x50", func(b *bench) error { return b.benchmarkRandomGameSolves([]int{50, 50}, lcp, ipa) })
	registerWorkload("nash-5-players", func(b *bench) error { return b.benchmarkRandomGameSolves([]int{5, 5, 5, 5, 5}, ipa, gnm) })
}

// compareZeroSum solves the peers' own matrix to the accuracy of each.
func compareZeroSum(b *bench) error {
	if err := b.saveBimatrix(1000); err != nil {
		return err
	}
	peers, err := b.runPeerScript("finite.py", b.workload)
	if err != nil {
		return err
	}
	var ours []measurement
	for _, until := range []string{"1e-6", "1e-11"} {
		run, err := b.measureMedianRun(1, b.binary, "solve", "row.npy", "--until", until, "--json")
		if err != nil {
			return err
		}
		var summary struct{ Gap struct{ Value float64 } }
		if err := json.Unmarshal(run.output, &summary, json.MatchCaseInsensitiveNames(true)); err != nil {
			return err
		}
		// The peers' duality gap is the sum of what both players gain, and ours is the larger part.
		ours = append(ours, measurement{"settle", "to " + until, run.seconds, 1 / run.seconds, new(2 * summary.Gap.Value)})
	}
	return printComparison("solves", ours, peers)
}

// benchmarkRandomGameSolves times whole processes on the same files, and takes the median over the games.
// Most random games have a pure equilibrium, which is quick to find, so those without have a line too.
func (b *bench) benchmarkRandomGameSolves(sizes []int, methods ...[]string) error {
	const games = 21
	if *gambit == "" {
		fmt.Println("  Gambit is left out: give the directory of its programs with -gambit")
		methods = nil
	}
	all, mixed := make([][]float64, 1+len(methods)), make([][]float64, 1+len(methods)) // seconds, by program
	for seed := range uint64(games) {
		if err := b.writeFile("random.nfg", generateRandomNFG(seed, sizes)); err != nil {
			return err
		}
		run, err := b.measureProcessOnce(1, b.binary, "solve", "random.nfg", "--json")
		if err != nil {
			return err
		}
		var summary struct{ Profile [][]float64 }
		if err := json.Unmarshal(run.output, &summary, json.MatchCaseInsensitiveNames(true)); err != nil {
			return err
		}
		seconds := []float64{run.seconds}
		for _, method := range methods {
			durations, err := b.runGambit(method)
			if err != nil {
				return err
			}
			seconds = append(seconds, durations)
		}
		for i, durations := range seconds {
			if all[i] = append(all[i], durations); slices.ContainsFunc(summary.Profile, func(s []float64) bool { return slices.Max(s) < 1 }) {
				mixed[i] = append(mixed[i], durations)
			}
		}
	}
	for _, times := range [][][]float64{all, mixed} {
		entries := make([]measurement, len(times))
		for i, seconds := range times {
			slices.Sort(seconds)
			middle := seconds[len(seconds)/2]
			entries[i] = measurement{Name: "settle", Class: fmt.Sprint(len(seconds), " games"), Seconds: middle, Rate: 1 / middle}
			if i > 0 {
				entries[i].Name, entries[i].Class = "gambit-"+methods[i-1][0], "solver"
			}
		}
		if err := printComparison("solves", entries[:1], entries[1:]); err != nil {
			return err
		}
	}
	return nil
}

// runGambit stops a method that has not ended within the timeout, and counts that as its time.
func (b *bench) runGambit(method []string) (seconds float64, err error) {
	const timeout = 300 * time.Millisecond
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	limited := *b
	limited.ctx = ctx
	run, err := limited.measureProcessOnce(1, filepath.Join(*gambit, "gambit-"+method[0]), slices.Concat(method[1:], []string{"-q", "-d", "12", "random.nfg"})...)
	if limited.ctx.Err() != nil {
		return timeout.Seconds(), b.ctx.Err()
	}
	return run.seconds, err
}

// generateRandomNFG returns a game whose payoffs are uniform between 0 and 1, with six decimals.
func generateRandomNFG(seed uint64, sizes []int) string {
	var players, actions, payoffs strings.Builder
	count, rng := len(sizes), rand.New(rand.NewPCG(seed, 0))
	for player, size := range sizes {
		fmt.Fprintf(&players, `"%d" `, player+1)
		fmt.Fprint(&actions, size, " ")
		count *= size
	}
	for range count {
		fmt.Fprintf(&payoffs, "%.6f ", rng.Float64())
	}
	return fmt.Sprintf("NFG 1 R \"\" { %s} { %s}\n%s\n", &players, &actions, &payoffs)
}
