package markov

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/settletest"
	"example.com/settle.git/tape"
)

// newRandomSpec returns a game in which the players have 1 to 3 choices, and some outcomes may end it.
func newRandomSpec(states int, discounts ...float64) Spec {
	rng, spec := rand.New(rand.NewPCG(1, uint64(states))), Spec{Discounts: discounts}
	for i := range discounts {
		spec.Players = append(spec.Players, fmt.Sprint("p", i))
	}
	for s := range states {
		state, profiles := State{Name: fmt.Sprint("s", s)}, 1
		for range discounts {
			choices := []string{"a", "b", "c"}[:1+rng.IntN(3)]
			state.Choices, profiles = append(state.Choices, choices), profiles*len(choices)
		}
		for range profiles {
			probability := rng.Float64()
			o := Outcome{Transitions: []Transition{{rng.IntN(states), probability}, {rng.IntN(states), (1 - probability) * min(2*rng.Float64(), 1)}}}
			for range discounts {
				o.Rewards = append(o.Rewards, rng.NormFloat64())
			}
			state.Outcomes = append(state.Outcomes, o)
		}
		spec.States = append(spec.States, state)
	}
	return spec
}

func mustNewGame(t *testing.T, spec Spec) *Game {
	t.Helper()
	g, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// testSpecs has a game for each way to solve for values: on the tape, by elimination and by iteration.
var testSpecs = []Spec{newRandomSpec(1, 0.9), newRandomSpec(5, 0.9, 0.9, 0.9), newRandomSpec(7, 0.9, 0.5), newRandomSpec(110, 0.9, 0.9)}

// runValueIteration is value iteration against uniform play: for the player's own uniform play, or its best.
func runValueIteration(spec Spec, player, steps int, best bool) []float64 {
	values := make([]float64, len(spec.States))
	for range steps {
		next := make([]float64, len(values))
		for s, state := range spec.States {
			actionValues, stride := make([]float64, len(state.Choices[player])), 1
			for _, choices := range state.Choices[player+1:] {
				stride *= len(choices)
			}
			for k, o := range state.Outcomes {
				total := o.Rewards[player]
				for _, m := range o.Transitions {
					total += spec.Discounts[player] * m.Probability * values[m.State]
				}
				actionValues[k/stride%len(actionValues)] += total * float64(len(actionValues)) / float64(len(state.Outcomes))
			}
			if next[s] = floats.Sum(actionValues) / float64(len(actionValues)); best {
				next[s] = slices.Max(actionValues)
			}
		}
		values = next
	}
	return values
}

func TestValuesAndBestResponsesMatchValueIteration(t *testing.T) {
	for _, spec := range testSpecs {
		for horizon, steps := range map[int]int{0: 300, 4: 4} {
			spec.Horizon = horizon
			g := mustNewGame(t, spec)
			v, n := g.NewEvaluator().Evaluate(g.NewUniformProfile()), len(spec.States)
			for i := range spec.Players {
				if !floats.EqualApprox(v.Values[i][:n], runValueIteration(spec, i, steps, false), 1e-11) || !floats.EqualApprox(v.BestResponseValues[i][:n], runValueIteration(spec, i, steps, true), 1e-11) {
					t.Errorf("%d states, horizon %d, player %d: values %v, best %v", n, horizon, i, v.Values[i], v.BestResponseValues[i])
				}
			}
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	for _, spec := range testSpecs {
		settletest.Gradients(t, mustNewGame(t, spec))
	}
}

func TestSmallArenaMatchesEvaluator(t *testing.T) {
	for _, replicates := range []int{1, 3} {
		b := tape.NewBatch(tape.Options{Seed: 1, Replicates: replicates})
		defer b.Close()
		opened, _ := mustNewGame(t, testSpecs[1]).Open(b)
		small := opened.(smallArena)
		var pairs [][2]*tape.Var
		program := b.Record(func() {
			profile := certify.SampleProfile(small, "test")
			got, expected := small.Play(profile), small.arena.Play(profile)
			for i := range profile {
				values := small.policies[i].States.Crowd.Draws("values", 1).Normal()
				for _, pair := range [][2]*tape.Value{
					{got[i].Payoff, expected[i].Payoff}, {got[i].Gradient, expected[i].Gradient}, {got[i].Metric, expected[i].Metric},
					{small.ComputeActionValues(profile, i, values), small.arena.ComputeActionValues(profile, i, values)},
				} {
					var stored [2]*tape.Var
					for k, v := range pair {
						stored[k] = b.Var(v.Size, b.Number(0))
						stored[k].Set(v)
					}
					pairs = append(pairs, stored)
				}
			}
		})
		if err := program.Run(1, 1); err != nil {
			t.Fatal(err)
		}
		for k, pair := range pairs {
			last := func(v *tape.Var) []float64 {
				return v.Array().ReadPlayer(make([]float64, v.Array().Size), 0, replicates-1)
			}
			if got, expected := last(pair[0]), last(pair[1]); !floats.EqualApprox(got, expected, 1e-12) || computeMaxNorm(expected) == 0 {
				t.Errorf("value %d is %v, expected %v", k, got, expected)
			}
		}
	}
}

func TestEpisodesFollowThePoliciesAndTheTable(t *testing.T) {
	const episodes = 100_000
	spec := Spec{Players: []string{"p"}, Discounts: []float64{0.9}, Episodes: episodes, Steps: 1, States: []State{
		{"s", [][]string{{"a", "b"}}, []Outcome{{[]float64{1}, []Transition{{0, 0.2}, {1, 0.5}}}, {[]float64{2}, []Transition{{1, 1}}}}},
		{"t", [][]string{{"c"}}, []Outcome{{[]float64{3}, []Transition{{0, 1}}}}},
	}}
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	defer b.Close()
	arena, _ := mustNewGame(t, spec).Open(b)
	frequencies := map[[3]float64]float64{}
	err := b.Record(func() {
		steps := arena.(game.Episodic).SampleEpisodes(game.Profile{b.Vector([]float64{0.8, 0.2, 1})})[0]
		b.Call([]*tape.Value{steps.Choice, steps.Reward, steps.Next}, nil, func(_ int, in, _ []tape.Array) error {
			for k := range episodes {
				frequencies[[3]float64{in[0].Data[k], in[1].Data[k], in[2].Data[k]}] += 1.0 / episodes
			}
			return nil
		})
	}).Run(1, 1)
	expected := map[[3]float64]float64{{0, 1, 0}: 0.08, {0, 1, 1}: 0.2, {0, 1, 2}: 0.12, {1, 2, 1}: 0.1, {2, 3, 0}: 0.5}
	for step, probability := range expected {
		if err != nil || len(frequencies) != len(expected) || math.Abs(frequencies[step]-probability) > 0.005 {
			t.Fatalf("shares of (choice, reward, next): %v; %v", frequencies, err)
		}
	}
}

const transitionListCSV = "state,a_p,u_p,to_state\ndelta,,0.5,\nx,go,1,\"x: 0.25, y: 0.75\"\nx,quit,2,\ny,,3,x\n"

func TestBothLayoutsGiveSameSpec(t *testing.T) {
	expected := Spec{Players: []string{"p"}, Discounts: []float64{0.5}, States: []State{
		{"x", [][]string{{"go", "quit"}}, []Outcome{{[]float64{1}, []Transition{{0, 0.25}, {1, 0.75}}}, {[]float64{2}, nil}}},
		{"y", [][]string{{"none"}}, []Outcome{{[]float64{3}, []Transition{{0, 1}}}}},
	}}
	for _, text := range []string{
		transitionListCSV,
		"state,a_p,u_p,PHI_X,phi_y\nx,go,1,1/4,0.75\ny,,3,1,0\nx,quit,2,0,0\ndelta,,0.5,,\n",
		"\ufeffState;a_p;u_p;To state\r\ndelta;;0,5;\r\nx;go;1;x: 0,25, y: 0,75\r\nx;quit;2;end\r\ny;;3;x\r\n",
	} {
		if got, err := Read("game.csv", []byte(text)); err != nil || !reflect.DeepEqual(got, expected) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestInvalidTableErrorsNameCause(t *testing.T) {
	for _, c := range [][3]string{
		{"0.75", "0.85", "add up to 1.1"},
		{"y: 0.75", "z: 0.75", `no row has the state "z"`},
		{"quit", "go", "same state and actions as line 3"},
		{"0.5", "1.5", "between 0 and 1"},
		{"0.5", "1", "can continue indefinitely"},
		{"to_state", "next", "next states are missing"},
	} {
		spec, err := Read("game.csv", []byte(strings.Replace(transitionListCSV, c[0], c[1], 1)))
		if err == nil {
			_, err = New(spec)
		}
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s for %s: %v", c[1], c[0], err)
		}
	}
}
