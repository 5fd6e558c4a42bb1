// Package certify assesses outcomes. It uses the game alone, and shares no state with learners or
// solvers.
package certify

import (
	"cmp"
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Gap is how far a profile is from equilibrium.
type Gap struct {
	Value float64 `json:"value"`
	// Measure is "nash", the maximum gain of one player from deviating, or the game's own measure.
	Measure string    `json:"measure"`
	Kind    game.Kind `json:"kind"`
}

// Meter measures the profiles of a batch repeatedly.
type Meter struct {
	// Names lists the metrics. The first is "gap", or [game.Movement] where there can be none.
	Names          []string
	gap            Gap
	values         []*tape.Var
	buffers        [][]float64 // the data of each of values, by replicate
	clipsGradients bool        // see [clipInfinite]
	// A random game's expectation may take several samples.
	sampleCount     int
	sample, measure *tape.Program
	replies         []game.Reply // of the expected game, if two measures share them
}

// NewGapMeter compiles the measurement of profile and of extraMetrics. A metric with a nil Value is an alias of
// the gap, or of the Nash gap in a [LogitArena].
func NewGapMeter(groups []game.Group, arena game.Arena, profile game.Profile, extraMetrics ...game.Metric) *Meter {
	return new(Meter).compileMetrics(groups, arena, profile, extraMetrics)
}

// NewPayoffMeter is [NewGapMeter] for players who receive no gradient, and so may play where it is infinite.
func NewPayoffMeter(groups []game.Group, arena game.Arena, profile game.Profile, extraMetrics ...game.Metric) *Meter {
	return (&Meter{clipsGradients: true}).compileMetrics(groups, arena, profile, extraMetrics)
}

func (m *Meter) compileMetrics(groups []game.Group, arena game.Arena, profile game.Profile, extraMetrics []game.Metric) *Meter {
	b := profile[0].Batch()
	var gap game.Gap
	var metrics []game.Metric
	b.BeginRecording()
	logit, isLogit := arena.(LogitArena)
	if isLogit {
		arena = logit.Arena
		m.replies = m.recordExpectedReplies(arena, profile)
	}
	if evaluator, ok := arena.(game.GapEvaluator); ok {
		gap, metrics = evaluator.EvaluateGap(profile)
	} else {
		gap, metrics = m.recordNashGap(groups, arena, profile)
	}
	aliasedGap := gap.Value
	if isLogit {
		metrics = append(metrics, game.Metric{Name: game.NashGapMetric, Value: gap.Value})
		gap.Value, gap.Measure = logit.recordGap(profile, m.replies), game.LogitMeasure
	}
	m.gap = Gap{Measure: gap.Measure, Kind: gap.Kind}
	first := game.GapMetric
	if gap.Measure == game.Movement {
		first = game.Movement
	}
	for _, metric := range append(append([]game.Metric{{Name: first, Value: gap.Value}}, metrics...), extraMetrics...) {
		v := b.Var(1, b.Number(0))
		v.Set(cmp.Or(metric.Value, aliasedGap))
		m.Names, m.values = append(m.Names, metric.Name), append(m.values, v)
		m.buffers = append(m.buffers, v.Array().Data)
	}
	m.measure = b.Compile()
	b.BeginRecording()
	return m
}

// Measure takes the measurements, in the game of the given round.
func (m *Meter) Measure(round int) error {
	for range m.sampleCount {
		if err := m.sample.Run(round, 1); err != nil {
			return err
		}
	}
	return m.measure.Run(round, 1)
}

// AppendMetrics adds a replicate's measurements to dst, in the order of Names.
func (m *Meter) AppendMetrics(dst []float64, replicate int) []float64 {
	for _, buffer := range m.buffers {
		dst = append(dst, buffer[replicate]+0) // adding 0 turns -0 into 0
	}
	return dst
}

// RecordLatestGap records reading the gap that was last measured.
func (m *Meter) RecordLatestGap() *tape.Value { return m.values[0].Get() }

// LabelGap labels a value of the first metric.
func (m *Meter) LabelGap(value float64) Gap { return Gap{value, m.gap.Measure, m.gap.Kind} }

// recordNashGap records the maximum gain along the tangent of a reward, which bounds that of a concave
// reward.
func (m *Meter) recordNashGap(groups []game.Group, arena game.Arena, profile game.Profile) (game.Gap, []game.Metric) {
	zero := profile[0].Batch().Number(0)
	gap, welfare, curvature := game.Gap{Value: zero, Measure: "nash"}, zero, game.Linear
	priced, constrained := arena.(PricedArena)
	if constrained {
		arena = priced.Arena
	}
	replies, slack, violation := m.recordExpectedReplies(arena, profile), zero, zero
	if constrained {
		slack, violation = priced.chargePrices(profile, replies)
		if curvature = game.Concave; !game.ProveProperties(arena, game.ConvexConstraints, false).Holds {
			curvature = game.Unknown
		}
	}
	for i, reply := range replies {
		set := arena.Sets()[i]
		if m.clipsGradients && groups[i].Curvature != game.Linear {
			reply.Gradient = clipInfinite(reply.Gradient)
		}
		gain := set.MaxLinearGain(reply.Gradient, profile[i])
		// The sum propagates a NaN, which the maximum may drop.
		gap.Value = gap.Value.Max(set.Crowd.MaxOverPlayers(gain).Add(set.Crowd.SumOverPlayers(gain).Times(0)))
		welfare = welfare.Add(set.Crowd.SumOverPlayers(reply.Payoff))
		curvature = min(curvature, groups[i].Curvature)
	}
	if gap.Kind = ClassifyTangentGap(curvature); m.sampleCount > 0 {
		gap.Kind = game.Estimate
	}
	metrics := []game.Metric{{Name: game.WelfareMetric, Value: welfare}}
	if gap.Value = gap.Value.Add(slack); constrained {
		metrics = append(metrics, game.Metric{Name: game.ViolationMetric, Value: violation})
	}
	return gap, metrics
}

// clipInfinite replaces the infinite components of gradient, as of √x at 0, by large finite ones.
func clipInfinite(gradient *tape.Value) *tape.Value {
	const maxGradient = 1e30
	b := gradient.Batch()
	return tape.Where(gradient.Abs().Equal(b.Number(math.Inf(1))), gradient.Clip(b.Number(-maxGradient), b.Number(maxGradient)), gradient)
}

// ClassifyTangentGap labels a gain that was measured along the tangent of a reward.
func ClassifyTangentGap(c game.Curvature) game.Kind {
	return [...]game.Kind{game.Unknown: game.Estimate, game.Concave: game.UpperBound, game.Linear: game.Exact}[c]
}

// recordExpectedReplies records the replies of the expected game.
func (m *Meter) recordExpectedReplies(arena game.Arena, profile game.Profile) []game.Reply {
	if m.replies != nil {
		return m.replies
	}
	b := profile[0].Batch()
	zero := b.Number(0)
	sampler, random := arena.(game.ExpectationSampler)
	if !random {
		return arena.Play(profile)
	}
	if sampler.SampleCount() == 1 {
		return sampler.SampleExpectation(profile, zero)
	}
	m.sampleCount = sampler.SampleCount()
	sample := b.Var(1, zero)
	var means []*tape.Var
	for i, reply := range sampler.SampleExpectation(profile, sample.Get()) {
		for _, v := range []*tape.Value{reply.Payoff, reply.Gradient} {
			mean := arena.Sets()[i].Crowd.Var(v.Size, zero)
			mean.Add(v.Times(1 / float64(m.sampleCount)))
			means = append(means, mean)
		}
	}
	sample.Add(b.Number(1))
	m.sample = b.Compile()

	b.BeginRecording()
	replies := make([]game.Reply, len(profile))
	for i := range replies {
		replies[i] = game.Reply{Payoff: means[2*i].Get(), Gradient: means[2*i+1].Get()}
	}
	for _, v := range append(means, sample) {
		v.Set(zero)
	}
	return replies
}

// RecordDistance records the Euclidean distance between two profiles.
func RecordDistance(arena game.Arena, profile, reference game.Profile) *tape.Value {
	squares := profile[0].Batch().Number(0)
	for i, set := range arena.Sets() {
		squares = squares.Add(set.Crowd.SumOverPlayers(profile[i].Sub(reference[i]).Square().SumComponents()))
	}
	return squares.Sqrt()
}

// RecordEnergy records the lossy-feedback paper's energy of the scores y, whose projections are the
// profile a, against an equilibrium a*: ‖a*‖² - ‖a‖² + 2⟨y, a - a*⟩. It is written so that no large
// terms cancel.
func RecordEnergy(arena game.Arena, scores, profile, reference game.Profile) *tape.Value {
	energy := profile[0].Batch().Number(0)
	for i, set := range arena.Sets() {
		offset := profile[i].Sub(reference[i])
		energy = energy.Add(set.Crowd.SumOverPlayers(offset.Dot(offset.Add(scores[i].Sub(profile[i]).Times(2)))))
	}
	return energy
}
