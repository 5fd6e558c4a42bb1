package policy

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

// VLearning (Jin, Liu, Wang and Yu, 2021) is a bandit in each state, which forgets at the rate of the critic. With
// the weight w = (H+1)/(H + visits):
//
//	value ← value + w × (reward + discount × value of the next state + bonus/√visits - value)
//	score ← score + w × (estimated advantage of each choice - score)
//	policy ∝ exp(score × √(ln K / the squares of the terms in the score))
//
// Its guarantee is for a replay of its past policies, which nears a coarse correlated equilibrium. Its strategy is
// their weighted mean, which nears a Nash equilibrium if the game is zero-sum.
type VLearning struct {
	// Bonus raises the value of rarely visited states. Episodes start in every state, so the default is 0.
	Bonus float64
	// Explore is as in [Gradient].
	Explore learn.Schedule
}

// Name implements [learn.Rule].
func (VLearning) Name() string { return "v-learning" }

// Needs implements [learn.Rule].
func (VLearning) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback, Replay: true} }

// Start implements [learn.Rule].
func (r VLearning) Start(seat learn.Seat) (learn.Learner, error) {
	c, err := newCritic(seat, r.Explore)
	if err != nil {
		return nil, err
	}
	return vLearner{c, r.Bonus, c.newVector(), c.newScalar(), c.Set.Var(c.Start), c.Set.Var(c.Start)}, nil
}

type vLearner struct {
	*critic
	bonus                              float64
	scores, squares, strategy, average *tape.Var
}

func (l vLearner) Decide() learn.Decision { return l.buildDecision(l.strategy.Get()) }

func (l vLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	n := l.readOutcome(memo[0], o)
	visits := l.visits.Get()
	weight := computeLearningRate(n.visits, visits, l.Horizon)
	moveTowards(l.average, l.strategy.Get(), computeLearningRate(n.visits, visits, linearWeights))
	moveTowards(l.values, n.value.Add(l.Number(l.bonus).Div(visits.MaxScalar(1).Sqrt())), weight)
	advantage := n.actionValues.Sub(n.actionValues.Dot(n.played))
	scores := moveTowards(l.scores, advantage, weight)
	squares := l.squares.Set(l.squares.Get().Mul(weight.Not().Square()).Add(advantage.Mul(weight).Square().Dot(n.played)))
	inverseTemperature := l.available.Repeat(l.Set.Size()).SumComponents().MaxScalar(2).Log().Div(squares.MaxScalar(minScale)).Sqrt()
	l.strategy.SetWhere(n.Arrived, regret.ComputeSmoothedResponse(l.Set, scores, inverseTemperature, false))
}

func (l vLearner) Strategy() *tape.Value { return l.policy.Flatten(l.average.Get()) }

func (vLearner) IsAveraged() bool { return true }
