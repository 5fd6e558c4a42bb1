package main

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

func registerTreeWorkloads() {
	for _, name := range []string{"kuhn", "leduc", "liars-dice"} {
		registerTreeWorkload("cfr-"+name, "iterations", 1000, "run", name+".efg", "--learner", "cfr+")
		// The peers stop at a NashConv of 1e-6, which is at most twice the gap.
		registerTreeWorkload("solve-"+name, "solves", 1, "solve", name+".efg", "--until", "5e-7")
		registerTreeWorkload("mccfr-"+name, "episodes", 1_000_000, "run", name+".efg", "--learner", "mccfr")
	}
}

// registerTreeWorkload compares on the files of efg_games.py. The peers' time excludes reading the file, as the
// summary's does, so that is shown beside the time of the whole process.
func registerTreeWorkload(name, unit string, work int, args ...string) {
	if args[0] == "run" {
		args = append(args, "--rounds", strconv.Itoa(work))
	}
	registerWorkload(name, func(b *bench) error {
		if _, err := b.measureProcessOnce(1, *python, b.buildPeerPath("efg_games.py"), "."); err != nil {
			return fmt.Errorf("%w: its game comes from the peer; name a Python with -python", errSkipped)
		}
		peers, err := b.runPeerScript("extensive.py", name)
		if err != nil {
			return err
		}
		const runCount = 5
		var computeSeconds, processSeconds []float64
		var summary struct {
			Seconds float64
			Metrics struct{ Exploitability any } // a number, or its statistics over the replicates
		}
		for range runCount {
			run, err := b.measureProcessOnce(1, b.binary, append(args, "--json")...)
			if err := errors.Join(err, json.Unmarshal(run.output, &summary, json.MatchCaseInsensitiveNames(true))); err != nil {
				return err
			}
			computeSeconds, processSeconds = append(computeSeconds, summary.Seconds), append(processSeconds, run.seconds)
		}
		check, _ := summary.Metrics.Exploitability.(float64)
		if statistics, isRun := summary.Metrics.Exploitability.(map[string]any); isRun {
			check, _ = statistics["mean"].(float64)
		} else {
			check *= 2 // NashConv
		}
		newMeasurement := func(class string, seconds []float64) measurement {
			median := slices.Sorted(slices.Values(seconds))[runCount/2]
			return measurement{Name: "settle", Class: class, Seconds: median, Rate: float64(work) / median, Check: &check}
		}
		return printComparison(unit, []measurement{newMeasurement("computation", computeSeconds), newMeasurement("whole process", processSeconds)}, peers)
	})
}
