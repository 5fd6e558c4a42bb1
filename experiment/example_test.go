package experiment_test

import (
	"context"
	"fmt"
	"log"

	settle "example.com/settle.git"
	"example.com/settle.git/experiment"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/solve"
)

// A built-in game, with a learner that is set in Go. Under VCG, firms learn to bid their costs.
func ExampleLoad() {
	ctx := context.Background()
	e, err := experiment.Load(ctx, "electricity", "game.rule=vcg", "rounds=2000")
	if err != nil {
		log.Fatal(err)
	}
	e.Learners = []learn.Rule{regret.Matching{}}
	result, err := settle.Run(ctx, e)
	if err != nil {
		log.Fatal(err)
	}
	cost, _ := result.Final("total_cost")
	competitiveCost, _ := result.Final("competitive_cost")
	fmt.Printf("%.2f times the least cost\n", cost.Mean/competitiveCost.Mean)
	// Output: 1.00 times the least cost
}

// In a contest for prizes of 4 and 8, the equilibrium efforts are 8/9 and 16/9.
func ExampleSolve() {
	rival := func(i int, prize float64) game.PlainPlayer {
		return game.PlainPlayer{
			Name: fmt.Sprint("rival ", i+1), Low: []float64{0.1}, High: []float64{5},
			Reward: func(effort [][]float64, _ []float64) float64 { // the gradient is left to differences
				return prize*effort[i][0]/(effort[0][0]+effort[1][0]) - effort[i][0]
			},
		}
	}
	found, err := experiment.Solve(context.Background(), game.Plain{rival(0, 4), rival(1, 8)}, solve.Options{Until: 1e-8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.4f\n", found.Status, found.Profile)
	// Output: converged at [[0.8889] [1.7778]]
}
