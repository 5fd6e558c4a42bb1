package formula

import (
	"fmt"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// An influence says how a player's action affects an expression.
type influence int

const (
	noInfluence          influence = iota
	influencesOwnValue             // it changes the player's own value alone
	influencesOwnTerm              // it also changes sums and contests, but only through the player's own term in them
	influencesOtherTerms           // it changes the others' terms too
)

// An influenceAnalysis computes and caches the influence of one group's actions.
type influenceAnalysis struct {
	group int
	cache map[*symbolic.Node]influence
}

func (r influenceAnalysis) classifyNode(n *symbolic.Node) influence {
	found, known := r.cache[n]
	if known || !n.DependsOn(symbolic.OnActions) {
		return found
	}
	for _, arg := range n.Args {
		found = max(found, r.classifyNode(arg))
	}
	// The only inputs that depend on the actions are contests.
	switch isAggregate := n.Op == symbolic.SumOverPlayers || n.Op == symbolic.Neighbours || n.Op == symbolic.Input; {
	case n.Op == symbolic.Action && n.Over == r.group:
		found = influencesOwnValue
	case isAggregate && found == influencesOwnValue && n.Over == r.group:
		found = influencesOwnTerm
	case isAggregate && found != noInfluence:
		found = influencesOtherTerms
	}
	r.cache[n] = found
	return found
}

// defineGridReward keeps the reward as it was written, since rearranging it could break its ties.
func (p *group) defineGridReward(i int, reward *symbolic.Node) error {
	p.reward.payoff, p.influences = reward, influenceAnalysis{i, map[*symbolic.Node]influence{}}
	if p.influences.classifyNode(reward) == influencesOtherTerms && p.Players*len(p.choices) > MaxChoices {
		return fmt.Errorf("one sum or contest over the players lies inside another, so each player's choices must be tried in turn; "+
			"%s has %d in all, and the limit for that is %d", source.QuoteTruncated(p.Name), p.Players*len(p.choices), MaxChoices)
	}
	return nil
}

// recordChoicePayoffs records what each choice would pay each player of a group, if it alone changed.
func (s *evaluator) recordChoicePayoffs(i int) *tape.Value {
	p, crowd := s.groups[i], s.crowds[i]
	if p.influences.cache[p.reward.payoff] != influencesOtherTerms {
		return s.recordPayoffForEachChoice(p, s.batch.Number(1), s)
	}
	all := s.batch.Number(0)
	for player := range p.Players {
		mover := crowd.Table(1, func(other, _ int) float64 { return float64(other) }).Equal(s.batch.Number(float64(player)))
		all = tape.Where(mover, s.recordPayoffForEachChoice(p, mover, nil), all)
	}
	return all
}

// recordPayoffForEachChoice records p's payoffs as movers take each choice in turn. If actual is not nil, each mover is
// evaluated as if it were the only one.
func (s *evaluator) recordPayoffForEachChoice(p *group, movers *tape.Value, actual *evaluator) *tape.Value {
	// The choices are evaluated in parallel, as components, unless the formula needs those for its own vectors.
	count, choicesPerPass := len(p.choices), len(p.choices)
	for n, influence := range p.influences.cache {
		if influence != noInfluence && n.Size > 1 {
			choicesPerPass = 1
		}
	}
	var payoffs []*tape.Value
	for first := 0; first < count; first += choicesPerPass {
		moved := s.newEvaluator(s.actions)
		moved.sample, moved.actual = s.sample, actual
		for n, value := range s.values {
			if p.influences.cache[n] == noInfluence {
				moved.values[n] = value
			}
		}
		for _, a := range p.actions {
			moved.values[a.node] = tape.Where(movers, a.recordGridValues(s, count).Slice(first, choicesPerPass), s.recordNode(a.node))
		}
		payoffs = append(payoffs, moved.recordNode(p.reward.payoff).Repeat(choicesPerPass))
	}
	return tape.Concat(payoffs...)
}

// recordCounterfactualSum records a sum for each player as if only its own term had changed.
func (s *evaluator) recordCounterfactualSum(sum *symbolic.Node, term *tape.Value) *tape.Value {
	change := term.Sub(s.actual.recordNode(sum.Args[0]))
	if sum.Op == symbolic.Neighbours {
		change = change.Mul(s.crowds[sum.Over].Table(1, func(p, _ int) float64 {
			return s.groups[sum.Over].network[sum.Index]().findWeight(int32(p), int32(p))
		}))
	}
	return s.actual.recordNode(sum).Add(change)
}
