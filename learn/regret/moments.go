package regret

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// choiceMoments holds the count, mean and summed squared deviations of each choice's payoffs.
type choiceMoments struct{ counts, means, squaredDeviations *tape.Var }

func newChoiceMoments(m choiceSet, prefix string) choiceMoments {
	return choiceMoments{m.newVectorSum(prefix + " counts"), m.newVector(prefix+" means", noDecay), m.newVectorSum(prefix + " squared deviations")}
}

// addPayoff records Welford's update of the choices that isTaken marks.
func (c choiceMoments) addPayoff(payoff, isTaken *tape.Value) {
	deviation := payoff.Sub(c.means.Get()).Mul(isTaken)
	meanChange := deviation.Div(c.counts.Add(isTaken).MaxScalar(1))
	c.means.Add(meanChange)
	c.squaredDeviations.Add(deviation.Mul(deviation.Sub(meanChange)))
}

func (c choiceMoments) variances() *tape.Value {
	return c.squaredDeviations.Get().Div(c.counts.Get().MaxScalar(space.MinDivisor))
}
