package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func registerExternalWorkloads() {
	registerWorkload("external", func(b *bench) error { return b.compareWithProgramJSON(1) })
	registerWorkload("external-pipelined", func(b *bench) error { return b.compareWithProgramJSON(50) })
}

// compareWithProgramJSON compares the time that Settle adds to each request with the time that the example
// simulator spends on reading and writing its JSON.
func (b *bench) compareWithProgramJSON(replicates int) error {
	const requests, cores = 50_000, 2
	directory := filepath.Join(b.root, "examples", "programs")
	simulator := filepath.Join(directory, "cournot.py")
	run := []string{"run", filepath.Join(directory, "cournot.yaml"), "--replicates", fmt.Sprint(replicates), "--rounds", fmt.Sprint(requests / replicates), "--"}
	if err := os.Unsetenv("PYTHONUNBUFFERED"); err != nil { // it would write each reply in two parts
		return err
	}
	if _, err := b.measureProcessOnce(cores, b.binary, append(run, "sh", "-c", `tee requests | "$0" "$1" | tee replies`, *python, simulator)...); err != nil {
		return err
	}
	alone, err := b.measureMedianRun(cores, "sh", "-c", `"$0" "$1" < requests > /dev/null`, *python, simulator)
	if err != nil {
		return err
	}
	together, err := b.measureMedianRun(cores, b.binary, append(run, *python, simulator)...)
	if err != nil {
		return err
	}
	peers, err := b.runPeerScript("codec.py")
	if err != nil {
		return err
	}
	added := together.seconds - alone.seconds
	fmt.Printf("  the simulator takes %.3g s alone, and %.3g s with Settle\n", alone.seconds, together.seconds)
	return printComparison("requests", []measurement{{Name: "settle", Class: "added", Seconds: added, Rate: requests / added}}, peers)
}
