package regret

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// maxSwapChoices limits [Swap], whose round takes time in the cube of the number of choices.
const maxSwapChoices = 256

// Swap has no swap regret (Blum and Mansour, 2007): it would not have gained by replacing any choice, whenever it
// took it, with another. Each choice has its own [Hedge], whose strategy is that choice's row of a transition
// matrix.
//
//	strategy = the stationary distribution of that matrix
//	the Hedge of a choice is paid that choice's probability × the payoffs
//
// With payoff feedback, it estimates the payoffs as [Exp3] does.
type Swap struct {
	Step       learn.Schedule
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (Swap) Name() string { return "swap-regret" }

// Needs implements [learn.Rule].
func (Swap) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback} }

// Start implements [learn.Rule].
func (r Swap) Start(seat learn.Seat) (learn.Learner, error) {
	size := seat.Set.Size()
	switch {
	case seat.FeedbackKind != feedback.Full && !seat.SamplesChoice:
		return nil, errNoSampledChoice
	case seat.Growing:
		return nil, errors.New("it needs all its choices from the start, and this game generates them during play; use hedge or regret-matching+")
	case size > maxSwapChoices:
		return nil, fmt.Errorf("it is limited to %d choices, and this player has %d", maxSwapChoices, size)
	}
	return startLearner(seat, r.Step, r.Forgetting, func(m choiceSet) funcLearner {
		scale, experts := newScaleEstimator(m), make([]hedgeState, size)
		for k := range experts {
			experts[k] = newHedgeState(m, fmt.Sprint("adviser ", k))
		}
		return funcLearner{
			filter: scale.filter,
			strategy: func() *tape.Value {
				transitions := make([]*tape.Value, size)
				for k, expert := range experts {
					transitions[k] = expert.computeStrategy()
				}
				return m.set.Crowd.PerPlayer(transitions, size, func() func([][]float64, []float64) { return computeStationaryDistribution }).Mul(m.available)
			},
			update: func(played *tape.Value, o learn.Outcome) {
				gains := o.Signal.Mul(o.RecordImportanceWeight())
				var maxLead *tape.Value
				if seat.SamplesChoice {
					observed := scale.addOutcome(o, played)
					gains, maxLead = m.estimateByImportanceWeighting(o, observed.loss.Times(-1), o.Probability), observed.maxLead
				}
				for k, expert := range experts {
					probability, expertLead := played.Slice(k, 1), maxLead
					if maxLead != nil {
						expertLead = maxLead.Mul(probability.MaxScalar(space.MinDivisor))
					}
					expert.update(gains.Mul(probability), expertLead)
				}
			},
		}
	})
}

// computeStationaryDistribution fills distribution with the stationary distribution of chain, which it overwrites.
// It eliminates the states one by one (Grassmann, Taksar and Heyman, 1985), which uses no subtraction and so keeps
// small probabilities accurate.
func computeStationaryDistribution(chain [][]float64, distribution []float64) {
	const minTransition = 1e-40 // makes the chain irreducible, so that the distribution is unique
	for _, row := range chain {
		floats.AddConst(minTransition, row)
	}
	for last := len(chain) - 1; last > 0; last-- {
		exits, exitProbability := chain[last][:last], 0.0
		for _, probability := range exits { // floats.Sum would round differently with the slice's alignment
			exitProbability += probability
		}
		for _, row := range chain[:last] {
			row[last] /= exitProbability
			vec.AddScaled(row[:last], row[last], exits)
		}
	}
	distribution[0] = 1
	for k := 1; k < len(chain); k++ {
		distribution[k] = 0
		for from, row := range chain[:k] {
			distribution[k] += float64(distribution[from] * row[k])
		}
		floats.Scale(1/(1+distribution[k]), distribution[:k+1])
	}
}
