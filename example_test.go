package settle_test

import (
	"context"
	"fmt"
	"log"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Two firms reach the Cournot equilibrium, 1/3 each, though most of their feedback is lost.
func ExampleRun() {
	of := formula.Of
	market, err := formula.New(formula.Spec{Players: []formula.Player{{
		Name: of("firm"), Count: of("2"),
		Actions: []formula.Action{{Name: of("q"), Low: of("0"), High: of("1")}},
		Reward:  of("q * (1 - sum(q))"),
	}}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := settle.Run(context.Background(), settle.Experiment{
		Game:     market,
		Feedback: feedback.Channel{Loss: feedback.Loss{Rate: game.Each(0.6, 0.9)}},
		Until:    1e-9,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.4f, with a gap of kind %s\n", result.Status, result.Profile, result.Gap.Kind)
	// Output: converged at [[0.3333] [0.3333]], with a gap of kind upper-bound
}

// heavyBall is gradient ascent with momentum.
type heavyBall struct{ step, momentum float64 }

func (heavyBall) Name() string       { return "heavy-ball" }
func (heavyBall) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

func (r heavyBall) Start(seat learn.Seat) (learn.Learner, error) {
	return &heavyBallLearner{r, seat, seat.Set.Var(seat.Start), seat.Set.Var(seat.Start.Times(0))}, nil
}

type heavyBallLearner struct {
	heavyBall
	seat             learn.Seat
	action, velocity *tape.Var
}

func (l *heavyBallLearner) Decide() learn.Decision { return learn.Decision{Action: l.action.Get()} }
func (l *heavyBallLearner) Strategy() *tape.Value  { return l.action.Get() }

func (l *heavyBallLearner) Learn(_ []*tape.Value, o learn.Outcome) {
	velocity := l.velocity.SetWhere(o.Arrived, l.velocity.Get().Times(l.momentum).Add(o.Signal.Times(l.step)))
	l.action.SetWhere(o.Arrived, l.seat.Set.Nearest(l.action.Get().Add(velocity)))
}

// A game in plain Go, played by a learner of one's own.
func Example_ownGameAndLearner() {
	firm := func(i int) game.PlainPlayer {
		return game.PlainPlayer{
			Name: fmt.Sprint("firm ", i+1), Low: []float64{0}, High: []float64{1}, Curvature: game.Concave,
			Reward: func(q [][]float64, gradient []float64) float64 {
				price := 1 - q[0][0] - q[1][0]
				gradient[0] = price - q[i][0]
				return price * q[i][0]
			},
		}
	}
	result, err := settle.Run(context.Background(), settle.Experiment{
		Game:     game.Plain{firm(0), firm(1)},
		Learners: []learn.Rule{heavyBall{step: 0.1, momentum: 0.5}},
		Feedback: feedback.Channel{Loss: feedback.Loss{Rate: game.Same(0.5)}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.4f\n", result.Status, result.Profile)
	// Output: converged at [[0.3333] [0.3333]]
}
