package catalog_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
)

func TestStepFormulaMatchesReferenceLoop(t *testing.T) {
	const roundCount = 300
	result := spectest.LoadAndRun(t, spectest.ThreeFirms, "rounds=300", "learner={type: ogd, projection: eager, step: c / (t * log(t + 1))}")
	costs, expected := []float64{0.1, 0.2, 0.3}, []float64{0.5, 0.5, 0.5}
	for round := 1.0; round <= roundCount; round++ {
		total := floats.Sum(expected)
		for i, cost := range costs {
			expected[i] = min(max(expected[i]+cost/(round*math.Log(round+1))*(1-cost-total-expected[i]), 0), 1)
		}
	}
	if actual := slices.Concat(result.Profile...); !floats.EqualApprox(actual, expected, 1e-12) {
		t.Errorf("the profile is %v, expected %v", actual, expected)
	}
}

func TestScheduleFormulaEqualsPowerLaw(t *testing.T) {
	for _, c := range []struct{ input, learner, key string }{
		{"cournot", "one-point", "width"},
		{"bilinear", "tikhonov", "penalty"},
		{"dominated", "exp3", "explore"},
		{"shapley", "hedge", "step"},
		{"pursuit", "q-learning", "explore"},
		{"pursuit", "smoothed-best-response", "temperature"},
	} {
		run := func(schedule string) []float64 {
			learner := "learner={type: " + c.learner + ", " + c.key + ": " + schedule + "}"
			return slices.Concat(spectest.LoadAndRun(t, c.input, "rounds=30", "replicates=1", "feedback={}", learner).Profile...)
		}
		if actual, expected := run("0.5 / sqrt(t)"), run("{initial: 0.5, decay: 0.5}"); !floats.EqualApprox(actual, expected, 1e-9) {
			t.Errorf("%s of %s: the profile is %v, expected %v", c.key, c.learner, actual, expected)
		}
	}
}

func TestScheduleFormulaUsesParametersOfItsOwnGroup(t *testing.T) {
	const experiment = `
game:
  players:
    - {name: a, count: 2, params: {rate: [0.1, 0.2]}, actions: {x: [0, 10]}, reward: x}
    - {name: b, count: 2, params: {speed: [0.3, 0.4]}, actions: {y: [0, 10]}, reward: y}
learner: [{type: ogd, step: rate}, {type: ogd, step: speed * t}]
start: 0
rounds: 2`
	actual, expected := slices.Concat(spectest.LoadAndRun(t, experiment).Profile...), []float64{0.2, 0.4, 0.9, 1.2}
	if !floats.EqualApprox(actual, expected, 1e-12) {
		t.Errorf("the profile is %v, expected %v", actual, expected)
	}
}

func TestScheduleFormulaDecayEstimate(t *testing.T) {
	for formula, expected := range map[string]float64{"1 / (t * log(t + 1))": 1, "t^-0.6": 0.6, "0.1 + 1 / t": 0, "c / t^2": 2} {
		e := spectest.LoadExperiment(t, spectest.ThreeFirms, "learner={type: ogd, step: "+formula+"}")
		if actual := learn.GetStepSchedule(e.Learners[0]).Decay; actual != expected {
			t.Errorf("the decay of %s is %v, expected %v", formula, actual, expected)
		}
	}
}

func TestInvalidScheduleFormulas(t *testing.T) {
	for formula, expected := range map[string]string{
		"1 / (t * log(t))": "learner.step: is +Inf in round 1",
		"sqrt(c - 0.15)":   "learner.step: is NaN in round 1",
		"1 - t / 50":       "is -0.02 in round 51",
		"q / t":            "not on the actions",
		"1 / tt":           `unknown name "tt" in the step`,
	} {
		path := spectest.WriteInput(t, spectest.ThreeFirms+"learner: {type: ogd, step: "+formula+"}")
		spectest.AssertInputError(t, spectest.TryRun(t, path), expected)
	}
}
