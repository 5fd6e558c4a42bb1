// Callers does one job of the scaling workloads through the Go library.
//
//	callers JOB SIZE
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	settle "example.com/settle.git"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

const rounds = 300

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give a job and a size")
	}
	size, err := strconv.Atoi(os.Args[2])
	if err == nil {
		err = runJob(context.Background(), os.Args[1], size)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runJob(ctx context.Context, job string, size int) error {
	switch job {
	case "players":
		return runCournotFirms(ctx, size, 1)
	case "replicates":
		return runCournotFirms(ctx, 7, size)
	case "matrix":
		return runAndSolve(ctx, int(math.Sqrt(float64(size))))
	}
	return fmt.Errorf("there is no job %q", job)
}

func runCournotFirms(ctx context.Context, count, replicates int) error {
	of := formula.Of
	g, err := formula.New(formula.Spec{Players: []formula.Player{{
		Name: of("firm"), Count: of(strconv.Itoa(count)), Reward: of("q * (2 - mean(q)) - q^2 / 3"),
		Actions: []formula.Action{{Name: of("q"), Low: of("0"), High: of("3")}},
	}}})
	if err == nil {
		_, err = settle.Run(ctx, settle.Experiment{Game: g, Rounds: rounds, Replicates: replicates})
	}
	return err
}

func runAndSolve(ctx context.Context, actions int) error {
	payoffs, rng := make([]float64, actions*actions), rand.New(rand.NewPCG(11, 0))
	for i := range payoffs {
		payoffs[i] = rng.NormFloat64()
	}
	g, err := finite.NewZeroSum(actions, actions, payoffs)
	if err == nil {
		_, err = settle.Run(ctx, settle.Experiment{Game: g, Rounds: rounds, Learners: []learn.Rule{regret.Hedge{}}})
	}
	if err == nil {
		_, err = matrix.Solve(ctx, g, solve.Options{})
	}
	return err
}
