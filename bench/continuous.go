package main

import (
	"fmt"
	"math"
	"strconv"
)

// A market is a size of the Cournot game in peers/continuous.py.
type market struct{ players, replicates, rounds int }

var (
	oneMarket   = market{10, 1, 1_000_000}
	manyMarkets = market{10, 1000, 2000}
	wideMarket  = market{100_000, 1, 200}
)

var banditArgs = []string{
	"--loss", "0", "--feedback", "payoff", "--set",
	"learner={type: one-point, sampling: gaussian, step: {initial: 0.2, decay: 0.75}, width: {initial: 0.3, decay: 0.2}}",
}

func registerContinuousWorkloads() {
	family := func(method string, args ...string) {
		registerWorkload(method+"-one", func(b *bench) error { return b.runComparison(oneMarket.buildComparison(b, args...)) })
		registerWorkload(method+"-many", func(b *bench) error { return b.runComparison(manyMarkets.buildComparison(b, args...)) })
		registerWorkload(method+"-wide", func(b *bench) error { return b.runComparison(wideMarket.buildComparison(b, args...)) })
	}
	family("rogd")
	family("bandit", banditArgs...)
	registerWorkload("two-cores", measureTwoCoreSpeedup)
	registerWorkload("memory", measureMemory)
}

func (m market) buildComparison(b *bench, args ...string) comparison {
	size := []string{"run", b.buildPeerPath("cournot.yaml"), "--set", fmt.Sprint("game.params.N=", m.players), "--replicates", strconv.Itoa(m.replicates)}
	return comparison{
		script: "continuous.py", args: append(size, args...), rounds: m.rounds,
		workPerRound: float64(m.players * m.replicates), unit: "updates", check: computeNashDistance,
	}
}

// computeNashDistance returns the mean distance of a firm's output from its equilibrium.
func computeNashDistance(profile [][]float64) float64 {
	n, sum := float64(len(profile)), 0.0
	for i, output := range profile {
		cost, meanCost := 0.2/n*float64(i)/(n-1), 0.1/n
		sum += math.Abs(output[0] - (n*(1-cost) - n*n*(1-meanCost)/(n+1)))
	}
	return sum / n
}

// measureTwoCoreSpeedup compares rogd-many on two cores with one core.
func measureTwoCoreSpeedup(b *bench) error {
	r := manyMarkets.buildComparison(b)
	_, longer, err := b.measureAtPeerSize(r)
	if err != nil {
		return err
	}
	for _, rounds := range []int{r.rounds, max(longer, r.rounds)} {
		one, err := b.measureSettleRun(r, rounds, 1)
		if err != nil {
			return err
		}
		two, err := b.measureSettleRun(r, rounds, 2)
		if err != nil {
			return err
		}
		fmt.Printf("  rogd-many, %d rounds: %.3g s on one core, %.3g s on two: %.2f×\n", rounds, one.Seconds, two.Seconds, two.Rate/one.Rate)
	}
	return nil
}

// measureMemory shows that a million players need no more memory for ten times the rounds.
func measureMemory(b *bench) error {
	r := market{players: 1_000_000, replicates: 1}.buildComparison(b)
	for _, rounds := range []int{100, 1000} {
		run, err := b.measureProcessOnce(1, b.binary, r.buildArguments(rounds)...)
		if err != nil {
			return err
		}
		fmt.Printf("  a million players, %d rounds: %.0f MB at the peak, %.3g s\n", rounds, float64(run.peakBytes)/1e6, run.seconds)
	}
	return nil
}
