package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/tape"
)

// mixedStrategyTolerance is the error in a sum of probabilities, or the negative probability, that counts as rounding.
const mixedStrategyTolerance = 1e-8

// isMixedStrategy records 1 where v is a probability distribution, and 0 elsewhere.
func isMixedStrategy(v *tape.Value) *tape.Value {
	violation := v.SumComponents().Plus(-1).Abs().Max(v.Times(-1).MaxComponent())
	return violation.LessEqual(v.Batch().Number(mixedStrategyTolerance))
}

// hasInvalidNumber records 1 where a component of v is NaN or +Inf. -Inf is valid, as the logarithm of a probability.
func (e *evaluator) hasInvalidNumber(v *tape.Value) *tape.Value {
	return e.fillUnusedSlots(v, 0).LessEqual(e.batch.Number(math.MaxFloat64)).Not().MaxComponent()
}

// recordDecisionChecks records stopping the run if the state, the action or the strategy is invalid.
func (e *evaluator) recordDecisionChecks() {
	isFirstRound := e.batch.Round().Equal(e.batch.Number(1))
	e.recordNumberCheck(e.initial, isFirstRound)
	e.recordNumberCheck(block{append(slices.Clip(e.decide.steps), e.strategy), append(slices.Clip(e.decide.stores), e.action.node, e.strategy.node)}, e.batch.Number(1))
	if !e.shape.isMixed {
		return
	}
	for _, s := range []step{e.action, e.strategy} {
		value := e.recordNode(s.node)
		e.recordFailure(isMixedStrategy(value).Not(), []*tape.Value{value}, func(values [][]float64, location string) error {
			return s.errorf(0, "%s is %s %s, and must be a mixed strategy: not negative, with a sum of 1; project(…) and softmax(…) give one", s.description, formatNumbers(values[0]), location)
		})
	}
}

// recordUpdateCheck records stopping the run if an update makes the state invalid. A signal that is not finite is the
// game's error, which the engine reports.
func (e *evaluator) recordUpdateCheck() {
	e.recordNumberCheck(e.update, e.outcome.Arrived.Mul(e.hasInvalidNumber(e.outcome.Signal.Abs()).Not()))
}

// recordNumberCheck records stopping the run where isActive is 1 and one of b.stores has an invalid number. The error
// names the first step that is not finite.
func (e *evaluator) recordNumberCheck(b block, isActive *tape.Value) {
	hasFailed := e.batch.Number(0)
	for _, n := range b.stores {
		if n != nil {
			hasFailed = hasFailed.Max(e.hasInvalidNumber(e.recordNode(n)))
		}
	}
	var values []*tape.Value
	for _, s := range b.steps {
		values = append(values, e.fillUnusedSlots(e.recordNode(s.node), 0))
	}
	e.recordFailure(hasFailed.Mul(isActive), values, func(values [][]float64, location string) error {
		index := slices.IndexFunc(values, func(v []float64) bool {
			return slices.ContainsFunc(v, func(x float64) bool { return !tape.IsFinite(x) })
		})
		s := b.steps[index]
		return s.errorf(0, "%s is %s %s; look for a division by 0, a logarithm or root of a negative number, or a step that is too large", s.description, formatNumbers(values[index]), location)
	})
}

// recordFailure records stopping the run at the first player for whom hasFailed is not zero. newError receives that
// player's part of values.
func (e *evaluator) recordFailure(hasFailed *tape.Value, values []*tape.Value, newError func(values [][]float64, location string) error) {
	crowd := e.seat.Set.Crowd
	inputs := []*tape.Value{crowd.Broadcast(hasFailed, 1)}
	for _, v := range values {
		inputs = append(inputs, crowd.Broadcast(v, v.Size))
	}
	e.batch.Apply(inputs, nil, func(round int, in, _ []tape.Array) error {
		for replicate := range e.batch.ReplicateCount() {
			for player := range in[0].Players {
				if in[0].At(player, 0, replicate) == 0 {
					continue
				}
				var playerValues [][]float64
				for _, array := range in[1:] {
					playerValues = append(playerValues, array.Vector(player, replicate))
				}
				return newError(playerValues, e.formatLocation(round, player, replicate))
			}
		}
		return nil
	})
}

// formatLocation takes the indices of a player in the seat's crowd and of a replicate in the batch.
func (e *evaluator) formatLocation(round, player, replicate int) string {
	players := e.seat.PlayerCrowd()
	location := fmt.Sprintf("for player %d in round %d", players.FirstPlayer()+min(player, players.PlayerCount()-1)+1, round)
	if replicate += e.batch.Options().FirstReplicate; replicate > 0 {
		location += fmt.Sprintf(" of replicate %d", replicate)
	}
	return location
}

func formatNumbers(numbers []float64) string {
	const maxShown = 8
	switch {
	case len(numbers) == 1:
		return fmt.Sprintf("%.6g", numbers[0])
	case len(numbers) > maxShown:
		return strings.TrimSuffix(fmt.Sprintf("%.6g", numbers[:maxShown]), "]") + " …]"
	}
	return fmt.Sprintf("%.6g", numbers)
}
