package markov

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

// solveOccupancyProgram returns the best value of player 0 against others, the policy of player 1, by the textbook
// linear program: a variable for each state and choice, and then a slack for each constraint.
func solveOccupancyProgram(t *testing.T, spec Spec, constraints []Constraint, others []float64) float64 {
	t.Helper()
	stateCount, discount, size := len(spec.States), spec.Discounts[0], 0
	for _, state := range spec.States {
		size += len(state.Choices[0])
	}
	costs, rows := make([]float64, size+len(constraints)), mat.NewDense(stateCount+len(constraints), size+len(constraints), nil)
	add := func(row, column int, x float64) { rows.Set(row, column, rows.At(row, column)+x) }
	firstColumn, firstOutcome := 0, 0
	for s, state := range spec.States {
		otherCount := len(state.Choices[1])
		for index, outcome := range state.Outcomes {
			column, probability := firstColumn+index/otherCount, others[index%otherCount]
			costs[column] -= probability * outcome.Rewards[0]
			add(s, column, probability)
			for _, transition := range outcome.Transitions {
				add(transition.State, column, -discount*probability*transition.Probability)
			}
			for k, constraint := range constraints {
				add(stateCount+k, column, (1-discount)*probability*constraint.Values[firstOutcome+index])
			}
		}
		firstColumn, firstOutcome, others = firstColumn+len(state.Choices[0]), firstOutcome+len(state.Outcomes), others[otherCount:]
	}
	limits := slices.Repeat([]float64{1 / float64(stateCount)}, stateCount)
	for k, constraint := range constraints {
		add(stateCount+k, size+k, 1)
		limits = append(limits, constraint.Limit)
	}
	cost, _, err := lp.Simplex(costs, rows, limits, 1e-11, nil)
	if err != nil {
		t.Fatal(err)
	}
	return -cost
}

func TestTheBestFeasibleDeviationSolvesTheOccupancyProgram(t *testing.T) {
	// The last game has too many states for the dense solver, and its uniform play violates the constraints.
	for _, c := range []struct {
		stateCount, constraintCount int
		slack                       float64
	}{{3, 1, 0.01}, {12, 3, 0}, {12, 2, -0.005}, {maxDenseStates + 1, 2, -0.005}} {
		spec, rng := newRandomSpec(c.stateCount, 0.9, 0.9), rand.New(rand.NewPCG(2, 2))
		g, constraints := mustNewGame(t, spec), make([]Constraint, c.constraintCount)
		for k := range constraints {
			for _, reward := range g.rewards[0] { // correlated with the reward, so that the constraint binds
				constraints[k].Values = append(constraints[k].Values, reward+rng.NormFloat64())
			}
		}
		newEvaluator := func() *ConstrainedEvaluator {
			constrained, err := NewConstrained(g, constraints)
			if err != nil {
				t.Fatal(err)
			}
			return constrained.NewConstrainedEvaluator()
		}
		profile := g.NewUniformProfile()
		for k, mean := range newEvaluator().ComputeExcess(profile) {
			constraints[k].Limit = mean + c.slack
		}
		e := newEvaluator()
		v, expected := e.Evaluate(profile), solveOccupancyProgram(t, spec, constraints, profile[1])
		deviated := e.Evaluate([][]float64{v.deviations[0], profile[1]})
		if math.Abs(deviated.Payoffs[0]-expected) > 1e-9 || math.Abs(v.gains[0]-max(expected-v.Payoffs[0], 0)) > 1e-9 || math.Abs(slices.Max(deviated.Excess)) > 1e-10 {
			t.Errorf("%v: the deviation earns %v with the excesses %v, expected %v and a binding constraint", c, deviated.Payoffs[0], deviated.Excess, expected)
		}
	}
}

// Only the second player can mend the violation, and the first must not look content because of that.
func TestAPlayerWithNoFeasibleDeviationKeepsItsGain(t *testing.T) {
	state := State{Name: "s", Choices: [][]string{{"a", "b"}, {"a", "b"}}}
	for _, reward := range []float64{0, 0, 1, 1} {
		state.Outcomes = append(state.Outcomes, Outcome{Rewards: []float64{reward, 0}, Transitions: []Transition{{0, 1}}})
	}
	g, err := NewConstrained(mustNewGame(t, Spec{Players: []string{"p", "q"}, Discounts: []float64{0.5, 0.5}, States: []State{state}}), []Constraint{{Values: []float64{0, 1, 0, 1}, Limit: 0.4}})
	if err != nil {
		t.Fatal(err)
	}
	v := g.NewConstrainedEvaluator().Evaluate(g.NewUniformProfile())
	if actual, expected := []float64{v.Gap, v.Violation}, []float64{1, 0.1}; !floats.EqualApprox(actual, expected, 1e-12) {
		t.Errorf("the gap and the violation are %v, expected %v", actual, expected)
	}
}
