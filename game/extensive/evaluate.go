package extensive

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/space"
)

// The metrics of a profile, besides its gap and welfare.
const (
	NashConvMetric       = "nash_conv"      // the sum of the players' gains from best responses
	ExploitabilityMetric = "exploitability" // that, divided by the number of players
)

// Evaluator computes the exact payoffs and best responses of a game with perfect recall. It is not safe for
// concurrent use.
type Evaluator struct {
	*Game
	// Scratch: packed vectors by player, and a weight for each terminal node.
	strategies, plans, values [][]float64
	weights                   []float64
	multipliers               []*matrixMultiplier // by player, in a game of two
}

// Evaluation describes a profile.
type Evaluation struct {
	// Payoffs has each player's expected payoff, and Gains what a best response would add to it.
	Payoffs, Gains []float64
}

// Gap returns the maximum gain of one player.
func (e Evaluation) Gap() float64 { return slices.Max(e.Gains) }

// ComputeMetrics returns the metrics by name.
func (e Evaluation) ComputeMetrics() map[string]float64 {
	nashConv := floats.Sum(e.Gains)
	return map[string]float64{game.WelfareMetric: floats.Sum(e.Payoffs), NashConvMetric: nashConv, ExploitabilityMetric: nashConv / float64(len(e.Gains))}
}

// NewEvaluator returns an evaluator of g, which must have perfect recall.
func (g *Game) NewEvaluator() *Evaluator {
	e := &Evaluator{Game: g, strategies: g.NewPackedVectors(), plans: g.NewPackedVectors(), values: g.NewPackedVectors()}
	if len(g.Players) != 2 {
		e.weights = make([]float64, g.TerminalCount())
		return e
	}
	for _, matrix := range g.getMatrices() {
		e.multipliers = append(e.multipliers, matrix.newMultiplier())
	}
	return e
}

// NewPackedVectors returns a packed vector of zeros for each player.
func (g *Game) NewPackedVectors() [][]float64 {
	vectors := make([][]float64, len(g.treeplexes))
	for player, t := range g.treeplexes {
		vectors[player] = make([]float64, t.PackedSize())
	}
	return vectors
}

// ComputeUtilities sets utilities to the gradient of a player's payoff in its realization plan, given the other
// players' plans. All are packed, and the player's own entry of plans is ignored.
func (e *Evaluator) ComputeUtilities(utilities []float64, player int, plans [][]float64) {
	utilities = utilities[:e.treeplexes[player].PackedSize()]
	if len(plans) == 2 {
		e.multipliers[player].multiplyPlan(utilities, plans[1-player])
		return
	}
	weights := floats.MulTo(e.weights, e.terminals.probabilities, e.terminals.payoffs[player])
	for other, plan := range plans {
		if other != player {
			for terminal, sequence := range e.terminals.sequences[other] {
				weights[terminal] *= plan[sequence]
			}
		}
	}
	clear(utilities)
	for terminal, sequence := range e.terminals.sequences[player] {
		utilities[sequence] += weights[terminal]
	}
}

// Evaluate returns the payoffs and gains of a profile.
func (e *Evaluator) Evaluate(profile [][]float64) Evaluation {
	for player, t := range e.treeplexes {
		t.ComputePlan(e.plans[player], t.Pack(e.strategies[player], profile[player]))
	}
	return e.EvaluatePlans(e.plans, nil)
}

// EvaluatePlans is [Evaluator.Evaluate] for packed realization plans. It sets responses to the players' best
// responses as packed behavior strategies, unless responses is nil.
func (e *Evaluator) EvaluatePlans(plans, responses [][]float64) Evaluation {
	evaluation := Evaluation{make([]float64, len(plans)), make([]float64, len(plans))}
	for player, t := range e.treeplexes {
		values, payoff := e.values[player], 0.0
		e.ComputeUtilities(values, player, plans)
		for sequence, utility := range values {
			payoff += float64(utility * plans[player][sequence])
		}
		var response []float64
		if responses != nil {
			response = responses[player]
		}
		evaluation.Payoffs[player], evaluation.Gains[player] = payoff, max(t.AddBestValues(values, response)-payoff, 0)
	}
	return evaluation
}

// EstimateRoundingError returns about the rounding error of a gap.
func (g *Game) EstimateRoundingError() float64 {
	const relativeError = 1e-14 // of the payoffs' magnitude, over a sum of many terms
	magnitude := 0.0
	for player := range g.Players {
		low, high := g.PayoffBounds(player)
		magnitude = max(magnitude, -low, high)
	}
	return relativeError * magnitude
}

// NormalizeStrategy returns a copy of a player's strategy in which each infoset's probabilities add up to 1, or an error
// if they miss that by more than printed digits would. An infoset that the strategy avoids may have only zeros, and a
// player who never moves may have no numbers. The game must have perfect recall.
func (g *Game) NormalizeStrategy(player int, strategy []float64) ([]float64, error) {
	const tolerance = 1e-5 // of each probability, which covers the 6 digits that are printed
	t, group := g.treeplexes[player], g.groups[player]
	if len(strategy) == 0 && len(g.infosets[player]) == 0 {
		return []float64{1}, nil
	}
	if len(strategy) != t.FlatSize() {
		return nil, fmt.Errorf("%s has %d actions at its %d infosets, and has %d numbers here", group.Name, t.FlatSize(), len(t.Parents), len(strategy))
	}
	normalized, isAvoided := slices.Clone(strategy), make([]bool, len(strategy))
	for infoset, parent := range t.Parents {
		own, isParentAvoided := t.SliceInfoset(normalized, infoset), parent != space.NoAction && isAvoided[parent]
		if k := slices.IndexFunc(own, func(p float64) bool { return !(p >= -tolerance && p <= 1+tolerance) }); k >= 0 {
			return nil, fmt.Errorf("%s is %v, and must be from 0 to 1", group.ComponentLabel(0, int(t.Offsets[infoset])+k), own[k])
		}
		f64.ReLUInPlace(own)
		total := floats.Sum(own)
		if total == 0 && isParentAvoided {
			own[0], total = 1, 1
		}
		if math.Abs(total-1) > tolerance*float64(len(own)) {
			return nil, fmt.Errorf("the probabilities of %s at the infoset %s add up to %.6g, and must add up to 1", group.Name, source.QuoteTruncated(group.Actions[infoset].Name), total)
		}
		for k := range own {
			own[k] /= total
			isAvoided[int(t.Offsets[infoset])+k] = isParentAvoided || own[k] == 0
		}
	}
	return normalized, nil
}
