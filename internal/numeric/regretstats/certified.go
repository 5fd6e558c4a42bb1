package regretstats

import (
	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// CertifiedPolicy evaluates the correlated policy that V-learning certifies (Jin, Liu, Wang and Yu, 2021).
// At each step all players draw the same earlier round, and play its policies. Round k is drawn with
// probability (H+1)/(H+k) if no later one is, and the next step draws among the rounds before it. After
// the first round's policies they stay with those.
type CertifiedPolicy struct{ players []playerValues }

// playerValues holds, by state, a player's value under the policy, and a bound on that of each first
// choice of a deviation. The deviator is told the last round drawn, so this bounds what it could get
// without.
type playerValues struct {
	policy                  *space.Policy
	values, deviationValues *tape.Var
}

// NewCertifiedPolicy records adding a round's policies to the certified policy.
func NewCertifiedPolicy(arena game.KnownModel, sets []*space.Set, policies game.Profile) *CertifiedPolicy {
	r, b, horizon := &CertifiedPolicy{}, policies[0].Batch(), 0.0
	for i := range sets {
		_, own := arena.DiscountAndHorizon(i)
		horizon = max(horizon, own)
	}
	weight := b.Number(horizon + 1).Div(b.Round().Plus(horizon))
	for i, set := range sets {
		policy := set.Factors[0].(*space.Policy)
		p := playerValues{policy, policy.States.Crowd.Var(1, b.Number(0)), policy.States.Var(b.Number(0))}
		values, best := arena.ComputeInitialValues(policies, i)
		first := b.Round().Equal(b.Number(1))
		values, best = tape.Where(first, values, p.values.Get()), tape.Where(first, best, p.recordBestDeviation())
		expectedValue := policy.Unflatten(arena.ComputeActionValues(policies, i, values)).Dot(policy.Unflatten(policies[i]))
		p.values.Add(expectedValue.Sub(p.values.Get()).Mul(weight))
		p.deviationValues.Add(policy.Unflatten(arena.ComputeActionValues(policies, i, best)).Sub(p.deviationValues.Get()).Mul(weight))
		r.players = append(r.players, p)
	}
	return r
}

func (p playerValues) recordBestDeviation() *tape.Value {
	return p.policy.States.MaxLinearGain(p.deviationValues.Get(), p.deviationValues.Get().Batch().Number(0))
}

// Gap records an upper bound on what any player gains, from any state, by deviating from the certified policy.
func (r *CertifiedPolicy) Gap() *tape.Value {
	gap := r.players[0].values.Get().Batch().Number(0)
	for _, p := range r.players {
		gap = gap.Max(p.policy.States.Crowd.MaxOverPlayers(p.recordBestDeviation().Sub(p.values.Get())))
	}
	return gap
}
