package policy

import (
	"errors"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

var errNoStates = errors.New("it learns a policy, and this game has no states; use rogd, or hedge in a finite game")

func isTabular(seat learn.Seat) bool {
	_, isPolicy := seat.Set.Factors[0].(*space.Policy)
	return isPolicy
}

func validateSchedule(key string, s learn.Schedule) error {
	if err := s.Validate(); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// validateShare is validateSchedule for a fraction, which must be at most 1.
func validateShare(key string, s learn.Schedule) error {
	if s.Initial > 1 {
		return fmt.Errorf("%s: must be at most 1", key)
	}
	return validateSchedule(key, s)
}

const (
	// The default exploration is visits^-explorationDecay. An exploration ε costs about ε, and leaves an error
	// of about 1/√(ε × visits) in an action value; this exponent balances the two.
	explorationDecay = 1.0 / 3
	// minExactRate lets a value follow the policy within about ten updates under exact feedback.
	minExactRate = 0.1
	// These values of computeLearningRate's horizon give a plain mean, and a mean that weighs observation n
	// in proportion to n, so that it forgets early play.
	uniformWeights, linearWeights = 0, 1
)

// A critic estimates the player's value of each state, and converts outcomes to action values. Its Seat is the
// player's with the states as the crowd, and all its tape values have that shape.
type critic struct {
	learn.Seat
	*tape.Batch
	policy            *space.Policy
	available         *tape.Value // 0 for an index that holds no choice
	isSampled         bool
	explore           learn.Schedule
	exploresByDefault bool // in sampled episodes, if explore is not set
	values, visits    *tape.Var
	hasEpisode        *tape.Var // whether any episode has arrived; all states share it
}

func newCritic(seat learn.Seat, explore learn.Schedule) (*critic, error) {
	if !isTabular(seat) {
		return nil, errNoStates
	}
	b, policy := seat.Set.Crowd.Batch(), seat.Set.Factors[0].(*space.Policy)
	c := &critic{Seat: seat, Batch: b, policy: policy, isSampled: seat.FeedbackKind != feedback.Full, explore: explore, exploresByDefault: true, hasEpisode: b.Var(1, b.Number(0))}
	c.Set, c.Start, c.FeedbackKind, c.Noisy = policy.States, policy.Unflatten(seat.Start), feedback.Full, seat.Noisy || c.isSampled
	_, c.available = c.Set.Bounds()
	c.values, c.visits = c.newScalar(), c.newScalar()
	return c, validateShare("explore", explore)
}

// newVector and newScalar return per-state variables that start at zero.
func (c *critic) newVector() *tape.Var { return c.Set.Var(c.Number(0)) }
func (c *critic) newScalar() *tape.Var { return c.Set.Crowd.Var(1, c.Number(0)) }

// buildDecision records playing policy. In sampled episodes it is mixed with uniform play, by default with the
// weight 1/∛visits. The memo is the policy played.
func (c *critic) buildDecision(policy *tape.Value) learn.Decision {
	if c.isSampled && (c.exploresByDefault || c.explore.IsSet()) {
		policy = mixWithUniform(c.Set, policy, recordExplorationShare(c.Seat, c.explore, c.visits.Get()))
	}
	action := c.policy.Flatten(policy)
	return learn.Decision{Action: action, Memo: []*tape.Value{action}, Values: c.values.Get()}
}

// recordExplorationShare records the share of uniform play. visits may be nil if explore is set.
func recordExplorationShare(seat learn.Seat, explore learn.Schedule, visits *tape.Value) (share *tape.Value) {
	if visits != nil { // recorded even if it is unused, since a checkpoint's signature hashes it
		share = visits.Plus(1).PowScalar(-explorationDecay)
	}
	if explore.IsSet() {
		share = explore.CurrentValue(seat)
	}
	return share
}

func mixWithUniform(set *space.Set, strategy, share *tape.Value) *tape.Value {
	return strategy.Add(set.Centre().Sub(strategy).Mul(share))
}

// stateOutcome is an outcome, state by state. It has arrived only in the states that were visited.
type stateOutcome struct {
	learn.Outcome
	played *tape.Value
	// counts is the number of times that each choice was taken, and targets the sum over those of the reward plus
	// the discounted value of the next state. Under exact feedback each count is 1.
	counts, targets *tape.Value
	visits          *tape.Value
	value           *tape.Value // of the policy that was played
	// actionValues and gradient are unbiased for every choice, up to a constant in each state.
	actionValues, gradient *tape.Value
}

// readOutcome records splitting o by state, and counts the visits.
func (c *critic) readOutcome(played *tape.Value, o learn.Outcome) stateOutcome {
	n := stateOutcome{Arrived: o.Arrived, Reception: o.Reception, played: c.policy.Unflatten(played)}
	if c.isSampled {
		c.readEpisodes(&n, o)
	} else {
		n.gradient = c.policy.Unflatten(o.Signal)
		if n.actionValues = n.gradient; o.Metric != nil {
			n.actionValues = c.policy.Unflatten(o.Signal.Div(o.Metric.MaxScalar(space.MinDivisor)))
		}
		n.counts, n.targets, n.visits, n.value = c.available.Mul(o.Arrived), n.actionValues.Mul(o.Arrived), o.Arrived, n.actionValues.Dot(n.played)
	}
	c.visits.Add(n.visits)
	return n
}

// computeLearningRate records the weight of newCount observations out of totalCount. One has the weight (horizon +
// 1) / (horizon + totalCount), so the last 1/horizon of them have most of the weight.
func computeLearningRate(newCount, totalCount *tape.Value, horizon float64) *tape.Value {
	return newCount.Times(horizon + 1).Div(totalCount.Add(newCount.Times(horizon)).MaxScalar(1))
}

// computeValueRate records the weight of n in each state's value. Exact feedback needs no averaging, so its weight
// stops falling at minExactRate.
func (c *critic) computeValueRate(n stateOutcome) *tape.Value {
	weight := computeLearningRate(n.visits, c.visits.Get(), c.Horizon)
	if c.Noisy {
		return weight
	}
	return weight.Max(n.Arrived.Times(minExactRate))
}

// moveTowards records v ← v + share × (target - v).
func moveTowards(v *tape.Var, target, share *tape.Value) *tape.Value {
	return v.Add(target.Sub(v.Get()).Mul(share))
}
