package live_test

import (
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/live"
)

func TestTheDefaultLearnerFollowsANewBestChoice(t *testing.T) {
	choices, err := finite.NewTable([]int{3}, [][]float64{{0, 0, 0}})
	if err != nil {
		t.Fatal(err)
	}
	learner, err := live.New(settle.Experiment{Game: choices, Feedback: feedback.Channel{Kind: feedback.Payoff}}, live.View{})
	if err != nil {
		t.Fatal(err)
	}
	agent := &live.Agent{Seed: 1}
	for _, phase := range []struct{ best, decisionCount int }{{0, 2000}, {2, 1000}} {
		bestCount := 0
		for range phase.decisionCount {
			d, err := learner.Decide(agent, nil)
			if err != nil {
				t.Fatal(err)
			}
			reward := 0.0
			if d.Choice == phase.best {
				reward, bestCount = 1, bestCount+1
			}
			if err := learner.Learn(agent, d.Memo, []float64{reward}, nil); err != nil {
				t.Fatal(err)
			}
		}
		if bestCount < phase.decisionCount*8/10 {
			t.Errorf("choice %d was played %d times of %d, expected at least 80%%", phase.best, bestCount, phase.decisionCount)
		}
	}
}
