package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

func registerCollusionWorkloads() {
	for _, loss := range []string{"0", "0.5", "0.9"} {
		name := "collusion"
		if loss != "0" {
			name += "-loss-" + loss
		}
		registerWorkload(name, func(b *bench) error { return benchmarkCollusion(b, loss) })
	}
}

// benchmarkCollusion plays the example until every replicate is stable. The check is the mean profit gain.
func benchmarkCollusion(b *bench, loss string) error {
	const replicateCount = 200 // as many as the peer plays
	peers, err := b.runPeerScript("collusion.py", b.workload)
	if err != nil {
		return err
	}
	run, err := b.measureMedianRun(1, b.binary, "run", "collusion", "--replicates", strconv.Itoa(replicateCount), "--loss", loss, "--out", "runs")
	if err != nil {
		return err
	}
	sums, err := sumColumns(filepath.Join(b.workDirectory, "runs", "replicates.csv"), "rounds", "profit_gain")
	if err != nil {
		return err
	}
	ours := measurement{Name: "settle", Class: "same size", Seconds: run.seconds, Rate: sums[0] / run.seconds, Check: new(sums[1] / replicateCount)}
	return printComparison("periods", []measurement{ours}, peers)
}

// sumColumns returns the sum of each named column of a CSV file.
func sumColumns(path string, columns ...string) ([]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	sums := make([]float64, len(columns))
	for _, row := range rows[1:] {
		for i, column := range columns {
			value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			if err != nil {
				return nil, err
			}
			sums[i] += value
		}
	}
	return sums, nil
}
