package hmarl

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/learn/gp"
	"example.com/settle.git/random"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// A dynamicsModel has a Gaussian process for the residual of each unknown component of the state.
type dynamicsModel struct {
	rules  *rollout.Rules
	reader *rollout.TransitionReader
	modelState
}

// modelState is what a model has learnt. Checkpoints store its fields by name.
type modelState struct {
	Posterior []*gp.Model
	// Samples, if it is not nil, is a draw from Posterior, with which the players plan instead.
	Samples        []*gp.Model
	ObservedRounds map[int]bool // the rounds whose episodes it has learnt from
}

const (
	featureWidth = 2 // features lie in about [-1, 1]
	// anchorTolerance is coarse, since planning time is quadratic in the number of anchors.
	anchorTolerance = 0.5
)

func newDynamicsModel(rules *rollout.Rules, anchors int) (*dynamicsModel, error) {
	m := &dynamicsModel{rules: rules, reader: rollout.NewTransitionReader(rules), ObservedRounds: map[int]bool{}}
	features := m.reader.FeatureCount()
	for range rules.UnknownComponents {
		// The linear part extrapolates beyond the observed states, and needs an anchor for each feature.
		process, err := gp.New(gp.Options{
			Inputs: features, Mean: new(0.0), Widths: slices.Repeat([]float64{featureWidth}, features), Anchors: max(anchors, 2*features), Tolerance: anchorTolerance,
			Kernel: gp.Kernel{Type: gp.Sum, Parts: []gp.Kernel{{Type: gp.Linear, Length: []float64{1}}, {Type: gp.SquaredExponential}}},
		})
		if err != nil {
			return nil, err
		}
		m.Posterior = append(m.Posterior, process)
	}
	return m, nil
}

// addEpisode adds the episode of round, unless another player has already received it.
func (m *dynamicsModel) addEpisode(round int, episode []float64) error {
	if m.ObservedRounds[round] {
		return nil
	}
	m.ObservedRounds[round] = true
	transitions := m.reader.ReadTransitions(episode)
	for k, process := range m.Posterior {
		var features, residuals []float64
		for _, transition := range transitions {
			features, residuals = append(features, transition.Features...), append(residuals, transition.Residual[k])
		}
		if err := process.AddObservations(features, residuals...); err != nil {
			return err
		}
	}
	m.Samples = nil
	return nil
}

func (m *dynamicsModel) samplePosterior(key random.Key) {
	m.Samples = make([]*gp.Model, len(m.Posterior))
	for k, process := range m.Posterior {
		m.Samples[k] = process.SamplePosterior(key.With(uint64(k)))
	}
}

// predictResidual records a noisy sample of residual k around the planning model's mean, and the posterior
// standard deviation of that mean.
func (m *dynamicsModel) predictResidual(step rollout.StepContext, k int) (residual, sd *tape.Value) {
	b, features, one := step.Step.Batch(), m.rules.Features(step), tape.Shape{Size: 1}
	points, noise := make([]float64, rollout.Lanes*len(features)), b.Draws(fmt.Sprint("surprise ", k), 1).Normal()
	predicted := b.Call(append(slices.Clip(features), noise), []tape.Shape{one, one}, func(_ int, in, out []tape.Array) error {
		for j, feature := range in[:len(features)] {
			for lane, x := range feature.Data[:rollout.Lanes] {
				points[lane*len(features)+j] = x
			}
		}
		process := m.Posterior[k]
		if m.Samples != nil {
			process = m.Samples[k]
		}
		process.Predict(points, out[0].Data[:rollout.Lanes], out[1].Data[:rollout.Lanes])
		floats.AddScaled(out[0].Data[:rollout.Lanes], process.NoiseStandardDeviation(), in[len(features)].Data[:rollout.Lanes])
		return nil
	})
	return predicted[0], predicted[1]
}

// sampleResiduals records the unknown dynamics according to the planning models.
func (m *dynamicsModel) sampleResiduals(step rollout.StepContext) []*tape.Value {
	residuals := make([]*tape.Value, len(m.Posterior))
	for k := range residuals {
		residuals[k], _ = m.predictResidual(step, k)
	}
	return residuals
}

// newOptimisticEnvironment returns the environment of player's optimistic value. It adds an auxiliary player, who
// has the same observation and shifts the dynamics within their confidence bounds.
func (m *dynamicsModel) newOptimisticEnvironment(player int, confidence float64) rollout.Environment {
	w, auxiliaryIndex := rollout.Environment{Rules: *m.rules}, len(m.rules.Players)
	offsets := slices.Repeat([]rollout.Variable{{Low: -1, High: 1}}, len(m.Posterior))
	w.Players = append(slices.Clip(w.Players), rollout.Player{Inputs: w.Players[player].Inputs, Controls: offsets})
	dropAuxiliary := func(step rollout.StepContext) rollout.StepContext {
		step.Controls = step.Controls[:auxiliaryIndex]
		return step
	}
	w.Observation = func(step rollout.StepContext, index int) []*tape.Value {
		if index == auxiliaryIndex {
			index = player
		}
		return m.rules.Observation(step, index)
	}
	w.KnownDynamics = func(step rollout.StepContext) []*tape.Value { return m.rules.KnownDynamics(dropAuxiliary(step)) }
	w.Reward = func(step rollout.StepContext, next []*tape.Value) []*tape.Value {
		return m.rules.Reward(dropAuxiliary(step), next)
	}
	w.UnknownDynamics = func(step rollout.StepContext) (residuals []*tape.Value) {
		for k, offset := range step.Controls[auxiliaryIndex] {
			residual, sd := m.predictResidual(dropAuxiliary(step), k)
			residuals = append(residuals, residual.Add(sd.Times(confidence).Mul(offset)))
		}
		return residuals
	}
	return w
}
