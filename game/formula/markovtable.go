package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// A quantity is a compiled scalar formula of a Markov game, with what identifies it in errors.
type quantity struct {
	node        *symbolic.Node
	text        Text
	description string
}

func listQuantityNodes(quantities []quantity) (nodes []*symbolic.Node) {
	for _, q := range quantities {
		nodes = append(nodes, q.node)
	}
	return nodes
}

// A tabulator evaluates formulas of a Markov game with a lane for each outcome. An outcome's index has a digit for
// each state variable, then one for each player at each step of the history from the oldest, then one for each player's choice.
type tabulator struct {
	*MarkovModel
	arena        *arena
	quadrature   *quadrature
	depth        int // the length of the history
	firstOutcome int // that of lane 0
}

// maxTabulationLanes keeps a tabulator's values in the cache.
const maxTabulationLanes = 256

// maxEvaluations limits the product of outcomes and quadrature points to about ten seconds.
const maxEvaluations = 1 << 29

// A laneBlock holds the values of the formulas in consecutive outcomes, at one quadrature point.
type laneBlock struct {
	firstOutcome, laneCount int
	values                  []tape.Array // by formula
	weights                 []float64    // by lane
	isLastPoint             bool
}

// evaluateOutcomes calls visit for each block of the first outcomeCount outcomes, at each quadrature point. With
// needsMeanOnly, it replaces the draws by their means where that gives the same expectation.
func (m *MarkovModel) evaluateOutcomes(quantities []quantity, depth, outcomeCount, laneCount int, needsMeanOnly bool, visit func(laneBlock) error) error {
	for _, q := range quantities {
		if err := m.rejectRound(q.node, q.text); err != nil {
			return err
		}
	}
	b := tape.NewBatch(tape.Options{Seed: m.game.seed, Replicates: laneCount})
	defer b.Close()
	t, nodes := &tabulator{MarkovModel: m, arena: m.game.newArena(b), depth: depth}, listQuantityNodes(quantities)
	block := laneBlock{weights: make([]float64, laneCount)}
	program := b.Record(func() {
		s := t.bindStateAndActions()
		t.quadrature = bindDraws(s, nodes, needsMeanOnly)
		var inputs []*tape.Value
		for _, n := range nodes {
			inputs = append(inputs, s.recordNode(n))
		}
		b.Call(append(inputs, t.quadrature.probabilities...), nil, func(_ int, in, _ []tape.Array) error {
			block.values = in[:len(nodes)]
			t.quadrature.fillWeights(block.weights, in[len(nodes):])
			if err := t.checkFinite(quantities, block); err != nil {
				return err
			}
			return visit(block)
		})
	})
	if t.quadrature.dimensionCount > maxLatticeDimensions {
		return quantities[0].text.errorf(0, "a step has %d continuous draws, and the limit is %d", t.quadrature.dimensionCount, maxLatticeDimensions)
	}
	pointCount := t.quadrature.countPoints()
	if pointCount*float64(max(outcomeCount, laneCount)) > maxEvaluations {
		return quantities[0].text.errorf(0, "the draws take %.4g evaluations in each of %d outcomes, which exceeds the limit of %d in all; use fewer points or draws", pointCount, outcomeCount, maxEvaluations)
	}
	for ; t.firstOutcome < outcomeCount; t.firstOutcome += laneCount {
		block.firstOutcome, block.laneCount = t.firstOutcome, min(laneCount, outcomeCount-t.firstOutcome)
		for t.quadrature.point = 0; t.quadrature.point < int(pointCount); t.quadrature.point++ {
			block.isLastPoint = t.quadrature.point == int(pointCount)-1
			if err := program.Run(1, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// bindStateAndActions returns an evaluator whose state, actions and calls of previous(…) are those of each lane's outcome.
func (t *tabulator) bindStateAndActions() *evaluator {
	byLag, stride := make([]*evaluator, t.depth+1), 1
	for lag := range byLag {
		byLag[lag] = t.arena.newEvaluator(nil)
		for i, p := range slices.Backward(t.game.groups) {
			for _, a := range p.actions {
				byLag[lag].values[a.node] = t.recordDigitValues(t.arena.crowds[i].Shape(1), a.recordGridValues(byLag[lag], len(p.choices)), stride)
			}
			for range p.Players {
				stride *= len(p.choices)
			}
		}
	}
	for _, v := range slices.Backward(t.variables) {
		byLag[0].values[v.node] = t.recordDigitValues(tape.Shape{Size: 1}, t.arena.batch.Vector(v.points), stride)
		stride *= len(v.points)
	}
	for _, call := range t.lags {
		for lag := 0; lag+call.depth <= t.depth; lag++ {
			byLag[lag].values[call.node] = byLag[lag+call.lag].recordNode(call.term)
		}
	}
	return byLag[0]
}

// recordDigitValues records the component of points that each player's digit of the outcome selects. The last
// player's digit has the given stride.
func (t *tabulator) recordDigitValues(shape tape.Shape, points *tape.Value, stride int) *tape.Value {
	table := points.Array()
	return t.arena.batch.Call(nil, []tape.Shape{shape}, func(_ int, _, out []tape.Array) error {
		if t.quadrature.point > 0 { // the output still holds these outcomes' values
			return nil
		}
		for lane := range t.arena.batch.ReplicateCount() {
			digits := (t.firstOutcome + lane) / stride
			for player := out[0].Players - 1; player >= 0; player, digits = player-1, digits/table.Size {
				out[0].Data[out[0].DataIndex(player, 0, lane)] = table.At(player, digits%table.Size, 0)
			}
		}
		return nil
	})[0]
}

func (t *tabulator) checkFinite(quantities []quantity, block laneBlock) error {
	for i, values := range block.values {
		for player := range values.Players {
			for lane, value := range values.Data[values.DataIndex(player, 0, 0):][:block.laneCount] {
				if !tape.IsFinite(value) && block.weights[lane] > 0 {
					return quantities[i].text.errorf(0, "%s is %v when %s", quantities[i].description, value, t.describeOutcome(block.firstOutcome+lane))
				}
			}
		}
	}
	return nil
}

func (t *tabulator) describeOutcome(outcome int) string {
	var choices, labels []string
	for _, p := range slices.Backward(t.game.groups) {
		for range p.Players {
			choices, outcome = append(choices, p.choices[outcome%len(p.choices)]), outcome/len(p.choices)
		}
	}
	outcome /= int(math.Pow(t.countProfiles(), float64(t.depth)))
	for _, v := range slices.Backward(t.variables) {
		labels, outcome = append(labels, " at "+v.labels[outcome%len(v.labels)]), outcome/len(v.labels)
	}
	slices.Reverse(choices)
	slices.Reverse(labels)
	return fmt.Sprintf("the players choose (%s)%s", strings.Join(choices, ", "), strings.Join(labels, ","))
}

// tabulateMeans returns the expectations of quantities, rounded to 14 digits, outcome by outcome. An outcome has
// playerCounts[i] entries for quantity i.
func (m *MarkovModel) tabulateMeans(quantities []quantity, depth int, playerCounts []int) ([]float64, error) {
	outcomeCount, width := int(m.countStates(depth)*m.countProfiles()), 0
	for _, count := range playerCounts {
		width += count
	}
	means := make([]float64, outcomeCount*width)
	err := m.evaluateOutcomes(quantities, depth, outcomeCount, maxTabulationLanes, true, func(block laneBlock) error {
		column := 0
		for i, values := range block.values {
			for player := range playerCounts[i] {
				for lane, weight := range block.weights[:block.laneCount] {
					if weight > 0 {
						means[(block.firstOutcome+lane)*width+column] += float64(weight * values.At(player, 0, lane))
					}
				}
				column++
			}
		}
		return nil
	})
	for i, mean := range means {
		means[i] = roundToDecimal(mean)
	}
	return means, err
}

// tabulateTransitions sets the transitions of outcomes to states of the grid of variables, given their next values.
func (m *MarkovModel) tabulateTransitions(variables []*gridVariable, nextValues []quantity, depth int, outcomes []markov.Outcome) error {
	const maxAccumulatorEntries, minLanes = 1 << 22, 16
	stateCount, transitionCount := 1, 0
	for _, v := range variables {
		stateCount *= len(v.points)
	}
	laneCount := min(max(maxAccumulatorEntries/stateCount, minLanes), maxTabulationLanes)
	sums, reached := make([]float64, laneCount*stateCount), make([][]int, laneCount) // by lane, then state
	var corners []markov.Transition
	return m.evaluateOutcomes(nextValues, depth, len(outcomes), laneCount, false, func(block laneBlock) error {
		for lane, weight := range block.weights[:block.laneCount] {
			corners = append(corners[:0], markov.Transition{Probability: weight})
			for i, v := range variables {
				corners = v.splitBetweenPoints(corners, block.values[i].Data[lane])
			}
			laneSums := sums[lane*stateCount:]
			for _, corner := range corners {
				if corner.Probability > 0 {
					if laneSums[corner.State] == 0 {
						reached[lane] = append(reached[lane], corner.State)
					}
					laneSums[corner.State] += corner.Probability
				}
			}
			if block.isLastPoint {
				outcomes[block.firstOutcome+lane].Transitions = drainTransitions(laneSums, reached[lane])
				transitionCount, reached[lane] = transitionCount+len(reached[lane]), reached[lane][:0]
			}
		}
		if transitionCount > markov.MaxEntries {
			return game.NewInputError("game.state", "the game has more than the limit of %d transitions; use fewer points", markov.MaxEntries)
		}
		return nil
	})
}

// drainTransitions returns the transitions to states in order, and clears their probabilities in sums.
func drainTransitions(sums []float64, states []int) []markov.Transition {
	slices.Sort(states)
	transitions := make([]markov.Transition, len(states))
	for k, state := range states {
		transitions[k], sums[state] = markov.Transition{State: state, Probability: roundToDecimal(sums[state])}, 0
	}
	return transitions
}

// splitBetweenPoints appends the variable's digit to the state of each of corners: that of the point at value, or
// those of the two points around it, with the weights of linear interpolation.
func (v *gridVariable) splitBetweenPoints(corners []markov.Transition, value float64) []markov.Transition {
	const tolerance = 1e-9 // of the distance between the points; less is rounding error
	upper, _ := slices.BinarySearch(v.points, value)
	upper = min(max(upper, 1), len(v.points)-1)
	share := (value - v.points[upper-1]) / (v.points[upper] - v.points[upper-1])
	for k, corner := range corners {
		switch state := corner.State*len(v.points) + upper; {
		case share > 1-tolerance:
			corners[k].State = state
		case share > tolerance:
			corners[k] = markov.Transition{State: state - 1, Probability: corner.Probability * (1 - share)}
			corners = append(corners, markov.Transition{State: state, Probability: corner.Probability * share})
		default:
			corners[k].State = state - 1
		}
	}
	return corners
}
