package main

import (
	"flag"
	"fmt"
	"path/filepath"
)

var pglib = flag.String("pglib", "", "the `directory` of PGLib-OPF's cases, for the dispatch workloads")

func registerMarketWorkloads() {
	registerWorkload("dispatch-118", func(b *bench) error { return b.benchmarkMarketClearing("pglib_opf_case118_ieee.m", 5000, 200_000) })
	registerWorkload("dispatch-2000", func(b *bench) error { return b.benchmarkMarketClearing("pglib_opf_case2000_goc.m", 500, 20_000) })
	registerWorkload("dispatch-solve-2853", func(b *bench) error { return b.benchmarkMarketSolve("pglib_opf_case2853_sdet.m") })
}

// locateCase returns the absolute path of one of PGLib's cases.
func locateCase(file string) (string, error) {
	if *pglib == "" {
		return "", fmt.Errorf("%w: give the cases' directory with -pglib", errSkipped)
	}
	return filepath.Abs(filepath.Join(*pglib, file))
}

// benchmarkMarketSolve times the competitive dispatch, with every firm's measures of market power.
func (b *bench) benchmarkMarketSolve(file string) error {
	path, err := locateCase(file)
	if err != nil {
		return err
	}
	s, err := b.measureProcessOnce(1, b.binary, "solve", path, "--set", "game.markups=[1]")
	if err != nil {
		return err
	}
	return printComparison("cases", []measurement{{Name: "settle", Class: "solve", Seconds: s.cpu, Rate: 1 / s.cpu}}, nil)
}

// benchmarkMarketClearing has every firm draw its markup evenly, from a grid over the peer's range. The check is
// the mean cost as bid.
func (b *bench) benchmarkMarketClearing(file string, peerRounds, longRounds int) error {
	path, err := locateCase(file)
	if err != nil {
		return err
	}
	peers, err := b.runPeerScript("dispatch.py", filepath.Dir(path), b.workload)
	if err != nil {
		return err
	}
	const markups = "game.markups=[1.05, 1.15, 1.25, 1.35, 1.45, 1.55, 1.65, 1.75, 1.85, 1.95]"
	r := comparison{args: []string{"run", path, "--learner", "uniform", "--set", markups}, workPerRound: 1}
	var ours []measurement
	for _, rounds := range []int{peerRounds, longRounds} {
		e, err := b.measureSettleRun(r, rounds, 1)
		if err != nil {
			return err
		}
		var summary struct {
			Metrics map[string]struct{ Mean float64 }
		}
		if err := b.readLastSummary(&summary); err != nil {
			return err
		}
		e.Class, e.Check = fmt.Sprintf("%d rounds", rounds), new(summary.Metrics["bid_cost"].Mean)
		ours = append(ours, e)
	}
	return printComparison("clearings", ours, peers)
}
