package main

import (
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

var (
	tapB = flag.String("tapb", "", "the `path` of TAP-B's serial build, for the roads workloads")
	tntp = flag.String("tntp", "", "a `directory` laid out like bstabler/TransportationNetworks, for the roads workloads")
)

func registerRoutingWorkloads() {
	for _, n := range []struct{ name, stem, tags, gap string }{
		{"sioux-falls", "SiouxFalls/SiouxFalls", "", "1e-10"},
		{"anaheim", "Anaheim/Anaheim", "", "1e-10"},
		{"barcelona", "Barcelona/Barcelona", "", "1e-10"},
		{"winnipeg", "Winnipeg/Winnipeg", "", "1e-10"},
		{"chicago", "Chicago-Sketch/ChicagoSketch", "<TOLL FACTOR> 0.02\n<DISTANCE FACTOR> 0.04\n", "1e-10"},
		{"berlin", "Berlin-Center/berlin-center", "", "1e-10"},
		{"philadelphia", "Philadelphia/Philadelphia", "", "1e-6"},
		{"chicago-regional", "chicago-regional/ChicagoRegional", "", "1e-6"},
		{"austin", "Austin/Austin", "", "1e-6"},
	} {
		registerWorkload("roads-"+n.name, func(b *bench) error { return b.benchmarkTrafficAssignment(n.stem, n.tags, n.gap) })
	}
	registerWorkload("roads-learning", func(b *bench) error { return b.benchmarkRouteLearning("chicago-regional/ChicagoRegional") })
}

// benchmarkTrafficAssignment times both programs as whole processes, from the same two files to a file of flows.
func (b *bench) benchmarkTrafficAssignment(stem, tags, targetGap string) error {
	if *tntp == "" {
		return fmt.Errorf("%w: give the networks' directory with -tntp", errSkipped)
	}
	if err := errors.Join(b.copyTNTPFile(stem, "_net", tags), b.copyTNTPFile(stem, "_trips", "")); err != nil {
		return err
	}
	run, err := b.measureMedianRun(1, b.binary, "solve", "roads_net.tntp", "--until", targetGap, "--json", "--out", "runs")
	if err != nil {
		return err
	}
	var summary struct{ Gap struct{ Value float64 } }
	if err := json.Unmarshal(run.output, &summary, json.MatchCaseInsensitiveNames(true)); err != nil {
		return err
	}
	peers, err := b.runTapB(targetGap)
	if err != nil {
		return err
	}
	return printComparison("solves", []measurement{{"settle", "same size", run.seconds, 1 / run.seconds, &summary.Gap.Value}}, peers)
}

// copyTNTPFile copies the file of the given kind, after tags, to the work directory. Its name may continue after kind,
// as Austin_trips_am.tntp does.
func (b *bench) copyTNTPFile(stem, kind, tags string) error {
	pattern := filepath.Join(*tntp, stem+kind+"*.tntp")
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	if paths == nil {
		return fmt.Errorf("no file matches %s", pattern)
	}
	data, err := os.ReadFile(paths[0])
	if err != nil {
		return err
	}
	return b.writeFile("roads"+kind+".tntp", tags+string(data))
}

// benchmarkRouteLearning times a whole run with default settings, in which the early rounds search most often.
func (b *bench) benchmarkRouteLearning(stem string) error {
	const roundCount = 100
	if *tntp == "" {
		return fmt.Errorf("%w: give the networks' directory with -tntp", errSkipped)
	}
	if err := errors.Join(b.copyTNTPFile(stem, "_net", ""), b.copyTNTPFile(stem, "_trips", "")); err != nil {
		return err
	}
	run, err := b.measureMedianRun(1, b.binary, "run", "roads_net.tntp", "--rounds", strconv.Itoa(roundCount), "--json", "--out", "runs")
	if err != nil {
		return err
	}
	return printComparison("rounds", []measurement{{"settle", "same size", run.seconds, roundCount / run.seconds, nil}}, nil)
}

func (b *bench) writeFile(name, text string) error {
	return os.WriteFile(filepath.Join(b.workDirectory, name), []byte(text), 0o600)
}

// runTapB asks for its relative gap, which divides by the cost of the cheapest routes where ours
// divides by the total cost. At this accuracy the two agree to six digits or more.
func (b *bench) runTapB(targetGap string) ([]measurement, error) {
	if *tapB == "" {
		fmt.Println("  TAP-B is left out: give its path with -tapb")
		return nil, nil
	}
	settings := "<NETWORK FILE> roads_net.tntp\n<TRIPS FILE> roads_trips.tntp\n<FILE PATH> ./\n<GAP FUNCTION> RELATIVE GAP\n<CONVERGENCE GAP> " + targetGap + "\n"
	if err := b.writeFile("tap-b.txt", settings); err != nil {
		return nil, err
	}
	run, err := b.measureMedianRun(1, *tapB, "tap-b.txt")
	if err != nil {
		return nil, err
	}
	gaps := regexp.MustCompile(`gap ([^,]+),`).FindAllSubmatch(run.output, -1)
	if gaps == nil {
		return nil, fmt.Errorf("TAP-B printed no gap:\n%s", run.output)
	}
	gap, err := strconv.ParseFloat(string(gaps[len(gaps)-1][1]), 64)
	return []measurement{{"TAP-B", "solver", run.seconds, 1 / run.seconds, &gap}}, err
}
