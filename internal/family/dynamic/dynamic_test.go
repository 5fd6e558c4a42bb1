package dynamic_test

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/rollout"
)

const tankGame = `game: {type: dynamic, horizon: 3, params: {leak: [0.5, 0.25], gust: {law: gaussian, mean: 0, sd: 1}},
  state: {x: {size: 2, range: [0, 4], %s}}, players: [{name: p, actions: {u: [0, 2]}, reward: "total(x) - t * u"}], outcomes: {full: "%s"}}`

// With no weights a control is in the middle of its range, which is 1.
func TestDynamicsFollowTheirFormulas(t *testing.T) {
	w := spectest.Open(t, spectest.WriteTempFile(t, "tank.yaml", fmt.Sprintf(tankGame, "start: 2, next: x * (1 - leak) + t * u, known: x + u", "x[0] >= 4"))).Game.(rollout.Game).Environment()
	record, score := rollout.NewSimulator(w).TraceEpisode(rollout.JointPolicy{make([]float64, w.Players[0].Size())}, 1)
	if expected := []float64{2, 2, 2, 2.5, 3, 3.875, 4, 4}; !floats.EqualApprox(record.States, expected, 1e-12) || score.Rewards[0] != 4+4.5+6.875-6 || score.Outcomes[0] != 1 {
		t.Errorf("the states are %v, with %v", record.States, score)
	}
	if transition := rollout.NewTransitionReader(&w.Rules).ReadTransitions(append(record.States, record.Controls...))[0]; !floats.EqualApprox(transition.Residual, []float64{-1, -0.5}, 1e-12) {
		t.Errorf("the first transition is %v", transition)
	}
}

func TestInvalidDynamicsAreRejected(t *testing.T) {
	for expected, parts := range map[string][2]string{
		"must not depend on the state or the actions": {"start: u, next: x", "1"},
		"must not be random":                          {"start: 1, next: x, known: x + gust", "1"},
		"after which nobody acts":                     {"start: 1, next: x", "u > 1"},
		`did you mean "leak"`:                         {"start: 1, next: x * leek", "1"},
	} {
		if _, err := catalog.Builtin.Load(spectest.WriteTempFile(t, "tank.yaml", fmt.Sprintf(tankGame, parts[0], parts[1])), nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
