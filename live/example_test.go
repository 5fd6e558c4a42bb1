package live_test

import (
	"fmt"
	"log"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/live"
)

// A seller learns its best price from its revenue alone.
func Example() {
	zeroReward := func(_ [][]float64, _ []float64) float64 { return 0 } // the game gives only the set
	learner, err := live.New(settle.Experiment{
		Game:     game.Plain{{Name: "seller", Low: []float64{0}, High: []float64{10}, Reward: zeroReward}},
		Feedback: feedback.Channel{Kind: feedback.Payoff},
		Learners: []learn.Rule{bandit.Estimator{}},
	}, live.View{})
	if err != nil {
		log.Fatal(err)
	}
	seller := &live.Agent{Seed: 1} // plain data, to be stored between calls
	for range 2000 {
		d, err := learner.Decide(seller, nil)
		if err != nil {
			log.Fatal(err)
		}
		price := d.Action[0]
		if err := learner.Learn(seller, d.Memo, []float64{price * (6 - price)}, nil); err != nil {
			log.Fatal(err)
		}
	}
	best, err := learner.Strategy(seller)
	fmt.Printf("%.1f %v\n", best, err)
	// Output: [3.0] <nil>
}
