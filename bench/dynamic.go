package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"
)

func registerDynamicWorkloads() {
	registerWorkload("markov-solve", benchmarkLargeMarkovSolve)
	for _, size := range []struct {
		name               string
		replicates, rounds int
	}{{"lq-one", 1, 200_000}, {"lq-many", 256, 4000}, {"lq-6", 64, 500}, {"lq-30", 1, 1000}} {
		registerPeerGameWorkload(size.name, comparison{
			script: "lq.py", rounds: size.rounds, workPerRound: float64(size.replicates), unit: "rounds",
			check: func(gains [][]float64) float64 { return floats.Norm(gains[0], 1) },
		})
	}
	for _, size := range []struct {
		name, unit               string
		states, rounds, perRound int
	}{
		{"exact-one", "rounds", 12, 100_000, 1}, {"exact-many", "rounds", 12, 10_000, 64}, {"exact-large", "rounds", 500, 1000, 1},
		{"sampled-one", "transitions", 12, 100_000, 100}, {"sampled-many", "transitions", 12, 2000, 6400}, {"sampled-large", "transitions", 500, 10_000, 2500},
	} {
		registerPeerGameWorkload("markov-"+size.name, comparison{
			script: "markov.py", rounds: size.rounds, workPerRound: float64(size.perRound), unit: size.unit,
			check: func(policies [][]float64) float64 { return floats.Dot(policies[0], policies[0]) / float64(size.states) },
		})
	}
}

// registerPeerGameWorkload adds a comparison on the experiment that the peer script prints.
func registerPeerGameWorkload(name string, r comparison) {
	registerWorkload(name, func(b *bench) error {
		printed, err := b.measureProcessOnce(1, *python, b.buildPeerPath(r.script), "--experiment", name)
		if err != nil {
			return fmt.Errorf("%w: its game comes from the peer; name a Python that has numba with -python", errSkipped)
		}
		if err := b.writeFile("peer.json", string(printed.output)); err != nil {
			return err
		}
		r.args = []string{"run", "peer.json"}
		return b.runComparison(r)
	})
}

// benchmarkLargeMarkovSolve solves a random zero-sum game, in which each outcome leads to one of three states.
func benchmarkLargeMarkovSolve(b *bench) error {
	const states, choices = 10_000, 5
	var table strings.Builder
	table.WriteString("state,a_x,a_y,u_x,u_y,to_state\ndelta,,,0.95,0.95,\n")
	rng := rand.New(rand.NewPCG(1, 0))
	for k := range states * choices * choices {
		reward := rng.Float64()
		fmt.Fprintf(&table, "%d,%d,%d,%v,%v,\"%d: 0.5, %d: 0.3, %d: 0.2\"\n",
			k/choices/choices, k/choices%choices, k%choices, reward, -reward, rng.IntN(states), rng.IntN(states), rng.IntN(states))
	}
	if err := b.writeFile("large.csv", table.String()); err != nil {
		return err
	}
	run, err := b.measureMedianRun(1, b.binary, "solve", "large.csv", "--until", "1e-6")
	if err != nil {
		return err
	}
	return printComparison("states", []measurement{{Name: "settle", Class: "same size", Seconds: run.seconds, Rate: states / run.seconds}}, nil)
}
