package main

import (
	"errors"
	"fmt"
	"math"
)

func registerAuctionWorkloads() {
	for _, pointCount := range []int{64, 256} {
		registerWorkload(fmt.Sprint("first-price-", pointCount), func(b *bench) error { return b.compareTimeToBidAccuracy(pointCount) })
	}
	registerWorkload("first-price-bidders", (*bench).compareBidderCounts)
}

// compareTimeToBidAccuracy times whole processes that bring the mean bids within 0.01 of half the values. It takes
// their CPU time, as the peer does.
func (b *bench) compareTimeToBidAccuracy(pointCount int) error {
	peers, err := b.runPeerScript("auction.py", b.workload)
	if err != nil {
		return err
	}
	var ours []measurement
	for _, learner := range []string{"{}", "hedge"} {
		args, bidError, err := b.findRoundsToBidAccuracy(pointCount, learner)
		if err != nil {
			return err
		}
		run, err := b.measureMedianRun(1, b.binary, args...)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("learner %s, %s rounds", learner, args[len(args)-1])
		ours = append(ours, measurement{Name: "settle", Class: name, Seconds: run.cpu, Rate: 1 / run.cpu, Check: &bidError})
	}
	return printComparison("runs", ours, peers)
}

// findRoundsToBidAccuracy returns the arguments of about the shortest run that is accurate enough, and its error.
func (b *bench) findRoundsToBidAccuracy(pointCount int, learner string) (args []string, bidError float64, err error) {
	const targetError, maxRounds = 0.01, 10_000
	for rounds := 10; rounds <= maxRounds; rounds += rounds / 2 {
		args = []string{"run", "first-price", "--set", fmt.Sprint("game.params.points=", pointCount), "--set", "learner=" + learner, "--rounds", fmt.Sprint(rounds)}
		var summary struct{ Profile [][]float64 }
		_, err := b.measureMedianRun(1, b.binary, args...)
		if err := errors.Join(err, b.readLastSummary(&summary)); err != nil {
			return nil, 0, err
		}
		squares := 0.0
		for value := range pointCount {
			difference := -float64(value) / 2
			for bid, probability := range summary.Profile[0][value*pointCount:][:pointCount] {
				difference += probability * float64(bid)
			}
			squares += difference * difference
		}
		if bidError = math.Sqrt(squares/float64(pointCount)) / float64(pointCount-1); bidError <= targetError {
			return args, bidError, nil
		}
	}
	return nil, 0, fmt.Errorf("the error of the mean bids is still %v after %d rounds", bidError, maxRounds)
}

// compareBidderCounts has no peer. With loss every bidder has a strategy of its own, and without it they share one.
func (b *bench) compareBidderCounts() error {
	for _, loss := range []string{"0", "0.5"} {
		var seconds []float64
		for _, bidderCount := range []string{"2", "10"} {
			run, err := b.measureMedianRun(1, b.binary, "run", "first-price", "--set", "game.params.N="+bidderCount, "--loss", loss, "--rounds", "3000")
			if err != nil {
				return err
			}
			seconds = append(seconds, run.cpu)
		}
		fmt.Printf("  loss %s  2 bidders: %.3g s  10 bidders: %.3g s  ratio: %.2f\n", loss, seconds[0], seconds[1], seconds[1]/seconds[0])
	}
	return nil
}
