package rollout

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// newLinearEnvironment returns x ← x + u + x/2 from 1, where x/2 is the unknown part. A step costs x² + u².
func newLinearEnvironment(horizon, hidden int) *Environment {
	one := func(v *tape.Value) []*tape.Value { return []*tape.Value{v} }
	return &Environment{UnknownDynamics: func(m StepContext) []*tape.Value { return one(m.State[0].Times(0.5)) },
		Horizon: horizon, State: []Variable{NewUnboundedVariable("x")}, UnknownComponents: []int{0}, Outcomes: []string{"positive"},
		Players:       []Player{{"driver", Policy{Inputs: 1, Hidden: hidden, Controls: []Variable{NewUnboundedVariable("u")}}}},
		InitialState:  func(b *tape.Batch) []*tape.Value { return one(b.Number(1)) },
		Observation:   func(m StepContext, _ int) []*tape.Value { return m.State },
		KnownDynamics: func(m StepContext) []*tape.Value { return one(m.State[0].Add(m.Controls[0][0])) },
		Features:      func(m StepContext) []*tape.Value { return slices.Concat(m.State, m.Controls[0], one(m.Step)) },
		Reward: func(m StepContext, _ []*tape.Value) []*tape.Value {
			return one(m.State[0].Square().Add(m.Controls[0][0].Square()).Times(-1))
		},
		FinalOutcomes: func(m StepContext) []*tape.Value { return one(m.State[0].Positive()) }}
}

func TestAnEpisodeMatchesAPlainLoop(t *testing.T) {
	s, weights := NewSimulator(newLinearEnvironment(5, 2)), []float64{-0.7, 0.2, -0.3, 2.5, -0.4}
	var expected Trajectory
	x, totalReward := 1.0, 0.0
	for range 5 {
		u := weights[0] * x
		for j := range 2 {
			u += weights[1+j] * min(max((weights[3+j]+s.networks[0].offsets[3+j])*x, -1), 1)
		}
		expected.States, expected.Controls = append(expected.States, x), append(expected.Controls, u)
		x, totalReward = 1.5*x+u, totalReward-x*x-u*u
	}
	actual, stats := s.TraceEpisode(JointPolicy{weights}, 1)
	if !floats.EqualApprox(actual.States, append(expected.States, x), 1e-12) || !floats.EqualApprox(actual.Controls, expected.Controls, 1e-12) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
	if mean := s.Evaluate([]JointPolicy{{weights}}, 2, 1); !floats.EqualApprox(slices.Concat(stats.Rewards, mean.Rewards), []float64{totalReward, totalReward}, 1e-12) {
		t.Errorf("it earns %v, and %v on average; expected %v", stats, mean, totalReward)
	}
}

// Over two steps the gain k earns -(1 + k²)(1 + (1.5 + k)²).
func TestSearchEstimatesGradientAndRegret(t *testing.T) {
	computeReturn := func(k float64) float64 { return -(1 + k*k) * (1 + (1.5+k)*(1.5+k)) }
	s, slope, best := NewPolicySearch(newLinearEnvironment(2, 0), 0), 0.0, computeReturn(-0.75)
	for key := range uint64(100) {
		slope += s.EstimateGradient(JointPolicy{{0}}, 1e-3, random.Seed(key))[0] / 100
	}
	if math.Abs(slope+3) > 0.2 {
		t.Errorf("the slope is %v, expected -3", slope)
	}
	response, actual := s.FindBestResponse([]JointPolicy{{{0}}}, JointPolicy{{0}}, RegretSteps, 1)
	if expected := best - computeReturn(0); math.Abs(actual-computeReturn(response[0][0])+computeReturn(0)) > 1e-12 || actual < 0.99*expected {
		t.Errorf("the response %v gains %v, expected just under %v", response, actual, expected)
	}
}

func TestTransitionsHoldTheResiduals(t *testing.T) {
	w := newLinearEnvironment(Lanes+6, 0)
	trajectory, _ := NewSimulator(w).TraceEpisode(JointPolicy{{-0.52}}, 1)
	transitions := NewTransitionReader(&w.Rules).ReadTransitions(slices.Concat(trajectory.States, trajectory.Controls))
	if len(transitions) != w.Horizon {
		t.Fatalf("%d lessons", len(transitions))
	}
	for step, l := range transitions {
		x := math.Pow(0.98, float64(step))
		if expected := []float64{x, -0.52 * x, float64(step + 1), x / 2}; !floats.EqualApprox(slices.Concat(l.Features, l.Residual), expected, 1e-12) {
			t.Errorf("step %d teaches %v, expected %v", step+1, l, expected)
		}
	}
}

func TestEpisodeRunnerUsesAnExternalStepFunc(t *testing.T) {
	w, policies := newLinearEnvironment(4, 0), JointPolicy{{-0.9}}
	expected, expectedStats := NewSimulator(w).TraceEpisode(policies, 1)
	runner, errStep := NewEpisodeRunner(&w.Rules), errors.New("broken")
	stepFunc := func(_ int, state, controls []float64) ([]float64, error) {
		if state[0] < 0 {
			return nil, errStep
		}
		return []float64{1.5*state[0] + controls[0]}, nil
	}
	actual, stats, err := runner.RunEpisode(policies, nil, stepFunc, 1)
	if err != nil || !floats.EqualApprox(slices.Concat(actual.States, actual.Controls, stats.Rewards, stats.Outcomes), slices.Concat(expected.States, expected.Controls, expectedStats.Rewards, expectedStats.Outcomes), 1e-12) {
		t.Errorf("got %v, %v and %v; expected %v and %v", actual, stats, err, expected, expectedStats)
	}
	if _, _, err := runner.RunEpisode(policies, []float64{-1}, stepFunc, 1); !errors.Is(err, errStep) {
		t.Errorf("from a given state the error is %v", err)
	}
}
