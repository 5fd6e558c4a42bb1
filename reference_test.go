package settle_test

import (
	"math"
	"math/rand/v2"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
)

// spiral is a strongly monotone game that turns fast enough to reach its bounds.
var spiral = game.Plain{
	{Name: "row", Low: []float64{-1}, High: []float64{1}, Curvature: game.Concave, Reward: func(a [][]float64, g []float64) float64 {
		g[0] = 3*a[1][0] - 0.1*a[0][0]
		return 3*a[0][0]*a[1][0] - 0.05*a[0][0]*a[0][0]
	}},
	{Name: "column", Low: []float64{-1}, High: []float64{1}, Curvature: game.Concave, Reward: func(a [][]float64, g []float64) float64 {
		g[0] = -3*a[0][0] - 0.1*a[1][0]
		return -3*a[0][0]*a[1][0] - 0.05*a[1][0]*a[1][0]
	}},
}

// runReferenceLoop implements Algorithms 1 to 3 and Remark 6 of the lossy-feedback paper, with delayed gradients.
func runReferenceLoop(rule gradient.OGD, lost [][]bool, delays [2]int) (a [][]float64, payoff, regret float64) {
	a, y := [][]float64{{0.5}, {0.5}}, []float64{0.5, 0.5}
	received, sent := []float64{0, 0}, [][2]float64{}
	var gradients, productSum float64
	for n := 1; n <= len(lost); n++ {
		g := make([]float64, 2)
		payoff += spiral[0].Reward(a, g[:1])
		spiral[1].Reward(a, g[1:])
		gradients, productSum = gradients+g[0], productSum+g[0]*a[0][0]
		sent = append(sent, [2]float64(g))
		for i := range 2 {
			if from := n - 1 - delays[i]; from >= 0 && !lost[from][i] {
				reception := 1.0
				switch rule.Reweight {
				case gradient.EstimatedReception:
					reception = (received[i] + 1) / float64(n)
				case gradient.KnownReception:
					reception = 0
					for _, row := range lost {
						if !row[i] {
							reception++
						}
					}
					reception /= float64(len(lost))
				}
				received[i]++
				y[i] += rule.Step.Initial * math.Pow(float64(n), -rule.Step.Decay) * sent[from][i] / reception
				if a[i][0] = min(max(y[i], -1), 1); rule.Eager {
					y[i] = a[i][0]
				}
			}
		}
	}
	return a, payoff / float64(len(lost)), (math.Abs(gradients) - productSum) / float64(len(lost))
}

func TestIteratesMatchThePapersAlgorithms(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	lost := make([][]bool, 600)
	for n := range lost {
		lost[n] = []bool{rng.Float64() < 0.2, rng.Float64() < 0.6}
	}
	for _, reweight := range []gradient.Reweighting{gradient.Unweighted, gradient.KnownReception, gradient.EstimatedReception} {
		for _, eager := range []bool{false, true} {
			for _, delays := range [][2]int{{0, 0}, {3, 3}, {0, 4}} {
				rule := gradient.OGD{Reweight: reweight, Eager: eager, Step: learn.Schedule{Initial: 0.5, Decay: 0.6}}
				expected, payoff, regret := runReferenceLoop(rule, lost, delays)
				actual := spectest.Run(t, settle.Experiment{
					Game: spiral, Learners: []learn.Rule{rule}, Start: game.Same(0.5), Rounds: len(lost), Replicates: 3,
					Feedback: feedback.Channel{
						Loss:  feedback.Loss{Trace: lost},
						Delay: feedback.Delay{Mean: game.Each(float64(delays[0]), float64(delays[1]))},
					},
				})
				for name, pair := range map[string][2]float64{
					"row": {actual.Profile[0][0], expected[0][0]}, "column": {actual.Profile[1][0], expected[1][0]},
					"payoff": {actual.PayoffStats[0].Payoff, payoff}, "regret": {actual.PayoffStats[0].Regret, regret},
				} {
					if !(math.Abs(pair[0]-pair[1]) <= 1e-12) {
						t.Errorf("%+v, delays %v: %s is %v, expected %v", rule, delays, name, pair[0], pair[1])
					}
				}
			}
		}
	}
}
